"""Solve, check and explain any problem. These calls keep no state, print nothing and may run in many threads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from threading import Event

from .. import encoders
from ..constraints import Assignment, Domains, Problem, ProblemError, Verdict
from ..encoders import Limit, SolverName, Status
from .agents.questions import Proposer
from .planners import PlannerName, run_planner
from .result import Result
from .search.conflicts import as_question, least_total, minimal_conflict, smallest_relaxations
from .search.ranking import upper_limits
from .settings import Settings

MOST_FIXES = 6


@dataclass(frozen=True)
class Explanation:
    """Why a problem has no solution.

    Attributes
    ----------
    conflict
        Rules that cannot hold together, though they can without any one. Empty if the tables themselves, or the
        rules that were not in question, are the cause.
    fixes
        The smallest sets of rules whose removal gives a solution.
    limits
        For each rule that caps a sum and is a fix by itself, the lowest cap that would do.
    proved
        False if a limit cut a search short. The conflict may then hold needless rules, and fixes may be missing.
    """

    conflict: tuple[str, ...]
    fixes: tuple[tuple[str, ...], ...]
    limits: dict[str, int]
    proved: bool = True

    def __str__(self) -> str:
        cause = (
            f"These rules cannot hold together: {', '.join(self.conflict)}."
            if self.conflict
            else "No rule in question is the cause."
        )
        fixes = (
            f"raise {fix[0]} to {self.limits[fix[0]]:,}"
            if fix[0] in self.limits and len(fix) == 1
            else f"drop {' and '.join(fix)}"
            for fix in self.fixes
        )
        cut_short = "" if self.proved else " The search was cut short, so there may be smaller ones."
        return f"{cause} Fixes: {'; or '.join(fixes) or 'none found'}.{cut_short}"


def solve(
    problem: Problem,
    *,
    planner: PlannerName = "exact",
    solver: SolverName = "cpsat",
    proposer: Proposer | None = None,
    fixed: Assignment | None = None,
    seed: int = 0,
    work: float = Limit.work,
    time_limit: float | None = None,
    cancel: Event | None = None,
) -> Result:
    """Find an assignment that keeps every rule, with as low a loss as the planner can reach.

    Parameters
    ----------
    proposer
        Makes the agents' picks in "dppm" and "himap". The default follows the objective.
    fixed
        Picks that the answer must have.
    work
        The limit on each solver call. It is counted, not timed, so one seed gives one answer under any load.
    time_limit, cancel
        Seconds for all stages, and an event that another thread may set. Either stops with the best plan in hand.
    """
    encoders.load_solver(solver)
    settings = Settings(solver, seed, Limit.within(time_limit, cancel, work))
    _refuse_foreign(problem.domains, fixed or {})
    return run_planner(problem.with_fixed(fixed) if fixed else problem, planner, settings, proposer)


def check(problem: Problem, picks: Assignment) -> Verdict:
    """Judge whole or partial picks: rows (None for an empty optional choice) and integers, by name."""
    _refuse_foreign(problem.domains, picks)
    return encoders.check(problem.rules, picks, problem.domains)


def explain(
    problem: Problem,
    *,
    rules: Sequence[str] | None = None,
    solver: SolverName = "cpsat",
    time_limit: float | None = None,
    cancel: Event | None = None,
) -> Explanation | None:
    """Say which of `rules` (by default, all) make a problem infeasible; None if it is not proved to be."""
    names = [rule.name for rule in problem.rules]
    if unknown := set(rules or ()) - set(names):
        raise ProblemError(f"There is no rule {min(unknown)!r}; there are: {', '.join(names)}.")
    settings = Settings(solver, limit=Limit.within(time_limit, cancel))
    if settings.solve(problem, optimise=False).status != Status.INFEASIBLE:
        return None
    suspects = names if rules is None else list(rules)
    ask, answers = as_question(problem, settings), dict[frozenset[str], bool | None]()

    def solvable(dropped: frozenset[str]) -> bool | None:
        if dropped not in answers:
            answers[dropped] = ask(dropped)
        return answers[dropped]

    conflict = minimal_conflict(solvable, suspects)
    fixes = tuple(islice(smallest_relaxations(solvable, suspects), MOST_FIXES))
    alone = {rule.name for rule in problem.rules if (rule.name,) in fixes and len(rule.constraints) == 1}
    least = {name: least_total(problem, name, settings) for name, _ in upper_limits(problem) if name in alone}
    limits = {name: total for name, total in least.items() if total is not None}
    return Explanation(tuple(conflict), fixes, limits, proved=None not in answers.values())


def solutions(
    problem: Problem,
    count: int,
    *,
    differences: int | None = None,
    solver: SolverName = "cpsat",
    seed: int = 0,
    time_limit: float | None = None,
    cancel: Event | None = None,
) -> list[Result]:
    """Up to `count` solutions: each the best that differs from all before it in `differences` choices or more.

    The default is a third of the choices. Only the first can be `optimal`.
    """
    settings, found = Settings(solver, seed, Limit.within(time_limit, cancel)), list[Result]()
    differences = max(differences or ceil(len(problem.choices) / 3), 1)
    while len(found) < count:
        one = settings.solve(problem, unlike=[(result.picks, differences) for result in found])
        if one.picks is None:
            break
        found.append(
            Result(
                Status.FEASIBLE if found else one.status,
                one.picks,
                problem,
                one.loss,
                found[0].bound if found else one.bound,
            )
        )
    return found


def _refuse_foreign(domains: Domains, picks: Assignment) -> None:
    for name, pick in picks.items():
        if name not in domains:
            raise ProblemError(f"There is no choice or integer {name!r}; there are: {', '.join(domains)}.")
        if (isinstance(domains[name], range) and not isinstance(pick, int)) or pick not in domains[name]:
            raise ProblemError(f"{name!r} cannot take {pick!r}.")
