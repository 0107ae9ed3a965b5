"""A formula's global constraints as clauses and sums, for a solver that has none of its own."""

from dataclasses import replace
from itertools import combinations

from .formula import Arc, Formula, Interval, Largest, Resource, Sum, combined
from .limit import Limit


def decomposed(formula: Formula, limit: Limit) -> Formula:
    """Its variables begin with those of `formula`."""
    lists = {name: list(getattr(formula, name)) for name in ("ranges", "clauses", "exactly_ones", "sums")}
    plain = replace(formula, **lists, maxima=[], resources=[], circuits=[])
    for largest in formula.maxima:
        _largest(plain, largest)
    for resource in formula.resources:
        (_no_overlap if resource.capacity is None else _capacity)(plain, resource, limit)
    for arcs in formula.circuits:
        _circuit(plain, arcs, limit)
    return plain


def _largest(formula: Formula, largest: Largest) -> None:
    reached = formula.variables(len(largest.of))
    formula.clauses.append(tuple(reached))
    for literal, (weights, constant) in zip(reached, largest.of, strict=True):
        above = combined((largest.sign, {largest.target: 1}), (-1, weights))
        formula.sums += Sum((), above, constant, None), Sum((literal,), above, None, constant)


def _at_least_after(formula: Formula, earlier: Interval, later: Interval, gap: int) -> int:
    """A literal which implies that `later` starts `gap` or more after `earlier` does."""
    literal = formula.variable()
    formula.sums.append(Sum((literal,), combined((1, {later.start: 1}), (-1, {earlier.start: 1})), gap, None))
    return literal


def _no_overlap(formula: Formula, resource: Resource, limit: Limit) -> None:
    for one, other in combinations(resource.intervals, 2):
        limit.check()
        orders = [_at_least_after(formula, one, other, one.length), _at_least_after(formula, other, one, other.length)]
        formula.require_any(one.when + other.when, orders)


def _capacity(formula: Formula, resource: Resource, limit: Limit) -> None:
    """The load is highest at some interval's start."""
    assert resource.capacity is not None
    for one in resource.intervals:
        limit.check()
        load = {resource.capacity: -1}
        for other in resource.intervals:
            load[counted := formula.variable()] = other.demand
            apart = [_at_least_after(formula, one, other, 1), _at_least_after(formula, other, one, other.length)]
            formula.require_any(other.when, [counted, *apart])
        formula.sums.append(Sum(one.when, load, None, 0))


def _circuit(formula: Formula, arcs: list[Arc], limit: Limit) -> None:
    """Each arc leads to a later position, but for those back to node 0, so no loop can avoid that node."""
    nodes = range(max(max(arc.tail, arc.head) for arc in arcs) + 1)
    positions, leaving, entering = (
        formula.variables(len(nodes), len(nodes) + 1),
        [[] for _ in nodes],
        [[] for _ in nodes],
    )
    for tail, head, literal in arcs:
        limit.check()
        leaving[tail].append(literal)
        entering[head].append(literal)
        if head not in (0, tail):
            formula.sums.append(Sum((literal,), {positions[head]: 1, positions[tail]: -1}, 1, None))
    formula.exactly_ones += map(tuple, leaving + entering)
