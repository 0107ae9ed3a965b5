"""Hold the agents' plan to within the objective's tolerance of the solver's own."""

from collections.abc import Iterator
from typing import Any

from ...constraints import Assignment, Objective, Problem
from ...encoders import is_valid, loss
from ..search.exact import Candidate
from .menus import runs_in


def is_near(problem: Problem, picks: Assignment, best: Candidate) -> bool:
    """Whether `picks` lose no more than the tolerance against `best`, on each priority and each tie-break."""
    pairs = zip(_criteria(problem.objective), _criteria(best.problem.objective), strict=True)
    return all(loss(ours, picks) <= loss(theirs, best.picks) + theirs.tolerance for ours, theirs in pairs)


def _criteria(objective: Objective) -> list[Objective]:
    return [objective, *(one for other in (objective.then, objective.tie_break) if other for one in _criteria(other))]


def within_tolerance(problem: Problem, proposed: Assignment, own: Assignment, best: Candidate) -> Assignment:
    """`proposed` if it is near `best`; else the solver's `own` plan, with the changes that it can afford."""
    if is_near(problem, proposed, best):
        return proposed
    picks = dict(own)
    for change in sorted(_changes(problem, own, proposed), key=lambda one: loss(problem.objective, {**own, **one})):
        if is_near(problem, trial := problem.completed(picks | change), best) and is_valid(problem, trial):
            picks = trial
    return picks


def _changes(problem: Problem, before: Assignment, after: Assignment) -> Iterator[dict[str, Any]]:
    """The differences, in groups that stand or fall together: a run, or choices that took one another's rows."""
    groups: list[tuple[set[str], set[int]]] = []
    for run in runs_in(problem, after):
        if any(before[name] != after[name] for name in run):
            names = set(run)
            rows = {id(row) for name in run for row in (before[name], after[name]) if row is not None}
            for linked in [group for group in groups if not rows.isdisjoint(group[1])]:
                groups.remove(linked)
                names, rows = names | linked[0], rows | linked[1]
            groups.append((names, rows))
    return ({name: after[name] for name in names} for names, _ in groups)
