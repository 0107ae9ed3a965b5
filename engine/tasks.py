"""Split a problem into agents' tasks, by aspect or by period, around a valid plan: the outline.

The outline settles which optional choices are filled, and proves that each task's share of the rules can be met.
Whether a constraint is local to a task follows from the choices that it touches.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal

from ..constraints import AllDifferent, Assignment, Constraint, Cover, Linear, Problem, Row, Rule, RunLength, names_in
from ..encoders import breaches
from .ranking import Ranking, is_total, upper_limits

RUNNER_UP = 2  # Where no other row is within the tolerance, one may be this many times as far off.
SPARES = 2  # Rows on a menu beyond the outline's. Each one costs prompt tokens.
REAL_CHOICE = 3  # A choice with fewer options than this does not count towards a proposer's share.


@dataclass(frozen=True, eq=False)
class Slot:
    """One question: a choice, or a run of choices that take the same row. `menu` is best first."""

    names: tuple[str, ...]
    menu: tuple[Row, ...]
    options: int = 0  # How many rows the rules allow, before the menu is cut.

    def taking(self, row: Row) -> dict[str, Row]:
        return dict.fromkeys(self.names, row)


@dataclass(frozen=True, eq=False)
class Task:
    """One agent's work. `rules` are those that touch it, with its share in place of each total that it shares."""

    role: Literal["aspect", "period", "coordinator"]
    group: str
    slots: tuple[Slot, ...]
    empty: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    allowances: tuple[tuple[str, Linear], ...] = ()


def spent(limit: Linear, picks: Assignment) -> int:
    return sum(term.value(picks.get(term.name)) for term in limit.terms)


def firm_rule(problem: Problem, outline: Assignment) -> Rule:
    """The firm preferences that the outline shows can be kept."""
    firm = (one.constraint for one in problem.objective.preferences if one.firm)
    return Rule("firm_preferences", tuple(constraint for constraint in firm if not breaches(constraint, outline)))


def split(
    ranking: Ranking,
    outline: Assignment,
    by: Literal["aspect", "period"],
    *,
    settled: Iterable[str] = (),
    reserve: Mapping[Linear, int] | None = None,
) -> list[Task]:
    """A task for each group that has choices not yet `settled`. `reserve` is kept out of the allowances."""
    problem, done = ranking.problem, set(settled)
    groups: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for run in _runs(problem, outline):
        if run[0] not in done:
            groups[str(getattr(problem.choice[run[0]], by))].append(run)
    tasks, dealt = [], Counter[frozenset[int]]()
    for group, runs in groups.items():
        slots = _slots(ranking, outline, [run for run in runs if outline[run[0]] is not None], dealt)
        tasks.append(Task(by, group, slots, tuple(run[0] for run in runs if outline[run[0]] is None)))
    shares = [
        (name, _divide(limit, outline, tasks, (reserve or {}).get(limit, 0))) for name, limit in upper_limits(problem)
    ]
    rules = (*problem.rules, firm_rule(problem, outline))
    touched = {id(one): set(names_in(one)) for rule in rules for one in rule.constraints}
    return [
        _with_rules(task, rules, touched, outline, [(name, parts[task]) for name, parts in shares if task in parts])
        for task in tasks
    ]


def _runs(problem: Problem, outline: Assignment) -> list[tuple[str, ...]]:
    """Every choice, alone or in the run that it forms in the outline under a run-length constraint."""
    run_of: dict[str, tuple[str, ...]] = {}
    for constraint in (one for rule in problem.rules for one in rule.constraints if isinstance(one, RunLength)):
        for row, names in groupby(constraint.choices, outline.get):
            if row is not None and run_of.keys().isdisjoint(run := tuple(names)):
                run_of |= dict.fromkeys(run, run)
    in_time_order = sorted(problem.choice, key=lambda name: problem.choice[name].period)
    return list(dict.fromkeys(run_of.get(name, (name,)) for name in in_time_order))


