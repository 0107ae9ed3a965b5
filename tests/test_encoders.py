"""The checker, CP-SAT and Z3 agree, on problems small enough to enumerate."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_problems import assignments, problems, valid_assignments

from planloom.constraints import Outcome, Problem
from planloom.encoders import Status, check, loss, solve_problem

SOLVERS = pytest.mark.parametrize("solver", ["cpsat", "z3"])


@SOLVERS
@settings(max_examples=150)
@given(problem=problems())
def test_solver_accepts_exactly_what_the_checker_accepts(solver, problem):
    valid = valid_assignments(problem)
    for picks in assignments(problem):
        accepted = solve_problem(problem, fixed=picks, solver=solver).status != Status.INFEASIBLE
        assert accepted == (picks in valid)


@SOLVERS
@settings(max_examples=400)
@given(problem=problems())
def test_solver_reaches_the_enumerated_optimum(solver, problem):
    best = min((loss(problem.objective, picks) for picks in valid_assignments(problem)), default=None)
    solution = solve_problem(problem, solver=solver)
    assert (solution.status, solution.loss) == (Status.INFEASIBLE if best is None else Status.OPTIMAL, best)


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
