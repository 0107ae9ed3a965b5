"""Why a problem has no solution, and the least that would give it one."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...constraints import Linear, Objective, Problem
from ...encoders import Status
from ..planners import run_planner
from ..settings import Settings

MOST_SUBSETS = 200

Solvable = Callable[[frozenset[str]], bool | None]
"""Whether there is a solution without the named rules; None if the search could not tell."""


def as_question(subject: Problem | Solvable, settings: Settings | None) -> Solvable:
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
    solvable, dropped = as_question(subject, settings), frozenset[str]()
    for rule in rules:
        if solvable(dropped | {rule}) is False:
            dropped |= {rule}
    return [rule for rule in rules if rule not in dropped]


def smallest_relaxations(
    subject: Problem | Solvable, rules: Sequence[str], settings: Settings | None = None
) -> Iterator[tuple[str, ...]]:
    """Each set of `rules` whose removal gives a solution and that holds no smaller such set, smallest first.

    Such a set takes a rule from every conflict, so sets grow only by the members of a conflict that they miss.
    """
    solvable, found, conflicts = as_question(subject, settings), list[frozenset[str]](), list[list[str]]()
    if not solvable(frozenset(rules)):
        return
    waiting = deque([frozenset[str]()])
    for _ in range(MOST_SUBSETS):
        while waiting and any(smaller <= waiting[0] for smaller in found):
            waiting.popleft()
        if not waiting:
            break
        dropped = waiting.popleft()
        conflict = next(filter(dropped.isdisjoint, conflicts), None)
        if conflict is None and dropped and solvable(dropped):
            found.append(dropped)
            yield tuple(rule for rule in rules if rule in dropped)
            continue
        if conflict is None:
            conflicts.append(conflict := _conflict_without(dropped, solvable, rules))
        waiting += [larger for rule in conflict if (larger := dropped | {rule}) not in waiting]
    if not found:  # The smallest are large; one that cannot shrink is found by putting rules back one by one.
        needed = frozenset(rules)
        for rule in rules:
            needed -= {rule} if solvable(needed - {rule}) else set()
        yield tuple(rule for rule in rules if rule in needed)


def _conflict_without(dropped: frozenset[str], solvable: Solvable, rules: Sequence[str]) -> list[str]:
    return minimal_conflict(lambda more: solvable(dropped | more), [rule for rule in rules if rule not in dropped])


def least_total(problem: Problem, rule: str, settings: Settings | None = None) -> int | None:
    """The lowest limit on a rule's sum that would give a solution; None if no limit would, or none was proved."""
    [limit] = (
        one for each in problem.rules if each.name == rule for one in each.constraints if isinstance(one, Linear)
    )
    result = run_planner(replace(problem.without_rules(rule), objective=Objective(limit.terms)), settings=settings)
    return result.loss if result.status == Status.OPTIMAL else None
