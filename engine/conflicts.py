"""Why a problem has no solution, and the least that would give it one."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from ..constraints import Linear, Objective, Problem
from ..encoders import Status
from .planners import run_planner
from .settings import Settings

MOST_SUBSETS = 200

Solvable = Callable[[frozenset[str]], bool | None]
"""Whether there is a solution without the named rules; None if the search could not tell."""


def _as_question(subject: Problem | Solvable, settings: Settings | None) -> Solvable:
    if not isinstance(subject, Problem):
        return subject

    def solvable(dropped: frozenset[str]) -> bool | None:
        solution = (settings or Settings()).solve(subject.without_rules(*dropped), optimise=False)
        return None if solution.status == Status.NOT_FOUND else solution.picks is not None

    return solvable


def minimal_conflict(subject: Problem | Solvable, rules: Sequence[str], settings: Settings | None = None) -> list[str]:
    """Of `rules`, some that cannot hold together, though they can without any one of them.

    The problem must be infeasible. Its other rules are always kept; an empty answer means that they are the cause.
    Where there are several conflicts, one among the later `rules` is preferred.
    """
    solvable, dropped = _as_question(subject, settings), frozenset[str]()
    for rule in rules:
        if solvable(dropped | {rule}) is False:
            dropped |= {rule}
    return [rule for rule in rules if rule not in dropped]


def smallest_relaxations(
    subject: Problem | Solvable, rules: Sequence[str], settings: Settings | None = None
) -> Iterator[tuple[str, ...]]:
    """Each set of `rules` whose removal gives a solution and that holds no smaller such set, smallest first."""
    solvable, found = _as_question(subject, settings), list[Collection[str]]()
    if not solvable(frozenset(rules)):
        return
    subsets = (dropped for size in range(1, len(rules) + 1) for dropped in combinations(rules, size))
    for dropped in islice(subsets, MOST_SUBSETS):
        if not any(set(smaller) <= set(dropped) for smaller in found) and solvable(frozenset(dropped)):
            found.append(dropped)
            yield dropped
    if not found:  # The smallest are large; one that cannot shrink is found by putting rules back one by one.
        needed = frozenset(rules)
        for rule in rules:
            needed -= {rule} if solvable(needed - {rule}) else set()
        yield tuple(rule for rule in rules if rule in needed)


def least_total(problem: Problem, rule: str, settings: Settings | None = None) -> int | None:
    """The lowest limit on a rule's sum that would give a solution; None if no limit would, or none was proved."""
    [limit] = (
        one for each in problem.rules if each.name == rule for one in each.constraints if isinstance(one, Linear)
    )
    result = run_planner(replace(problem.without_rules(rule), objective=Objective(limit.terms)), settings=settings)
    return result.loss if result.status == Status.OPTIMAL else None
