"""The valid plan that differs least from an earlier one."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from ...constraints import Assignment, Objective, Problem, RunLength
from ...encoders import OutOfTime, Solution, Status, check
from ..result import Event, Result
from ..settings import Settings
from .exact import Candidate, conclude
from .ranking import Ranking
from .shortlist import drafts_within_limits, shortlist
from .skeletons import Skeleton, Walk


def closest(skeletons: Iterable[Skeleton], earlier: Callable[[Problem], Assignment], settings: Settings) -> Result:
    """Minimise the number of choices that change, and then the objective.

    `earlier` gives the old picks as rows of a skeleton's problem, leaving out those that it lacks. The skeletons'
    bounds, and the result's loss and bound, count changes.
    """
    walk, best, trace = Walk(skeletons, settings), None, list[Event]()
    for skeleton in walk:
        problem = skeleton.problem()
        keep = earlier(problem)
        solution = nearest(problem, keep, settings, skeleton.bound)
        if solution.picks is not None:
            changes = _changes(problem, keep, solution.picks)
            trace.append(Event("skeleton", f"{skeleton.label}: {changes} changes"))
            if changes < walk.best:
                walk.best, best = changes, Candidate(skeleton.label, problem, solution.picks, changes)
        if solution.status in (Status.FEASIBLE, Status.NOT_FOUND):
            walk.leave_open(skeleton.bound, settings.limit.why_stopped)
    return conclude(walk, best, trace)


def nearest(
    problem: Problem, keep: Assignment, settings: Settings, bound: float = 0, valid: Assignment | None = None
) -> Solution:
    """The valid plan that changes least of `keep`; `optimal` says that none changes less. `valid` is any valid plan.

    A shortlist is tried first. Whole tables are searched only if its answer misses the bound, and then without the
    objective, whose preferences are most of a large formula.
    """
    with suppress(OutOfTime):
        return _nearest(problem, keep, settings, bound, valid)
    return Solution(Status.NOT_FOUND)


def _nearest(
    problem: Problem, keep: Assignment, settings: Settings, bound: float, valid: Assignment | None
) -> Solution:
    ranking, doomed = Ranking(problem, limit=settings.limit), _doomed(problem, keep)
    draft = ranking.draft({name: pick for name, pick in keep.items() if not any(name in one for one in doomed)})
    drafts = [(ranking, keep), (ranking, valid or {}), *drafts_within_limits(ranking, draft)]
    narrow = settings.solve(problem, keep=keep, hint=valid, restricted=shortlist(problem, drafts))
    changes = None if narrow.picks is None else _changes(problem, keep, narrow.picks)
    if changes is not None and changes <= max(bound, len(doomed) + len(problem.choice.keys() - keep.keys())):
        return replace(narrow, status=Status.OPTIMAL)
    whole = settings.solve(replace(problem, objective=Objective()), keep=keep, hint=narrow.picks, optimise=False)
    if whole.picks is None:
        return whole if changes is None else replace(narrow, status=Status.FEASIBLE)
    fewest = _changes(problem, keep, whole.picks)
    if changes is None or fewest < changes:
        options = shortlist(problem, [*drafts, (ranking, whole.picks)])
        narrow = settings.solve(problem, keep=keep, hint=whole.picks, restricted=options)
    is_as_near = narrow.picks is not None and _changes(problem, keep, narrow.picks) <= fewest
    return replace(narrow, status=whole.status) if is_as_near else whole


def _changes(problem: Problem, keep: Assignment, picks: Assignment) -> int:
    return sum(name not in keep or keep[name] != picks[name] for name in problem.choice)


def _doomed(problem: Problem, keep: Assignment) -> list[set[str]]:
    """Groups of kept choices, no two sharing one, in each of which at least one must change."""
    breaches = (one.breach for one in check(problem.rules, keep, problem.domains).violations)
    # A run that is too short can also be mended by the choices beside it.
    groups = [
        {*one.culprits, *(one.constraint.choices if isinstance(one.constraint, RunLength) else ())} for one in breaches
    ]
    apart, taken = [], set[str]()
    for group in sorted(groups, key=len):
        if group <= keep.keys() and taken.isdisjoint(group):
            apart.append(group)
            taken |= group
    return apart
