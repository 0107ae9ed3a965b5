"""Small stories for the everyday primitives, each with an answer that can be checked by hand."""

import numpy as np
import pytest

from planloom.constraints import (
    AllDifferent,
    Capacity,
    Choice,
    Cover,
    Distinct,
    During,
    Either,
    Filter,
    Grid,
    Guard,
    Integer,
    Linear,
    Maximum,
    Minimum,
    NoOverlap,
    Objective,
    PerGroup,
    Preference,
    Problem,
    ProblemError,
    Product,
    Quantities,
    Relation,
    Rule,
    Spread,
    Table,
    Term,
    Test,
    Tour,
    Visit,
    Window,
    before,
    last_end,
    soft,
    total,
)
from planloom.encoders import Limit, pools
from planloom.encoders.lowering import Lowering
from planloom.engine import Wish, check, explain, solve

FOODS = Table.from_records(
    "foods", [{"name": "oats", "price": 3, "protein": 4}, {"name": "eggs", "price": 5, "protein": 9}]
)
SHIFTS = Table.from_records("shifts", [{"name": "work", "hours": 8}, {"name": "off", "hours": 0}])
WORKS = Test("name", "==", "work")


def test_quantities_of_each_row(solver):
    buy = Quantities("buy", FOODS, at_most=2)
    problem = Problem((), Rule("fed", Linear(buy.total("protein"), at_least=21)), Objective(buy.total("price")), buy)
    assert solve(problem, solver=solver).picks == {"buy[oats]": 1, "buy[eggs]": 2}


def test_portions_of_a_chosen_row(solver):
    integers = [
        Integer("portions", 0, 9),
        (Product(one, Term("dish", one), "portions") for one in ("price", "protein")),
    ]
    problem = Problem(
        Choice("dish", FOODS), Rule("fed", Linear(Term("protein"), 10)), Objective(Term("price")), integers
    )
    assert solve(problem, solver=solver).loss == 3 * 3  # Two of eggs would cost 10.


def test_a_fair_roster_with_rest_in_every_window(solver, planner):
    x = Grid("x", SHIFTS, 3, 5)
    rules = [
        Rule("cover", (PerGroup(day, "name", at_least={"work": 2}) for day in x.columns)),
        Rule("rest", (Window(total(row, where=WORKS), 3, at_most=2) for row in x.rows)),
    ]
    hours = [total(row, "hours") for row in x.rows]
    integers = Spread("unfair", hours), Maximum("most", hours), Minimum("least", hours)
    picks = solve(Problem(x, rules, Objective(Term("unfair")), integers), solver=solver, planner=planner).picks
    assert (picks["unfair"], picks["most"], picks["least"]) == (8, 32, 24)  # Ten shifts among three.


def test_priorities_come_in_order_and_soft_rules_are_reported(solver):
    days = Grid("day", SHIFTS, 4)
    enough = soft(Rule("enough", Linear(total(days.names, "hours"), at_least=40)), 1, per_unit=True)
    lazy = Objective(total(days.names, "hours", weight=100))
    result = solve(Problem(days, objective=Objective((), enough, then=lazy)), solver=solver)
    assert (result.status, result.losses, result.unmet) == ("optimal", (8, 3200), ("enough",))


def test_either_no_order_or_a_large_one(solver):
    lots = Rule("lots", Either([Linear(Term("order"), at_most=0), Linear(Term("order"), at_least=50)]))
    rules = lots, Rule("need", Linear(Term("order"), at_least=7))
    assert solve(Problem((), rules, Objective(Term("order")), Integer("order", 0, 99)), solver=solver).loss == 50


def test_the_fewest_bins(solver):
    x = Grid("bin", Table.from_records("bins", [{"id": at} for at in range(5)]), 5)
    fit = Rule("fit", PerGroup(x.names, "id", at_most=10, sizes=[6, 6, 4, 4, 1]))
    assert solve(Problem(x, fit, Objective(Term("used")), Distinct("used", x.names, "id")), solver=solver).loss == 3


def jobs(*rules):
    visits = [Visit(name, length, demand=2) for name, length in {"a": 3, "b": 4, "c": 5}.items()]
    integers = [Integer(one.start, 0, 99) for one in visits], last_end("end", visits)
    return Problem((), [Rule(name, rule(visits)) for name, rule in rules], Objective(Term("end")), integers)


@pytest.mark.parametrize(
    ("rule", "end"),
    [
        (NoOverlap, 12),
        (lambda visits: Capacity(visits, 5), 7),
        (lambda visits: before(visits[0], visits[2], gap=2), 10),
        (lambda visits: During(visits[2], [(0, 4), (10, 20)]), 15),
        (lambda visits: Tour(visits, [[2]], origin=0, opens=1), 1 + 3 * 2 + 12),
    ],
)
def test_time(solver, rule, end):
    assert solve(jobs(("rule", rule)), solver=solver).loss == end


BY_SIX = "by six", lambda visits: [During(visit, [(0, 6)]) for visit in visits]
WEEK = Grid("day", SHIFTS, 7)
BUSY = Rule("busy", Linear(total(WEEK.names, "hours"), at_least=48))


