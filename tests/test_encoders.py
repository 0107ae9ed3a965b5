"""The checker, CP-SAT and Z3 agree, on problems small enough to enumerate."""

from itertools import product
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from planloom.constraints import (
    AllDifferent,
    Capacity,
    Choice,
    Cover,
    During,
    Filled,
    Filter,
    Integer,
    Linear,
    NoOverlap,
    Objective,
    Outcome,
    PerGroup,
    Preference,
    Problem,
    Rule,
    Table,
    Term,
    Test,
    Tour,
    Visit,
    before,
    last_end,
    total,
)
from planloom.encoders import Status, check, loss, pools, solve_problem
from planloom.engine import RandomProposer, explain, solve
from planloom.testing import boundary_examples, problems
from planloom.testing.probing import assignment_near

SOLVERS = pytest.mark.parametrize("solver", ["cpsat", "z3"])


def assignments(problem):
    free = {name: picks for name, picks in problem.domains.items() if name not in {one.name for one in problem.derived}}
    return [problem.completed(dict(zip(free, picks, strict=True))) for picks in product(*free.values())]


def losses(problem, picks):
    return tuple(loss(goal, picks) for goal in problem.objective.priorities)


def valid_assignments(problem):
    return [picks for picks in assignments(problem) if not check(problem.rules, picks).violations]


@SOLVERS
@settings(max_examples=100)
@given(problem=problems())
def test_solver_accepts_exactly_what_the_checker_accepts(solver, problem):
    valid = valid_assignments(problem)
    for picks in Random(0).sample(every := assignments(problem), min(len(every), 12)):
        accepted = solve_problem(problem, fixed=picks, solver=solver).status != Status.INFEASIBLE
        assert accepted == (picks in valid)


@SOLVERS
@settings(max_examples=250)
@given(problem=problems())
def test_solver_reaches_the_enumerated_optimum(solver, problem):
    best = min((losses(problem, picks) for picks in valid_assignments(problem)), default=None)
    solution = solve_problem(problem, solver=solver)
    assert solution.status == (Status.INFEASIBLE if best is None else Status.OPTIMAL)
    assert best is None or losses(problem, solution.picks) == best


@st.composite
def schedules(draw):
    """Three visits with room to move, under the primitives of time alone."""
    small = st.integers(0, 3)
    ways = Table.from_records("ways", [{"length": draw(small), "opens": draw(small), "way": way} for way in range(2)])
    where = st.none() | st.builds(Test, st.just("way"), st.just("=="), st.integers(0, 1))
    visits = [
        Visit("a", draw(small), demand=draw(small), place=0),
        Visit("b", "length", "how b", draw(where), draw(small), place=1),
        Visit("c", draw(small), "how c", draw(where), "length", place=draw(st.integers(1, 2))),
    ]
    square, end = st.tuples(*[st.tuples(small, small, small)] * 3), st.none() | st.integers(0, 2)
    constraints = st.one_of(
        st.just(NoOverlap(visits)),
        st.builds(Capacity, st.just(visits), small),
        st.builds(Tour, st.just(visits), square, end, end, st.none() | small, st.none() | st.integers(3, 9)),
        st.builds(
            During, st.sampled_from(visits[1:]), st.lists(st.tuples(st.just("opens") | small, st.integers(2, 7)))
        ),
        st.builds(before, st.sampled_from(visits), st.sampled_from(visits), small),
    )
    rules = [Rule(f"rule{at}", one) for at, one in enumerate(draw(st.lists(constraints, min_size=1, max_size=2)))]
    wishes = draw(st.lists(st.builds(Preference, constraints, st.integers(1, 9)), max_size=1))
    objective = Objective((Term("end"), *total(["how b", "how c"], weight=-draw(st.integers(0, 6)))), wishes)
    starts = [Integer(name, 0, 3) for name in "abc"]
    return Problem(
        [Choice(f"how {name}", ways, True) for name in "bc"], rules, objective, [starts, last_end("end", visits)]
    )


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
        st.builds(PerGroup, some, st.just("kind"), st.dictionaries(letter, number, max_size=1), st.integers(0, 3)),
        st.builds(Cover, some, st.just("kind"), st.tuples(letter)),
    )
    required = *[AllDifferent(draw(some), "name")] * draw(st.booleans()), *draw(st.lists(constraints, max_size=2))
    preferences = draw(st.lists(st.builds(Preference, constraints, st.integers(1, 5)), max_size=2))
    optional = draw(st.booleans())
    choices = (*(Choice(name, table, optional) for name in "xyz"), Choice("other", table, optional=True))
    return Problem(choices, (Rule("all", required),), Objective(draw(sums), tuple(preferences)))


@SOLVERS
@settings(max_examples=150)
@given(problem=rosters())
def test_interchangeable_choices_are_pooled_and_keep_their_optimum(solver, problem):
    assert pools(problem)[0].names[:3] == ("x", "y", "z")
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
        assert why.proved and all(one.by > 0 for one in why.loosenings.values())


@settings(max_examples=200)
@given(problems(max_rules=2) | schedules())
def test_the_kit_breaks_one_rule_alone_whenever_that_can_be_done(problem):
    for rule in problem.rules:
        breaking = [
            picks
            for picks in assignments(problem)
            if {one.rule for one in check(problem.rules, picks).violations} == {rule.name}
        ]
        found = assignment_near(problem, {}, rule.name)
        assert found in breaking if breaking else found is None


@SOLVERS
@settings(max_examples=100)
@given(problem=schedules())
def test_schedules_reach_the_enumerated_optimum(solver, problem):
    best = min((loss(problem.objective, picks) for picks in valid_assignments(problem)), default=None)
    result = solve(problem, solver=solver, work=1)
    assert (result.status, result.loss) == (Status.INFEASIBLE if best is None else Status.OPTIMAL, best)


@settings(max_examples=40)
@given(schedules() | problems(max_rules=2))
def test_each_edge_is_on_the_side_that_it_claims(problem):
    assume(valid_assignments(problem))
    for picks, valid, rule, _ in boundary_examples(problem, max_examples=16):
        assert {one.rule for one in check(problem.rules, picks).violations} == (set() if valid else {rule})
