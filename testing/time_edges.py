"""The edges of the primitives of time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations

from ..constraints import (
    Capacity,
    Constraint,
    Either,
    Guard,
    Linear,
    NoOverlap,
    Problem,
    Term,
    Tour,
    Visit,
    negated,
    total,
)
from ..constraints.time import amount
from .edge import Allows, Edge, ends_first, interleaved


def _happening(visits: Sequence[Visit]) -> tuple[tuple[str, Allows], ...]:
    return tuple((visit.choice, visit.happens) for visit in visits if visit.choice is not None)


def _gap(earlier: Visit, later: Visit) -> tuple[tuple[Term, ...], int]:
    """From one's end to the other's start: a sum, less a constant."""
    end, length = earlier.end
    return (Term(later.start), *negated(end)), length


def _under_way(visit: Visit, at: Visit) -> tuple[Linear, Linear]:
    terms, length = _gap(visit, at)
    return Linear((Term(at.start), Term(visit.start, weight=-1)), at_least=0), Linear(terms, at_most=length - 1)


def of_overlap(rule: NoOverlap) -> Iterator[Edge]:
    for at, other in _pairs(len(rule.visits)):
        first, second = rule.visits[at], rule.visits[other]
        (terms, length), both = _gap(first, second), _happening((first, second))
        overlap = *_under_way(first, second), _under_way(second, second)[1]
        rest = [replace(rule, visits=(*rule.visits[:out], *rule.visits[out + 1 :])) for out in (at, other)]
        yield Edge(f"{second.start} just before {first.start} ends", True, both, overlap, negated(terms), tuple(rest))
        yield Edge(f"{second.start} as {first.start} ends", False, both, (Linear(terms, at_least=length),), terms)


def _pairs(count: int) -> Iterator[tuple[int, int]]:
    """All ordered pairs, beginning with ones that reach every position."""
    order = ends_first(range(count))
    return ((order[at], order[(at + step) % count]) for step in range(1, count) for at in range(count))


def of_capacity(rule: Capacity, problem: Problem) -> Iterator[Edge]:
    """For each set of visits that could be under way as one of them starts, the smallest sets first."""
    limit = problem.ranges[rule.at_most] if isinstance(rule.at_most, str) else range(rule.at_most, rule.at_most + 1)
    room = (Term(rule.at_most, weight=-1),) if isinstance(rule.at_most, str) else ()
    if limit[0] < 0:
        yield Edge("a capacity below zero", True, (), (Linear(room, at_least=1),))

    def most(visit: Visit) -> int:
        return (
            max((amount(visit.demand, row) for row in problem.choice[visit.choice].table.rows), default=0)
            if visit.choice
            else amount(visit.demand, None)
        )

    def of_set(visits: Sequence[Visit], last: Visit) -> Iterator[Edge]:
        load = *(Term(one.choice or "", one.demand) for one in visits if isinstance(one.demand, str)), *room
        spare = (0 if room else limit[0]) - sum(one.demand for one in visits if isinstance(one.demand, int))
        together = tuple(part for visit in visits for part in _under_way(visit, last))
        names, (terms, length) = ", ".join(visit.start for visit in visits), _gap(visits[0], last)
        too_much = Linear(load, at_least=spare + 1)
        rest = (replace(rule, visits=tuple(one for one in rule.visits if one is not last)),)
        yield Edge(
            f"{names} just over capacity", True, _happening(visits), (*together, too_much), load + negated(terms), rest
        )
        if len(visits) > 1 and last is not visits[0]:
            touching = *together[2:], too_much, Linear(terms, at_least=length)
            yield Edge(f"{names}, the last as the first ends", False, _happening(visits), touching, terms)
            fewer = tuple(part for visit in visits[1:] for part in _under_way(visit, last))
            yield Edge(f"{names} but the first, together", False, _happening(visits[1:]), fewer)

    order = ends_first(rule.visits)
    for size in range(1, len(order) + 1):
        if sum(sorted(map(most, order))[-size:]) < limit[0]:
            continue
        around = (tuple(order[(at + step) % len(order)] for step in range(size)) for at in range(len(order)))
        for turn in range(size):
            for visits in chain(around if not turn else (), combinations(order, size)):
                if (load := sum(map(most, visits))) > limit[0]:
                    yield from of_set(visits, visits[-1 - turn])
                elif load == limit[0] and not turn:
                    together = tuple(part for visit in visits for part in _under_way(visit, visits[-1]))
                    yield Edge(
                        f"{', '.join(one.start for one in visits)} at capacity", False, _happening(visits), together
                    )


def of_tour(rule: Tour) -> Iterator[Edge]:
    visits = rule.visits

    def precedes(at: int, other: int) -> Linear:
        return Linear((Term(visits[other].start), Term(visits[at].start, weight=-1)), at_least=int(other < at))

    def outside(first: int | None, second: int | None) -> Iterator[Constraint]:
        """No visit comes between the two; None is an end of the tour."""
        for at in set(range(len(visits))) - {first, second}:
            ways = [(precedes(at, first),)] if first is not None else []
            apart = Either((*ways, *([(precedes(second, at),)] if second is not None else [])))
            yield apart if visits[at].choice is None else Guard(visits[at].choice or "", visits[at].where, (apart,))

    def step(first: int | None, second: int | None, terms: tuple[Term, ...], least: int) -> Iterator[Edge]:
        ends = [visits[at] for at in (first, second) if at is not None]
        order = (*outside(first, second), *([] if first is None or second is None else [precedes(first, second)]))
        since, until = ("the tour's end" if at is None else visits[at].start for at in (first, second))
        words = f"between {since} and {until}"
        rest = [replace(rule, visits=tuple(one for one in visits if one is not end)) for end in ends[-1:]]
        yield Edge(
            f"just too little time {words}",
            True,
            _happening(ends),
            (*order, Linear(terms, at_most=least - 1)),
            negated(terms),
            tuple(rest),
        )
        yield Edge(f"just enough time {words}", False, _happening(ends), order, terms)

    def at_ends() -> Iterator[Edge]:
        for at in ends_first(range(len(visits))):
            if rule.closes is not None:
                (end, length), named = visits[at].end, isinstance(rule.closes, str)
                closes = total([str(rule.closes)] * named) + negated(end)
                yield from step(
                    at, None, closes, length + rule.to_destination(visits[at]) - (0 if named else int(rule.closes))
                )
            if rule.opens is not None:
                yield from step(None, at, (Term(visits[at].start),), rule.opens + rule.from_origin(visits[at]))

    def between() -> Iterator[Edge]:
        for at, other in _pairs(len(visits)):
            terms, length = _gap(visits[at], visits[other])
            yield from step(at, other, terms, length + rule.distances[visits[at].place][visits[other].place])

    return interleaved([at_ends(), between()])