@pytest.mark.parametrize(
    ("problem", "limits"),
    [
        (jobs(BY_SIX, ("room", lambda visits: Capacity(visits, 4))), {"by six": 7, "room": 6}),
        (jobs(("home", lambda visits: Tour(visits, [[1]], 0, 0, closes=10))), {"home": 16}),
        (
            Problem(WEEK, [BUSY, Rule("rest", Window(total(WEEK.names, where=WORKS), 3, at_most=2))]),
            {"busy": 40, "rest": 3},
        ),
        (Problem(WEEK, [BUSY, Rule("off", PerGroup(WEEK.names, "name", {"off": 3}))]), {"busy": 32, "off": 1}),
        (Problem(WEEK, [BUSY, Rule("short", Filter(WEEK.names, Test("hours", "<", 6)))]), {"busy": 0, "short": 9}),
        (
            Problem(WEEK, Rule("daily", (Guard(day, None, Linear(Term(day, "hours"), 9)) for day in WEEK.names))),
            {"daily": 8},
        ),
    ],
)
def test_every_kind_of_limit_gets_the_value_that_would_do(solver, problem, limits):
    why = explain(problem, solver=solver)
    assert why.proved and why.limits == limits


def test_limits_that_differ_are_loosened_by_one_amount():
    rule = Rule("targets", [Linear(Term(WEEK[0], "hours"), 9), Linear(Term(WEEK[1], "hours"), 11)])
    assert "lower targets by 3" in str(explain(Problem(WEEK, rule)))


def test_counting_refutes_without_the_solver(monkeypatch):
    monkeypatch.setattr("planloom.encoders.cpsat.solve", lambda *_: pytest.fail("the solver ran"))
    x = Grid("x", Table.from_records("seats", [{"id": at} for at in range(250)]), 500)
    for constraint in (
        AllDifferent(x.names, "id"),
        PerGroup(x.names, "id", at_most=1),
        Cover(x.names[:2], "id", [1, 2, 3]),
    ):
        assert solve(Problem(x, Rule("rule", constraint))).status == "infeasible"


@pytest.mark.parametrize("op", ["<=", "!=", "=="])
def test_a_relations_encoding_grows_with_the_rows_and_not_their_pairs(op):
    x = Grid("x", Table.from_records("values", [{"value": at} for at in range(2000)]), 2)
    problem = Problem(x)
    lowering = Lowering(problem, problem.domains, (), Limit())
    lowering.require(Relation(x[0], "value", op, x[1], "value"))
    assert sum(map(len, lowering.formula.clauses)) + sum(len(one.weights) for one in lowering.formula.sums) <= 4000


def test_choices_that_may_repeat_a_row_are_interchangeable_too():
    x = Grid("meal", FOODS, 2, 3)
    problem = Problem(
        x, Rule("fed", (Linear(total(day, "protein"), 17) for day in x.rows)), Objective(total(x.names, "price"))
    )
    assert [pool.names for pool in pools(problem)] == list(x.rows) and solve(problem).loss == 2 * 11


def test_check_works_out_derived_integers_and_numpy_numbers_are_numbers():
    most = Maximum("most", [Term(WEEK[0], "hours", np.int64(2))])
    problem = Problem(WEEK, Rule("cap", Linear(Term("most"), at_most=np.int32(15))), integers=most)
    assert check(problem, {WEEK[0]: SHIFTS.rows[0]}).violations[0].breach.amount == 1


@pytest.mark.parametrize(
    ("misuse", "argument"),
    [
        (lambda: Term("a", "kcal", weight="portions"), "weight"),
        (lambda: total(["a"], weight=0.5), "weight"),
        (lambda: Linear(total(["a"]), at_most=5.5), "at_most"),
        (lambda: Linear("a"), "terms"),
        (lambda: Filter("room", WORKS), "choices"),
        (lambda: Filter(["room"], "cheap"), "test"),
        (lambda: AllDifferent(["a", "a"], "id"), "choices"),
        (lambda: Cover(["a"], "name", "AB"), "values"),
        (lambda: Test("price", "=<", 3), "op"),
        (lambda: Test("price", "<", 2.5), "value"),
        (lambda: Window(total(["a"]), 0), "length"),
        (lambda: PerGroup(["a"], "id", at_least=2), "at_least"),
        (lambda: PerGroup(["a"], "id", sizes=[1, 2]), "sizes"),
        (lambda: Visit("a", -1), "length"),
        (lambda: Tour([Visit("a", 1, place=3)], [[0]]), "distances"),
        (lambda: During(Visit("a", 1), (0, 9)), "windows"),
        (lambda: Rule("rule", [WORKS]), "constraints"),
        (lambda: Preference(BUSY, 1), "constraint"),
        (lambda: Preference(AllDifferent(["a"], "id"), 1, per_unit=True), "per_unit"),
        (lambda: Choice("a", [{"id": 1}]), "table"),
        (lambda: Table.from_records("rows", [1, 2]), "records"),
        (lambda: Quantities("buy", FOODS, "stock"), "at_most"),
        (lambda: Problem(["a"]), "choices"),
        (lambda: Problem(WEEK, BUSY.constraints), "rules"),
        (lambda: Wish(7), "text"),
        (lambda: solve(WEEK), "problem"),
        (lambda: solve(Problem(WEEK), time_limit="soon"), "time_limit"),
        (lambda: solve(Problem(WEEK), keep={"elsewhere": 1}), "keep"),
        (lambda: solve(Problem(WEEK), on_solution=3), "on_solution"),
        (lambda: explain(Problem(WEEK), rules="busy"), "rules"),
    ],
)
def test_misuse_names_the_argument(misuse, argument):
    with pytest.raises(ProblemError, match=f"`{argument}`"):
        misuse()
