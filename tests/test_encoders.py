"""The checker, CP-SAT and Z3 agree, on problems small enough to enumerate."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planloom.constraints import (
    AllDifferent,
    Choice,
    Cover,
    Filled,
    Filter,
    Linear,
    Objective,
    Outcome,
    Preference,
    Problem,
    Rule,
    Table,
    Test,
    total,
)
from planloom.encoders import Status, check, loss, pools, solve_problem
from planloom.engine import RandomProposer, explain, solve
from planloom.testing import problems
from planloom.testing.problems import assignment_near

SOLVERS = pytest.mark.parametrize("solver", ["cpsat", "z3"])


def assignments(problem):
    return [dict(zip(problem.domains, picks, strict=True)) for picks in product(*problem.domains.values())]


def valid_assignments(problem):
    return [picks for picks in assignments(problem) if not check(problem.rules, picks).violations]


@SOLVERS
@settings(max_examples=100)
@given(problem=problems())
def test_solver_accepts_exactly_what_the_checker_accepts(solver, problem):
    valid = valid_assignments(problem)
    for picks in assignments(problem):
        accepted = solve_problem(problem, fixed=picks, solver=solver).status != Status.INFEASIBLE
        assert accepted == (picks in valid)


@SOLVERS
@settings(max_examples=250)
@given(problem=problems())
def test_solver_reaches_the_enumerated_optimum(solver, problem):
    best = min((loss(problem.objective, picks) for picks in valid_assignments(problem)), default=None)
    solution = solve_problem(problem, solver=solver)
    assert (solution.status, solution.loss) == (Status.INFEASIBLE if best is None else Status.OPTIMAL, best)


@st.composite
def rosters(draw):
    """Problems in which three shifts are interchangeable, and a fourth shares only some of their constraints."""
    number, letter = st.integers(-2, 4), st.sampled_from("abc")
    rows = draw(st.lists(st.fixed_dictionaries({"size": number, "kind": letter}), max_size=4))
    table = Table.from_records("people", [{"name": at} | row for at, row in enumerate(rows)])
    some, limit = st.sampled_from([("x", "y", "z"), ("x", "y", "z", "other")]), st.none() | number
    test = st.builds(Test, st.just("size"), st.just("<="), number)
    sums = st.builds(total, some, st.sampled_from([None, "size"]), weight=number, where=st.none() | test)
    constraints = st.one_of(
        st.builds(Filled, some),
        st.builds(Filter, some, test),
        st.builds(Linear, sums, limit, limit),
        st.builds(AllDifferent, some, st.just("kind")),
        st.builds(Cover, some, st.just("kind"), st.tuples(letter)),
    )
    required = AllDifferent(draw(some), "name"), *draw(st.lists(constraints, max_size=2))
    preferences = draw(st.lists(st.builds(Preference, constraints, st.integers(1, 5)), max_size=2))
    optional = draw(st.booleans())
    choices = (*(Choice(name, table, optional) for name in "xyz"), Choice("other", table, optional=True))
    return Problem(choices, (Rule("all", required),), Objective(draw(sums), tuple(preferences)))


@SOLVERS
@settings(max_examples=150)
@given(problem=rosters())
def test_interchangeable_choices_are_pooled_and_keep_their_optimum(solver, problem):
    assert pools(problem)[0][:3] == ("x", "y", "z")
    best = min((loss(problem.objective, picks) for picks in valid_assignments(problem)), default=None)
    for found in solve_problem(problem, solver=solver), solve(problem, solver=solver):
        assert (found.status, found.loss) == (Status.INFEASIBLE if best is None else Status.OPTIMAL, best)


@settings(max_examples=400)
@given(problems(), st.data())
def test_a_decided_partial_assignment_stays_decided_in_every_completion(problem, data):
    kept = data.draw(st.sets(st.sampled_from(sorted(problem.domains))))
    for picks in assignments(problem):
        whole = check(problem.rules, picks).outcome
        partial = check(problem.rules, {name: picks[name] for name in kept}, problem.domains).outcome
        assert whole != Outcome.UNDECIDED
        assert partial in (whole, Outcome.UNDECIDED)


@given(problems())
def test_a_problem_survives_json(problem):
    assert Problem.from_json(problem.to_json()) == problem


@pytest.mark.parametrize("planner", ["exact", "dppm", "himap"])
@settings(max_examples=200)
@given(problem=problems(max_choices=4))
def test_every_planner_finds_a_valid_plan_exactly_when_one_exists(planner, problem):
    valid = valid_assignments(problem)
    result = solve(problem, planner=planner, proposer=RandomProposer())
    assert result.picks in valid if valid else result.status == Status.INFEASIBLE
    if result.status == Status.OPTIMAL or (valid and planner == "exact"):
        assert result.loss == min(loss(problem.objective, picks) for picks in valid)


@given(problems())
def test_a_conflict_is_minimal_and_each_fix_works(problem):
    why = explain(problem)
    assert (why is None) == bool(valid_assignments(problem))
    if why:
        others = {rule.name for rule in problem.rules} - set(why.conflict)
        assert not valid_assignments(problem.without_rules(*others))
        assert all(valid_assignments(problem.without_rules(*others, rule)) for rule in why.conflict)
        assert all(valid_assignments(problem.without_rules(*fix)) for fix in why.fixes)


@settings(max_examples=300)
@given(problems(max_rules=2))
def test_the_kit_breaks_one_rule_alone_whenever_that_can_be_done(problem):
    for rule in problem.rules:
        breaking = [
            picks
            for picks in assignments(problem)
            if {one.rule for one in check(problem.rules, picks).violations} == {rule.name}
        ]
        found = assignment_near(problem, {}, rule.name)
        assert found in breaking if breaking else found is None
