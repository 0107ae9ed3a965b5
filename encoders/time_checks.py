"""Check the primitives of time."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ..constraints import Assignment, Breach, Capacity, During, NoOverlap, Tour, Visit, names_in
from ..constraints.time import amount

Found = Sequence[Breach] | None
"""A constraint's breaches: empty if it is satisfied, None while it is undecided."""


class Timed(NamedTuple):
    start: int
    end: int
    demand: int
    visit: Visit


def timed(visits: Sequence[Visit], picks: Assignment) -> list[Timed]:
    """The visits that are known to happen, in the order of their starts."""
    found = []
    for visit in visits:
        row = picks.get(visit.choice or "")
        if visit.start in picks and visit.happens(row):
            start = picks[visit.start]
            found.append(Timed(start, start + visit.size(row), amount(visit.demand, row), visit))
    return sorted(found, key=attrgetter("start"))


def _settled(rule: During | NoOverlap | Capacity | Tour, picks: Assignment) -> Found:
    return () if all(map(picks.__contains__, names_in(rule))) else None


def _culprits(*visits: Timed) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for one in visits for name in one.visit.names))


def during(rule: During, picks: Assignment, _: object) -> Found:
    for one in timed([rule.visit], picks):
        windows = ([amount(end, picks.get(rule.visit.choice or "")) for end in window] for window in rule.windows)
        if (outside := min((max(opens - one.start, one.end - closes) for opens, closes in windows), default=1)) > 0:
            return [Breach(rule, _culprits(one), outside, one.start)]
    return _settled(rule, picks)


def no_overlap(rule: NoOverlap, picks: Assignment, _: object) -> Found:
    found, latest = [], None
    for one in (one for one in timed(rule.visits, picks) if one.end > one.start):
        if latest and one.start < latest.end:
            found.append(Breach(rule, _culprits(latest, one), min(latest.end, one.end) - one.start, one.start))
        latest = max(latest or one, one, key=attrgetter("end"))
    return found or _settled(rule, picks)


def capacity(rule: Capacity, picks: Assignment, _: object) -> Found:
    limit = picks.get(rule.at_most) if isinstance(rule.at_most, str) else rule.at_most
    if limit is None:
        return None
    visits, load, peak, when = timed(rule.visits, picks), 0, 0, None
    changes = sorted(change for one in visits for change in ((one.start, one.demand), (one.end, -one.demand)))
    for moment, together in groupby(changes, itemgetter(0)):
        load += sum(change for _, change in together)
        peak, when = (load, moment) if load > peak else (peak, when)
    if peak > limit:
        under_way = (one for one in visits if when is not None and one.start <= when < one.end)
        return [Breach(rule, _culprits(*under_way), peak - limit, when)]
    return _settled(rule, picks)


def tour(rule: Tour, picks: Assignment, _: object) -> Found:
    """Undecided until it is whole, since a visit in between may be quicker than the direct way."""
    if _settled(rule, picks) is None:
        return None
    if not (visits := timed(rule.visits, picks)):
        return ()
    first, last = visits[0], visits[-1]
    closes = picks[rule.closes] if isinstance(rule.closes, str) else rule.closes
    delays: list[tuple[tuple[Timed, ...], int]] = []
    delays += [] if rule.opens is None else [((first,), rule.opens + rule.from_origin(first.visit) - first.start)]
    for one, other in pairwise(visits):
        delays.append(((one, other), one.end + rule.distances[one.visit.place][other.visit.place] - other.start))
    delays += [] if closes is None else [((last,), last.end + rule.to_destination(last.visit) - closes)]
    return [Breach(rule, _culprits(*late), delay, late[-1].start) for late, delay in delays if delay > 0] or ()
