"""Why a problem has no solution, and the least that would give it one."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from ...constraints import Problem
from ...encoders import Status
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
    subject: Problem | Solvable,
    rules: Sequence[str],
    settings: Settings | None = None,
    conflict_without: Callable[[frozenset[str]], list[str] | None] | None = None,
) -> Iterator[tuple[str, ...]]:
    """Each set of `rules` whose removal gives a solution and that holds no smaller such set, smallest first.

    Such a set takes a rule from every conflict, so sets grow only by the members of a conflict that they miss.
    `conflict_without` may know a quicker way to one than taking out each rule in turn.
    """
    solvable, found, conflicts = as_question(subject, settings), list[frozenset[str]](), list[list[str]]()

    def by_deletion(dropped: frozenset[str]) -> list[str]:
        return minimal_conflict(lambda more: solvable(dropped | more), [rule for rule in rules if rule not in dropped])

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
            conflicts.append(conflict := (conflict_without or by_deletion)(dropped) or [])
        waiting += [larger for rule in conflict if (larger := dropped | {rule}) not in waiting]
    if not found:  # The smallest are large; one that cannot shrink is found by putting rules back one by one.
        needed = frozenset(rules)
        for rule in rules:
            needed -= {rule} if solvable(needed - {rule}) else set()
        yield tuple(rule for rule in rules if rule in needed)
