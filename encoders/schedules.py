"""Encode the primitives of time as intervals and circuits."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from ..constraints import Capacity, NoOverlap, Tour, Visit
from ..constraints.time import amount
from .formula import Arc, Formula, Interval, Literals, Resource, Sum, combined
from .limit import Limit
from .variables import Variables


def require_room(rule: NoOverlap | Capacity, when: Literals, formula: Formula, variables: Variables) -> None:
    intervals = [one for visit in rule.visits for one in _intervals(visit, when, formula, variables)]
    if isinstance(rule, NoOverlap):
        formula.resources.append(Resource(intervals, None))
        return
    if isinstance(rule.at_most, int):
        capacity = formula.variable(rule.at_most, rule.at_most)
    else:  # A variable of its own, which stays above zero even where the constraint need not hold.
        limit = variables.integer(rule.at_most)
        capacity = formula.variable(0, max(formula.ranges[limit][1], 0))
        formula.sums.append(Sum(when, {capacity: 1, limit: -1}, 0, 0))
    formula.resources.append(Resource([one for one in intervals if one.demand], capacity))


def _intervals(visit: Visit, when: Literals, formula: Formula, variables: Variables) -> Iterator[Interval]:
    """One for each length and demand that the visit could have."""
    ways: dict[tuple[int, int], list[int]] = defaultdict(list)
    if visit.choice is None:
        ways[visit.size(None), amount(visit.demand, None)] = []
    else:
        picks = variables.options(visit.choice).picks
        for at in variables.passing(visit.choice, visit.where):
            ways[visit.size(picks[at]), amount(visit.demand, picks[at])].append(at)
    for (length, demand), offsets in ways.items():
        if length:
            taken = () if visit.choice is None else variables.when_taking(visit.choice, offsets)
            yield Interval(formula.all_of(when + taken), variables.integer(visit.start), int(length), int(demand))


def require_tour(rule: Tour, when: Literals, formula: Formula, variables: Variables, limit: Limit) -> None:
    """Node 0 stands for both ends, and has a loop of its own if no visit happens."""
    visits = [one for one in rule.visits if one.choice is None or variables.passing(one.choice, one.where)]
    starts = [variables.integer(visit.start) for visit in visits]
    ends = [(variables.weights(terms), length) for terms, length in (visit.end for visit in visits)]
    arcs = [Arc(0, 0, unused := formula.variable())]

    def arc(tail: int, head: int) -> Literals:
        arcs.append(Arc(tail, head, formula.variable()))
        return (arcs[-1].literal,)

    for at, visit in enumerate(visits):
        chosen = (
            ()
            if visit.choice is None
            else variables.when_taking(visit.choice, variables.passing(visit.choice, visit.where))
        )
        happens = formula.all_of(when + chosen)
        arcs += [Arc(at + 1, at + 1, ~literal) for literal in happens]
        formula.require_any(happens, [~unused])
        first, last, (end, length) = arc(0, at + 1), arc(at + 1, 0), ends[at]
        if rule.opens is not None:
            formula.sums.append(Sum(first, {starts[at]: 1}, rule.opens + rule.from_origin(visit), None))
        if rule.closes is not None:
            closes, fixed = (
                ({variables.integer(rule.closes): 1}, 0) if isinstance(rule.closes, str) else ({}, rule.closes)
            )
            latest = fixed - length - rule.to_destination(visit)
            formula.sums.append(Sum(last, combined((1, end), (-1, closes)), None, latest))
    for one, other in permutations(range(len(visits)), 2):
        limit.check()
        end, length = ends[one]
        gap = length + rule.distances[visits[one].place][visits[other].place]
        if formula.ranges[starts[one]][0] + gap <= formula.ranges[starts[other]][1]:
            follows, start = arc(one + 1, other + 1), {starts[other]: 1}
            formula.sums.append(Sum(follows, combined((1, start), (-1, end)), gap, None))
            if not gap and other < one:  # Visits that start together are in the order listed.
                formula.sums.append(Sum(follows, combined((1, start), (-1, {starts[one]: 1})), 1, None))
    formula.circuits.append(arcs)
