"""Time limits, callbacks, least change, wishes and local search, through the public calls."""

import csv
import multiprocessing
from dataclasses import replace
from math import inf
from random import Random
from time import monotonic

import orienteering
import pytest
from common import tool
from procurement import office
from test_engine import even_split

from planloom import llm
from planloom.constraints import (
    Choice,
    Cover,
    During,
    Filled,
    Filter,
    Grid,
    Integer,
    Linear,
    Objective,
    PerGroup,
    Preference,
    Problem,
    ProblemError,
    Relation,
    Rule,
    Table,
    Term,
    Test,
    Tour,
    Visit,
    soft,
    total,
)
from planloom.encoders import OutOfTime
from planloom.engine import Wish, check, explain, solutions, solve, with_wishes
from planloom.llm import Message, Prompt


def test_a_time_limit_takes_the_place_of_the_limit_on_work(monkeypatch):
    monkeypatch.setattr("planloom.encoders.limit.USUAL_WORK", 0.001)
    assert solve(even_split()).stopped == "work limit"
    began = monotonic()
    assert solve(even_split(), time_limit=0.5).stopped == "deadline" and monotonic() - began > 0.4


def test_a_time_limit_covers_building(solver, planner, monkeypatch):
    monkeypatch.setattr(
        f"planloom.encoders.{'smt' if solver == 'z3' else solver}.solve", lambda *_: pytest.fail("built")
    )
    assert solve(office(46_000), solver=solver, planner=planner, time_limit=0).stopped == "deadline"


def test_a_problem_past_the_limit_on_size_is_refused():
    rows = Table.from_records("rows", [{"id": at} for at in range(3000)])
    x = Grid("x", rows, 1000)
    chained = Rule("chain", map(lambda a, b: Relation(a, "id", "<", b, "id"), x.names, x.names[1:], strict=False))
    with pytest.raises(ProblemError, match="the limit is 2,000,000"):
        solve(Problem(x, chained))


def test_a_model_stops_in_mid_prompt_and_still_works(model):
    def out_of_time():
        if len(calls := [*asked, asked.append(1)]) > 20:
            raise OutOfTime(calls)

    asked, prompt = [], Prompt((Message("user", "Count. " * 200),), "One")
    with pytest.raises(OutOfTime), llm.stopped_by(out_of_time):
        model.score(prompt, [" two"])
    assert model.score(prompt, [" two"])[0] < 0


def test_each_better_solution_is_reported_and_the_callbacks_error_arrives(solver):
    seen = []
    result = solve(office(46_000), solver=solver, on_solution=seen.append)
    losses = [one.loss for one in seen]
    assert losses == sorted(set(losses), reverse=True) and losses[-1] == result.loss
    assert all(check(office(46_000), one.picks).outcome == "satisfied" for one in seen)
    with pytest.raises(ZeroDivisionError):
        solve(office(46_000), solver=solver, on_solution=lambda _: 1 / 0)


def test_keep_changes_as_little_as_the_new_rule_needs(solver):
    before = solve(office(46_000)).picks
    course = next(name for name in before if name.startswith("training") and before[name])
    ban = Rule("ban", Filter([course], Test("name", "!=", before[course]["name"])))
    assert solve(office(46_000), keep=before, solver=solver).changes == ()
    after = solve(office(60_000).with_rules(ban), keep=before, solver=solver)
    assert after.status == "optimal" and course in after.changes and len(after.changes) <= 2


DINNERS = (
    "Beef stew with dumplings, Greek salad, Cheese fondue, Chilled cucumber soup, Roast pork belly, Sausage casserole, "
    "Watermelon and feta salad, Lamb hotpot, Mac and cheese, Steak pie, Liver and onions, Goulash"
)


def dinners(budget):
    prices = [{"name": name, "price": 9 if "salad" in name or "Chilled" in name else 8} for name in DINNERS.split(", ")]
    week = Grid("dinner", Table.from_records("dinners", prices), 3)
    rules = (
        Rule("varied", PerGroup(week.names, "name", at_most=1)),
        Rule("budget", Linear(total(week.names, "price"), at_most=budget)),
    )
    return Problem(week, rules)


