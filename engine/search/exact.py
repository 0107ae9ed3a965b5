"""The exact planner: solve skeletons, best bound first, until no other can do better."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from math import ceil, inf, isfinite
from operator import attrgetter

from ...constraints import Assignment, Problem, Tour
from ...encoders import OutOfTime, Solution, Status, is_valid, loss, pools
from ...encoders.narrowing import narrowed, refuted
from ..result import Event, Result
from ..settings import Report, Settings
from .ranking import Ranking
from .shortlist import drafts_within_limits, shortlist
from .skeletons import Skeleton, Walk

LONG_TABLE, MANY_OPTIONS = 100, 20_000
FEW_ARCS = 1000  # Up to here the solver can prove tours the best; beyond, local search gets all of the effort.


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
    priorities_open = False
    for skeleton in walk:
        problem = skeleton.problem()
        solution = solve_within(problem, settings, skeleton.bound, settings.on_solution)
        trace.append(Event("skeleton", f"{skeleton.label}: {solution.status}, loss {solution.loss}"))
        if solution.picks is not None and solution.loss is not None:
            found.append(Candidate(skeleton.label, problem, solution.picks, solution.loss))
            walk.best = min(walk.best, solution.loss)
        if solution.status in (Status.FEASIBLE, Status.NOT_FOUND):
            priorities_open |= problem.objective.then is not None
            bound = max(skeleton.bound, -inf if solution.bound is None else solution.bound)
            walk.leave_open(bound, settings.limit.why_stopped)
        if len(found) == settings.compare:
            walk.leave_open(skeleton.floor, "enough skeletons compared")
            break
    found.sort(key=lambda candidate: candidate.loss)
    result = conclude(walk, found[0] if found else None, trace)
    if priorities_open and result.status == Status.OPTIMAL:  # The bounds speak of the first priority alone.
        result = replace(result, status=Status.FEASIBLE, stopped=settings.limit.why_stopped)
    return result, found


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


def solve_within(problem: Problem, settings: Settings, bound: float = -inf, report: Report | None = None) -> Solution:
    """Start with the quick ways that suit the problem, then give the solver everything; stop once `bound` is met."""
    best = Solution(Status.NOT_FOUND)
    if tours := tours_in(problem):
        is_small, ideal = sum(len(tour.visits) ** 2 for tour in tours) <= FEW_ARCS, _ideal_loss(problem, tours)
        limit = settings.limit.brief() if is_small else settings.limit.part(0.25 if ideal is None else 1)
        best = _by_local_search(problem, replace(settings, limit=limit), report)
        bound = bound if ideal is None else max(bound, ideal)
        if best.loss is not None and best.loss > bound and ideal is not None and not is_small:
            return replace(best, bound=ideal)
    elif settings.compare or bound > -inf or _has_long_tables(problem):
        best = _by_shortlist(problem, settings, bound, report)
    if best.status == Status.INFEASIBLE and best.core is not None:
        return best
    if best.loss is not None and best.loss <= bound and not problem.objective.then:
        return Solution(Status.OPTIMAL, best.picks, best.loss, best.loss)
    if best.loss is not None and settings.compare:
        return Solution(Status.FEASIBLE, best.picks, best.loss)
    whole = _tie_broken(problem, settings.solve(problem, hint=best.picks, on_solution=report), settings)
    if whole.status in (Status.OPTIMAL, Status.INFEASIBLE):
        return whole
    best = _better(problem, best, whole)
    return Solution(Status.NOT_FOUND if best.picks is None else Status.FEASIBLE, best.picks, best.loss, whole.bound)


def tours_in(problem: Problem) -> list[Tour]:
    return [one for rule in problem.rules for one in rule.constraints if isinstance(one, Tour) and one.visits]


def _ideal_loss(problem: Problem, tours: list[Tour]) -> int | None:
    """The loss if each stop had its best pick. None unless that is all that the objective is about."""
    objective, stops = problem.objective, {visit.choice for tour in tours for visit in tour.visits}
    if objective.then or objective.preferences or not stops.issuperset(term.name for term in objective.terms):
        return None
    by_name = groupby(sorted(objective.terms, key=attrgetter("name")), attrgetter("name"))
    own = ((problem.domains[name], list(terms)) for name, terms in by_name)
    return sum(min((sum(term.value(pick) for term in terms) for pick in picks), default=0) for picks, terms in own)


def _has_long_tables(problem: Problem) -> bool:
    """Whether a shortlist would leave out enough to pay for drafting one."""
    users = Counter(id(choice.table) for choice in problem.choices)
    long = {
        one.name: len(one.table.rows)
        for one in problem.choices
        if users[id(one.table)] > 1 and len(one.table.rows) > LONG_TABLE
    }
    pooled = {name for pool in pools(problem) for name in pool.names[1:]} if sum(long.values()) > MANY_OPTIONS else long
    return sum(rows for name, rows in long.items() if name not in pooled) > MANY_OPTIONS


def _by_shortlist(problem: Problem, settings: Settings, bound: float, report: Report | None) -> Solution:
    """A greedy draft and, unless that meets the bound, the solver on a few options for each choice."""
    best = Solution(Status.NOT_FOUND)
    with suppress(OutOfTime):
        domains = narrowed(problem.rules, problem.domains, settings.limit) if bound == -inf else None
        if domains and (core := refuted(problem.rules, domains, settings.limit)) is not None:
            return Solution(Status.INFEASIBLE, core=core)
        ranking = Ranking(problem, limit=settings.limit)
        best = _if_valid(problem, draft := ranking.draft(), report)
        if best.loss is None or best.loss > bound:
            drafts = drafts_within_limits(ranking, draft)
            best = _better(problem, best, _if_valid(problem, drafts[-1][1], report))
            how = {"restricted": shortlist(problem, drafts), "hint": drafts[-1][1], "quickly": True}
            narrow = settings.solve(
                problem, **how, on_solution=report and (lambda one: report(replace(one, bound=None)))
            )
            best = _better(problem, best, _tie_broken(problem, narrow, settings, ranking))
    return best


def _by_local_search(problem: Problem, settings: Settings, report: Report | None) -> Solution:
    """What the search does not decide, the solver completes; what it does not know of may leave its tours invalid."""
    from .local import found_locally

    stops = found_locally(
        problem, settings.limit, settings.seed, report and (lambda picks: _if_valid(problem, picks, report))
    )
    if len(stops) + len(problem.derived) == len(problem.domains):
        return _if_valid(problem, stops)
    return _if_valid(problem, settings.solve(problem, fixed=stops, quickly=True).picks or {}, report)


def _if_valid(problem: Problem, picks: Assignment, report: Report | None = None) -> Solution:
    if not is_valid(problem, picks := problem.completed(picks)):
        return Solution(Status.NOT_FOUND)
    solution = Solution(Status.FEASIBLE, picks, loss(problem.objective, picks))
    if report:
        report(solution)
    return solution


def _better(problem: Problem, first: Solution, second: Solution) -> Solution:
    def losses(one: Solution) -> tuple[float, ...]:
        later = problem.objective.priorities[1:]
        return (
            (inf,) if one.picks is None or one.loss is None else (one.loss, *(loss(goal, one.picks) for goal in later))
        )

    return min(first, second, key=losses)


def _tie_broken(problem: Problem, solution: Solution, settings: Settings, ranking: Ranking | None = None) -> Solution:
    """Draft again the choices that add nothing to the loss, about which the solver did not care."""
    if solution.picks is None or problem.objective.tie_break is None or problem.objective.then:
        return solution
    counted = {term.name for term in problem.objective.terms if term.value(solution.picks[term.name])}
    kept = {name: pick for name, pick in solution.picks.items() if name in counted or name not in problem.choice}
    with suppress(OutOfTime):
        redrafted = _if_valid(problem, (ranking or Ranking(problem, limit=settings.limit)).draft(kept))
        return replace(solution, picks=redrafted.picks) if redrafted.loss == solution.loss else solution
    return solution