def _slots(
    ranking: Ranking, outline: Assignment, runs: list[tuple[str, ...]], dealt: Counter[frozenset[int]]
) -> tuple[Slot, ...]:
    """Slots that could take the same rows share a menu: their rows in the outline, and some of the next best.

    `dealt` counts the earlier menus from each set of rows. Each starts its spares further on, so that fewer collide.
    """
    rivals: dict[frozenset[int], list[tuple[str, ...]]] = defaultdict(list)
    fitting = {run: _fitting(ranking, outline, run) for run in runs}
    for run, rows in fitting.items():
        rivals[frozenset(map(id, rows))].append(run)
    slots = {}
    for among, sharing in rivals.items():
        name, rows = sharing[-1][0], fitting[sharing[-1]]
        outlined = [outline[run[0]] for run in sharing]
        worst, taken = max(ranking.own_loss(name, row) for row in outlined), _taken(ranking.problem, outline, name)
        others = [row for row in rows if row not in outlined and not any(row[key] in used for key, used in taken)]
        regrets = [round(ranking.own_loss(name, row) - worst) for row in others]
        tolerance = ranking.problem.objective.tolerance
        free = [row for row, regret in zip(others, regrets, strict=True) if regret <= tolerance]
        free = free or [
            row for row, regret in zip(others[:1], regrets, strict=False) if regret <= RUNNER_UP * tolerance
        ]
        spares = [free[(dealt[among] * SPARES + step) % len(free)] for step in range(SPARES) if free]
        dealt[among] += 1
        menu = tuple(row for row in rows if row in outlined or row in spares)
        slots |= {run: Slot(run, menu, len(rows)) for run in sharing}
    return tuple(slots[run] for run in runs)


def _fitting(ranking: Ranking, outline: Assignment, run: tuple[str, ...]) -> list[Row]:
    """The rows that could replace the outline's in `run`, if totals and repeats are left aside."""
    problem = ranking.problem
    touching = {id(one): one for name in run for one in problem.constraints_on[name]}.values()
    checks = [one for one in touching if not is_total(one) and not isinstance(one, AllDifferent)]
    trial, rows = dict(outline), []
    for _, row in ranking.options(run[0]):
        if row is not None and all(row in problem.choice[name].table.rows for name in run[1:]):
            trial |= dict.fromkeys(run, row)
            if not any(breaches(constraint, trial) for constraint in checks):
                rows.append(row)
    return rows


def _taken(problem: Problem, outline: Assignment, name: str) -> list[tuple[str, set[Any]]]:
    """The values that the outline reserves for choices which must differ from `name`."""
    distinct = (one for one in problem.constraints_on[name] if isinstance(one, AllDifferent))
    others = ((one.column, [outline[other] for other in one.choices if other != name]) for one in distinct)
    return [(column, {row[column] for row in rows if row}) for column, rows in others]


def _divide(limit: Linear, outline: Assignment, tasks: list[Task], reserve: int) -> dict[Task, Linear]:
    """Each task gets what the outline spends on it, and the slack in proportion to what its menus could use."""
    parts, headroom = {}, {}
    for task in tasks:
        names = {name for slot in task.slots for name in slot.names}
        if (part := Linear(tuple(term for term in limit.terms if term.name in names))).terms:
            dearest = sum(max(spent(part, slot.taking(row)) for row in slot.menu) for slot in task.slots)
            parts[task], headroom[task] = part, dearest - spent(part, outline)
    wanted = sum(headroom.values())
    slack = min(max((limit.at_most or 0) - reserve - spent(limit, outline), 0), wanted)
    return {
        task: replace(part, at_most=spent(part, outline) + slack * headroom[task] // max(wanted, 1))
        for task, part in parts.items()
    }


def _with_rules(
    task: Task,
    rules: Sequence[Rule],
    touched: dict[int, set[str]],
    outline: Assignment,
    allowances: list[tuple[str, Linear]],
) -> Task:
    own = {name for slot in task.slots for name in slot.names} | set(task.empty)
    local = []
    for rule in rules:
        touching = [one for one in rule.constraints if not own.isdisjoint(touched[id(one)])]
        constraints: list[Constraint] = [
            _owed(one, own, outline) if isinstance(one, Cover) else one for one in touching
        ]
        if rule.name in dict(allowances):
            constraints = [one for one in constraints if not (isinstance(one, Linear) and one.at_least is None)]
            constraints += [allowance for name, allowance in allowances if name == rule.name]
        if constraints:
            local.append(Rule(rule.name, tuple(constraints)))
    return replace(task, rules=tuple(local), allowances=tuple(allowances))


def _owed(cover: Cover, own: set[str], outline: Assignment) -> Cover:
    """A task owes the values that its own choices are the first to cover in the outline."""
    first = {value: name for name in reversed(cover.choices) for value in cover.covered_by(outline[name])}
    values = tuple(value for value in cover.values if first.get(value) in own)
    return Cover(tuple(name for name in cover.choices if name in own), cover.column, values)
