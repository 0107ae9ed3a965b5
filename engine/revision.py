"""The valid plan that differs least from an earlier one."""

from collections.abc import Callable, Iterable

from ..constraints import Assignment, Problem
from ..encoders import Status
from .exact import Candidate, conclude
from .result import Event, Result
from .settings import Settings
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
        solution = settings.solve(problem, keep=keep)
        if solution.picks is not None:
            changes = sum(name not in keep or keep[name] != solution.picks[name] for name in problem.choice)
            trace.append(Event("skeleton", f"{skeleton.label}: {changes} changes"))
            if changes < walk.best:
                walk.best, best = changes, Candidate(skeleton.label, problem, solution.picks, changes)
        if solution.status in (Status.FEASIBLE, Status.NOT_FOUND):
            walk.leave_open(skeleton.bound, "work limit")
    return conclude(walk, best, trace)
