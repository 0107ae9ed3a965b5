"""The exact planner: solve skeletons, best bound first, until no other can do better."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil, inf, isfinite

from ...constraints import Assignment, Problem
from ...encoders import Solution, Status, is_valid, loss
from ..result import Event, Result
from ..settings import Settings
from .ranking import Ranking
from .shortlist import drafts_within_limits, shortlist
from .skeletons import Skeleton, Walk


@dataclass(frozen=True)
class Candidate:
    """A skeleton with a plan: a valid one, or else placeholders that only show which choices are filled."""

    label: str
    problem: Problem
    picks: Assignment
    loss: int
    valid: bool = True


def plan_exact(skeletons: Iterable[Skeleton], settings: Settings) -> Result:
    return search(skeletons, settings)[0]


def search(skeletons: Iterable[Skeleton], settings: Settings) -> tuple[Result, list[Candidate]]:
    """The best plan, and every skeleton found solvable on the way, best first."""
    walk, found, trace = Walk(skeletons, settings), list[Candidate](), list[Event]()
    for skeleton in walk:
        problem = skeleton.problem()
        solution = solve_within(problem, settings, skeleton.bound)
        trace.append(Event("skeleton", f"{skeleton.label}: {solution.status}, loss {solution.loss}"))
        if solution.picks is not None and solution.loss is not None:
            found.append(Candidate(skeleton.label, problem, solution.picks, solution.loss))
            walk.best = min(walk.best, solution.loss)
        if solution.status in (Status.FEASIBLE, Status.NOT_FOUND):
            bound = max(skeleton.bound, -inf if solution.bound is None else solution.bound)
            walk.leave_open(bound, settings.limit.reached or "work limit")
        if len(found) == settings.compare:
            walk.leave_open(skeleton.floor, "enough skeletons compared")
            break
    found.sort(key=lambda candidate: candidate.loss)
    return conclude(walk, found[0] if found else None, trace), found


def conclude(walk: Walk, best: Candidate | None, trace: list[Event]) -> Result:
    """A result that claims what the walk has shown, and no more."""
    proved = walk.unexplored >= walk.best
    stopped = "search complete" if proved else walk.stopped
    if best is None:
        return Result(Status.INFEASIBLE if proved else Status.NOT_FOUND, stopped=stopped, trace=tuple(trace))
    bound = min(walk.unexplored, walk.best)
    status = Status.OPTIMAL if proved else Status.FEASIBLE
    return Result(
        status,
        best.picks,
        best.problem,
        best.loss,
        ceil(bound) if isfinite(bound) else None,
        stopped,
        trace=tuple(trace),
    )


def solve_within(problem: Problem, settings: Settings, bound: float = -inf) -> Solution:
    """Try a greedy draft, then the solver on a shortlist, then on everything; stop once `bound` is met."""
    ranking = Ranking(problem)
    draft = ranking.draft()
    best = _if_valid(problem, draft)
    if best.loss is None or best.loss > bound:
        drafts = drafts_within_limits(ranking, draft)
        narrow = settings.solve(problem, restricted=shortlist(problem, drafts), hint=drafts[-1][1], quickly=True)
        best = _better(_better(best, _if_valid(problem, drafts[-1][1])), _tie_broken(ranking, narrow))
    if best.loss is not None and best.loss <= bound:
        return Solution(Status.OPTIMAL, best.picks, best.loss, best.loss)
    if best.loss is not None and settings.compare:
        return Solution(Status.FEASIBLE, best.picks, best.loss)
    whole = settings.solve(problem, hint=best.picks)
    if whole.status in (Status.OPTIMAL, Status.INFEASIBLE):
        return _tie_broken(ranking, whole)
    best = _better(best, _tie_broken(ranking, whole))
    return Solution(Status.NOT_FOUND if best.picks is None else Status.FEASIBLE, best.picks, best.loss, whole.bound)


def _if_valid(problem: Problem, picks: Assignment) -> Solution:
    if not is_valid(problem, picks):
        return Solution(Status.NOT_FOUND)
    return Solution(Status.FEASIBLE, picks, loss(problem.objective, picks))


def _better(first: Solution, second: Solution) -> Solution:
    return min(first, second, key=lambda solution: inf if solution.loss is None else solution.loss)


def _tie_broken(ranking: Ranking, solution: Solution) -> Solution:
    """Draft again the choices that add nothing to the loss, about which the solver did not care."""
    problem = ranking.problem
    if solution.picks is None or problem.objective.tie_break is None:
        return solution
    counted = {term.name for term in problem.objective.terms if term.value(solution.picks[term.name])}
    kept = {name: pick for name, pick in solution.picks.items() if name in counted or name not in problem.choice}
    redrafted = _if_valid(problem, ranking.draft(kept))
    return replace(solution, picks=redrafted.picks) if redrafted.loss == solution.loss else solution
