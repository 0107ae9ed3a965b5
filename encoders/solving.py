"""The central operation: solve a problem with some choices fixed, restricted or hinted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from importlib import import_module
from types import ModuleType
from typing import Literal

from ..constraints import Assignment, Domains, Problem, ProblemError
from .checker import check, loss
from .formula import Answer, Sum
from .limit import Limit
from .lowering import Lowering
from .pools import pools

SolverName = Literal["cpsat", "z3"]
BACK_ENDS = {"cpsat": ".cpsat", "z3": ".smt"}
SECOND_AIM_SHARE = 0.05  # Of the work limit, for improving on an answer that already changes least.


class Status(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    NOT_FOUND = "not_found"


@dataclass(frozen=True)
class Solution:
    """The status, loss and lower bound refer to the domains that were searched."""

    status: Status
    picks: Assignment | None = None
    loss: int | None = None
    bound: int | None = None


def load_solver(solver: SolverName) -> ModuleType:
    """Import a solver, which is otherwise put off until it is first needed."""
    if solver not in BACK_ENDS:
        raise ProblemError(f"Unknown solver {solver!r}; choose from {', '.join(BACK_ENDS)}.")
    return import_module(BACK_ENDS[solver], __package__)


def solve_problem(
    problem: Problem,
    *,
    fixed: Assignment | None = None,
    restricted: Domains | None = None,
    hint: Assignment | None = None,
    keep: Assignment | None = None,
    unlike: Sequence[tuple[Assignment, int]] = (),
    optimise: bool = True,
    solver: SolverName = "cpsat",
    limit: Limit = Limit(),  # noqa: B008 (it is frozen)
    seed: int = 0,
) -> Solution:
    """Find the best assignment (any valid one, without `optimise`), and check it before returning it.

    With `keep`, the fewest departures from those picks come first, and the objective second; the status then
    says whether that number is proved least. `unlike` gives assignments, each with the number of choices in which
    the answer must differ from it.
    """
    if limit.reached:
        return Solution(Status.NOT_FOUND)
    back_end = load_solver(solver)
    domains = problem.domains | dict(restricted or {}) | {name: (pick,) for name, pick in (fixed or {}).items()}
    # `keep` and `unlike` tell each choice from the others.
    lowering = Lowering(problem, domains, hint or keep, () if keep or unlike else pools(problem))
    for other, differences in unlike:
        same = dict.fromkeys(lowering.variables_for(other), 1)
        lowering.formula.sums.append(Sum((), same, None, len(problem.choices) - differences))
    formula = lowering.formula if optimise else replace(lowering.formula, objective={})
    kept = dict.fromkeys(lowering.variables_for(keep or {}), -1)
    answer: Answer = back_end.solve(replace(formula, objective=kept) if keep else formula, limit, seed)
    if answer.values is None:
        return Solution(Status.INFEASIBLE if answer.finished else Status.NOT_FOUND)
    values = answer.values
    if keep and optimise:
        formula.sums.append(Sum((), kept, None, -sum(values[variable] for variable in kept)))
        formula.hints = dict(enumerate(values))
        values = back_end.solve(formula, replace(limit, work=limit.work * SECOND_AIM_SHARE), seed).values or values
    picks = lowering.decode(values)
    if violations := check(problem.rules, picks).violations:
        raise RuntimeError(f"The solver's answer fails our checker: {violations[0]}")
    value = loss(problem.objective, picks)
    if keep or not optimise:
        return Solution(Status.OPTIMAL if keep and answer.finished else Status.FEASIBLE, picks, value)
    return (
        Solution(Status.OPTIMAL, picks, value, value)
        if answer.finished
        else Solution(Status.FEASIBLE, picks, value, answer.bound)
    )
