"""The central operation: solve a problem with some choices fixed, restricted or hinted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from importlib import import_module
from time import monotonic
from types import ModuleType
from typing import Literal

from ..constraints import Assignment, Domains, Filled, Filter, Objective, Problem, ProblemError
from .checker import check, loss
from .formula import Answer, Sum, Weights, worth
from .limit import Limit, OutOfTime
from .lowering import Lowering
from .narrowing import narrowed, refuted
from .pools import pools

SolverName = Literal["cpsat", "z3"]
BACK_ENDS = {"cpsat": ".cpsat", "z3": ".smt"}


class Status(StrEnum):
    """What a search has shown: `optimal` and `infeasible` are proved, and `not_found` means that a limit ran out."""

    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    NOT_FOUND = "not_found"


@dataclass(frozen=True)
class Solution:
    """The status, loss and lower bound refer to the domains that were searched.

    `core` names rules that are enough to make the problem infeasible, where those are known.
    """

    status: Status
    picks: Assignment | None = None
    loss: int | None = None
    bound: int | None = None
    core: Sequence[str] | None = None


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
    find_core: bool = False,
    on_solution: Callable[[Solution], None] | None = None,
    solver: SolverName = "cpsat",
    limit: Limit = Limit(),  # noqa: B008 (it is frozen)
    seed: int = 0,
) -> Solution:
    """Find the best assignment (any valid one, without `optimise`), and check it before returning it.

    With `keep`, the fewest departures from those picks come first, and the objective second; the status then
    says whether that number is proved least. `unlike` gives assignments, each with the number of choices in which
    the answer must differ from it. `find_core` makes the search slower, and has a refutation name its rules.
    """
    back_end, began = load_solver(solver), monotonic()
    whole = problem.domains | dict(restricted or {}) | {name: (pick,) for name, pick in (fixed or {}).items()}
    goals = problem.objective.priorities if optimise else ()
    try:
        limit.check()
        domains = narrowed(problem.rules, whole, limit)
        if (core := refuted(problem.rules, domains, limit)) is not None:
            return Solution(Status.INFEASIBLE, core=core)
        # `keep` and `unlike` tell each choice from the others, and so may the rules that a core leaves out.
        pooled = (
            ()
            if keep or unlike or find_core
            else pools(problem if goals else problem.reduced(problem.rules, Objective()))
        )
        lowering = Lowering(problem, whole if find_core else domains, pooled, limit)
        switches = _require_rules(lowering, problem, find_core)
        formula, variables = lowering.formula, lowering.variables
        for other, differences in unlike:
            same = variables.standing_for({name: other[name] for name in problem.choice if name in other})
            formula.sums.append(Sum((), dict.fromkeys(same, 1), None, len(problem.choices) - differences))
        aims = [dict.fromkeys(variables.standing_for(keep), -1)] if keep else []
        aims += [lowering.loss(goal, hint or keep) for goal in goals]
        variables.suggest(hint or keep or {})
    except OutOfTime:
        return Solution(Status.NOT_FOUND)

    def checked(values: list[int], bound: int | None) -> Solution:
        picks = variables.decode(values)
        if violations := check(problem.rules, picks).violations:
            raise RuntimeError(f"The solver's answer fails our checker: {violations[0]}")
        return Solution(Status.FEASIBLE, picks, loss(problem.objective, picks), None if keep or not goals else bound)

    def solve(aim: Weights, within: Limit, bound: int | None = None) -> Answer:
        def report(values: list[int], own: int | None) -> None:
            if on_solution:
                on_solution(checked(values, own if bound is None else bound))

        return back_end.solve(replace(formula, objective=aim), within, seed, on_solution and report)

    limit = limit.keeping_back((monotonic() - began) / 4)  # About what decoding and checking take.
    first, *later = aims or [{}]
    answer = solve(first, limit)
    if answer.values is None:
        core = [switches[literal] for literal in answer.core] if find_core else None
        return Solution(Status.INFEASIBLE, core=core) if answer.finished else Solution(Status.NOT_FOUND)
    values, proved = answer.values, answer.finished
    for settled, aim in zip(aims, later, strict=False):
        formula.sums.append(Sum((), settled, None, worth(settled, values)))
        formula.hints = dict(enumerate(values))
        better = solve(aim, limit.brief() if keep else limit, answer.bound)
        values, proved = better.values or values, proved and (better.finished or bool(keep))
    solution = checked(values, answer.bound)
    solution = replace(solution, bound=solution.loss) if answer.finished and goals and not keep else solution
    return replace(solution, status=Status.OPTIMAL) if proved and aims else solution


def _require_rules(lowering: Lowering, problem: Problem, switched: bool) -> dict[int, str]:
    """If `switched`, each rule holds under an assumption of its own; these are returned with their rules' names."""
    switches = {}
    for rule in problem.rules:
        when = (lowering.formula.variable(),) if switched else ()
        switches |= dict.fromkeys(when, rule.name)
        for constraint in rule.constraints:
            if switched or not isinstance(constraint, Filter | Filled):  # Else narrowing has seen to it.
                lowering.require(constraint, when)
    lowering.formula.assumptions = list(switches)
    return switches
