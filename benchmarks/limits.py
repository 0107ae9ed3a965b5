"""How closely time limits are kept on large problems, and what explaining a clash costs beside refuting it."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random
from statistics import median
from typing import Any

from common import seconds, table
from fields import assignment, job_shop, roster, timetable

from planloom.constraints import Filter, Grid, Linear, Objective, Problem, Relation, Rule, Table, Test, total
from planloom.encoders import load_solver
from planloom.engine import explain, solve

WAYS = {"exact": {}, "z3": {"solver": "z3"}, "dppm": {"planner": "dppm"}}


def chain(choices: int, rows: int) -> Problem:
    random = Random(0)
    people = [{"id": at, "fee": random.randrange(10, 200), "skill": random.randrange(100)} for at in range(rows)]
    x = Grid("shift", Table.from_records("people", people), choices)
    rules = [Rule("budget", Linear(total(x.names, "fee"), at_most=40 * choices))]
    rules += [Rule("rest", (Relation(one, "id", "!=", other, "id") for one, other in pairwise(x.names)))]
    return Problem(x, rules, Objective.maximise(total(x.names, "skill")))


def overruns() -> Iterator[dict[str, Any]]:
    problems = {f"chain of {count} by {rows} rows": chain(count, rows) for count, rows in ((100, 500), (1000, 1900))}
    for field, size in (roster, 1000), (assignment, 500), (job_shop, 500):
        problems[f"{field.__name__.partition('.')[2]} {size}"] = field.planloom(field.data(size, Random(1)))
    for name, problem in problems.items():
        runs = {f"{way}, {limit} s": how | {"time_limit": limit} for way, how in WAYS.items() for limit in (0.2, 2)}
        yield {"problem": name} | {
            run: seconds(lambda p=problem, how=how: solve(p, **how)) for run, how in runs.items()
        }


def clashes() -> Iterator[dict[str, Any]]:
    for field, size in (timetable, 40), (timetable, 400), (roster, 10), (roster, 100):
        problem = field.planloom(field.data(size, Random(1)))
        first, second = (choice.name for choice in problem.choices[:2])
        last = max(row["id"] for row in problem.choices[0].table.rows)
        order, late = (
            Rule("order", Relation(first, "id", "<", second, "id")),
            Rule("late", Filter([first], Test("id", "==", last))),
        )
        clashing = problem.with_rules(order, late)
        refuting, explaining = (median(seconds(call, clashing) for _ in range(3)) for call in (solve, explain))
        row = {"problem": f"{field.__name__.partition('.')[2]} {size}", "refuting, s": refuting}
        yield row | {
            "explaining, s": explaining,
            "ratio": explaining / refuting,
            "conflict": ", ".join(explain(clashing).conflict),
        }


if __name__ == "__main__":
    load_solver("cpsat"), load_solver("z3")
    table(overruns())
    table(clashes())