def test_a_wish_in_english_steers_any_table_within_the_rules(model):
    for budget in 25, 24:  # The second leaves no room for a dish that suits.
        result = solve(dinners(budget), wishes="Something cold and fresh, with vegetables")
        assert ("Chilled cucumber soup" in {row["name"] for row in result.picks.values()}) == (budget == 25)
        assert check(dinners(budget), result.picks).outcome == "satisfied"
    assert solve(dinners(27), wishes=Wish("suppliers of printer toner")).unmet == ("suppliers of printer toner",)
    wished = with_wishes(dinners(27), "Something with melted cheese", model=model)
    assert "Cheese fondue" in {row["name"] for row in solve(Problem.from_json(wished.to_json())).picks.values()}


def days_out(seed, stops=40):
    """Two days among many stops, with opening hours, one required stop and a budget."""
    random, names = Random(seed), [f"stop {at}" for at in range(stops)]
    days, spots = Table.from_records("days", [{"day": 0}, {"day": 1}]), [random.randrange(60) for _ in range(stops + 1)]
    distances = [[abs(one - other) for other in spots] for one in spots]

    def visits(where=None):
        return [Visit(f"{name} at", 20 + at % 30, name, where, place=at + 1) for at, name in enumerate(names)]

    rules = [
        Rule("days", (Tour(visits(Test("day", "==", day)), distances, 0, 0, closes=400) for day in (0, 1))),
        Rule("open", (During(visit, [(0, 120), (200 + visit.place, 400)]) for visit in visits())),
        Rule("must", [Filled(names[:1]), Filter(names[:1], Test("day", "==", 1))]),
        Rule("budget", Linear([Term(name, weight=at % 7) for at, name in enumerate(names)], at_most=20)),
    ]
    prizes = Objective.maximise(Term(name, weight=at * 7 % 31) for at, name in enumerate(names))
    return Problem(
        [Choice(name, days, True) for name in names], rules, prizes, [Integer(f"{name} at", 0, 400) for name in names]
    )


def test_local_search_keeps_hours_budgets_and_required_stops_and_is_repeatable(monkeypatch):
    monkeypatch.setattr("planloom.encoders.cpsat.solve", lambda *_: pytest.fail("the solver ran"))
    seen = []
    result = solve(days_out(1), work=0.05, on_solution=seen.append)
    assert result.status == "feasible" and check(days_out(1), result.picks).outcome == "satisfied"
    assert result.picks == solve(days_out(1), work=0.05).picks and seen[0].loss > seen[-1].loss == result.loss


def test_what_local_search_cannot_read_the_solver_settles():
    small = days_out(2, stops=8)
    result = solve(small.with_rules(Rule("apart", Relation("stop 3", "day", "!=", "stop 4", "day"))))
    assert result.status == "optimal" and result.loss >= solve(small).loss
    too_many = replace(
        small, rules=(*small.rules, Rule("dear", Filled(["stop 6", "stop 5", "stop 4", "stop 3", "stop 2", "stop 1"])))
    )
    assert solve(too_many).status == "infeasible"


def test_orienteering_comes_near_the_best_known_prizes(shared):
    folder, judge = shared / "data/toptw", tool("toptw")
    for record in list(csv.DictReader((folder / "best_known.csv").read_text().splitlines()))[::61]:
        file, tours = folder / f"instances/{record['instance']}.txt", int(record["tours"])
        found = orienteering.tours_of(solve(orienteering.as_problem(file, tours), work=0.5), tours)
        assert judge.score(judge.load(file), found) >= 0.97 * float(record["best"])


def test_a_plan_is_not_optimal_while_a_later_priority_is_unproved():
    hard = even_split()
    near = Objective(preferences=soft(hard.rules[0], 1, per_unit=True))
    result = solve(replace(hard, rules=(), objective=Objective(then=near)), work=0.02)
    assert (result.status, result.loss, result.stopped) == ("feasible", 0, "work limit")


def test_a_conflict_found_by_counting_names_its_filters():
    people = Table.from_records("people", [{"skills": ["a", "b", "c"], "fee": 9}])
    rules = Rule("cheap", Filter(["x"], Test("fee", "<", 5))), Rule("skills", Cover(["x"], "skills", ["a", "b"]))
    assert explain(Problem(Choice("x", people, optional=True), rules)).conflict == ("cheap", "skills")


def test_any_time_limit_and_any_event_will_do():
    assert len(solutions(office(46_000), 2, time_limit=inf, cancel=multiprocessing.Event())) == 2
    assert solve(office(46_000), time_limit=-0.01).status == "not_found"


def test_large_tours_serve_preferences_too():
    problem = days_out(1)
    wanted = Objective(preferences=[Preference(Filled([name]), 5) for name in problem.choice])
    assert solve(replace(problem, objective=wanted), work=0.05).loss <= 5 * 32
