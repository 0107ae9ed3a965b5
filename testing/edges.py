"""The edges of a constraint: each way to break it at each position, and each way only just to keep it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from ..constraints import (
    AllDifferent,
    Capacity,
    Constraint,
    Cover,
    During,
    Either,
    Filled,
    Filter,
    Guard,
    Linear,
    NoOverlap,
    PerGroup,
    Problem,
    Relation,
    RunLength,
    Term,
    Tour,
    Window,
    negated,
)
from ..constraints.primitives import as_sums
from .edge import Allows, Edge, ends_first, interleaved
from .time_edges import of_capacity, of_overlap, of_tour

FEW_VALUES = 6  # Up to so many values of a column are each tried; of more, those nearest the limit.


def edges_of_all(constraints: Sequence[Constraint], problem: Problem) -> Iterator[Edge]:
    """Of constraints that must all hold, in turn, so that any start of the list reaches as many as it can."""

    def own(at: int) -> Iterator[Edge]:
        others = (*constraints[:at], *constraints[at + 1 :])
        return (edge._replace(rest=edge.rest + others) for edge in edges(constraints[at], problem))

    return interleaved([own(at) for at in ends_first(range(len(constraints)))])


def edges(rule: Constraint, problem: Problem) -> Iterator[Edge]:
    """Every assignment that breaks the constraint meets one of the edges that break it."""
    match rule:
        case Linear():
            return _of_sum(rule)
        case Window():
            return edges_of_all(rule.sums(), problem)
        case PerGroup():
            groups = {cell for name in rule.choices for cell in _cells(problem, name, rule.column)}
            return edges_of_all(rule.sums(sorted(groups)), problem)
        case Filled() | Filter():
            return interleaved([_of_one(rule, name, problem) for name in ends_first(rule.choices)])
        case AllDifferent():
            return _of_different(rule, problem)
        case Cover():
            return interleaved([_of_value(rule, value) for value in ends_first(rule.values)])
        case Relation():
            return _of_relation(rule, problem)
        case RunLength():
            return interleaved([_of_run(rule, first, problem) for first in ends_first(range(len(rule.choices)))])
        case Guard():
            return _of_guard(rule, problem)
        case Either():
            return _of_either(rule, problem)
        case During():
            return edges(as_sums(rule), problem)
        case NoOverlap():
            return of_overlap(rule)
        case Capacity():
            return of_capacity(rule, problem)
        case Tour():
            return of_tour(rule)


def _cells(problem: Problem, name: str, column: str) -> list[Any]:
    return list(dict.fromkeys(row[column] for row in problem.choice[name].table.rows))


def _with(column: str, wanted: Callable[[Any], bool]) -> Allows:
    return lambda row: row is not None and wanted(row[column])


def _equal(column: str, value: Any) -> Allows:
    return _with(column, lambda cell: cell == value)


def _other_than(allows: Allows) -> Allows:
    return lambda row: not allows(row)


def _of_sum(rule: Linear) -> Iterator[Edge]:
    """Each limit from both sides: by any terms, and then with each term taking a part that decides it."""
    where = f"{rule.terms[0].name} to {rule.terms[-1].name}" if rule.terms else "nothing"
    test = rule.terms[0].where if rule.terms else None
    where += f" where {test.column} {test.op} {test.value!r}" if test else ""
    sides = []
    if rule.at_most is not None:
        sides += [(f"just over {rule.at_most}", True, Linear(rule.terms, at_least=rule.at_most + 1), rule.terms)]
        sides += [(f"up to {rule.at_most}", False, rule, negated(rule.terms))]
    if rule.at_least is not None:
        sides += [
            (f"just under {rule.at_least}", True, Linear(rule.terms, at_most=rule.at_least - 1), negated(rule.terms))
        ]
        sides += [(f"down to {rule.at_least}", False, rule, rule.terms)]
    plain = [
        Edge(f"the sum of {where} {words}", breaks, (), (one,), nearness) for words, breaks, one, nearness in sides
    ]

    def counting(term: Term) -> Iterator[Edge]:
        takes_part = Either(((Linear((term,), at_least=1),), (Linear((term,), at_most=-1),)))
        return (
            edge._replace(label=f"{edge.label}, with {term.name}", constraints=(*edge.constraints, takes_part))
            for edge in plain
        )

    terms = ends_first(rule.terms) if len(rule.terms) > 1 else []
    yield from (edge for term in terms[:2] for edge in counting(term))
    yield from plain
    yield from (edge for term in terms[2:] for edge in counting(term))


def _of_one(rule: Filled | Filter, name: str, problem: Problem) -> Iterator[Edge]:
    rest = (replace(rule, choices=tuple(other for other in rule.choices if other != name)),)
    if isinstance(rule, Filled):
        yield Edge(f"{name} empty", True, ((name, lambda row: row is None),), rest=rest)
        return
    test = rule.test
    cells = _cells(problem, name, test.column)
    if type(test.value) is int and test.op not in ("has", "lacks"):
        cells.sort(key=lambda cell, limit=test.value: -1 if cell is None else abs(cell - limit))

    def side(breaks: bool) -> Iterator[Edge]:
        own = [cell for cell in cells if test.passes({test.column: cell}) != breaks]
        for cell in own[:FEW_VALUES]:
            yield Edge(f"{name} with {test.column} {cell!r}", breaks, ((name, _equal(test.column, cell)),), rest=rest)
        if others := set(own[FEW_VALUES:]):
            yield Edge(
                f"{name} with another {test.column}",
                breaks,
                ((name, _with(test.column, others.__contains__)),),
                rest=rest,
            )

    yield from interleaved([side(True), side(False)])


def _of_different(rule: AllDifferent, problem: Problem) -> Iterator[Edge]:
    """Far pairs and neighbours in turn."""
    order = ends_first(rule.choices)
    neighbours = iter(ends_first(list(zip(rule.choices, rule.choices[1:], strict=False))))
    seen = set[frozenset[str]]()
    for one, other in interleaved([combinations(order, 2), neighbours]):
        shared = not set(_cells(problem, one, rule.column)).isdisjoint(_cells(problem, other, rule.column))
        if shared and frozenset((one, other)) not in seen:
            seen.add(frozenset((one, other)))
            same = Filled((one, other)), Relation(one, rule.column, "==", other, rule.column)
            rest = replace(rule, choices=tuple(name for name in rule.choices if name != other))
            yield Edge(f"{one} and {other} with one {rule.column}", True, (), same, rest=(rest,))


def _of_value(rule: Cover, value: int | str) -> Iterator[Edge]:
    def lacks(row: Any) -> bool:
        return value not in rule.covered_by(row)

    rest = (replace(rule, values=tuple(other for other in rule.values if other != value)),)
    among = f"{rule.choices[0]} to {rule.choices[-1]}" if rule.choices else "nothing"
    yield Edge(f"no {value!r} in {among}", True, tuple((name, lacks) for name in rule.choices), rest=rest)
    for only in ends_first(rule.choices):
        yield Edge(f"{value!r} from {only} alone", False, tuple((name, lacks) for name in rule.choices if name != only))


def _of_relation(rule: Relation, problem: Problem) -> Iterator[Edge]:
    def near(left: Any, breaks: bool) -> Iterator[Edge]:
        cells = [one for one in _cells(problem, rule.right, rule.right_column) if rule.relates(left, one) != breaks]
        ordered = type(left) is int and all(type(cell) is int for cell in cells)
        nearest = [min(cells, key=lambda cell: abs(cell + rule.offset - left))] if cells and ordered else []
        for chosen in filter(None, (nearest, [cell for cell in cells if cell not in nearest])):
            picks = (
                (rule.left, _equal(rule.left_column, left)),
                (rule.right, _with(rule.right_column, chosen.__contains__)),
            )
            yield Edge(f"{rule.left} with {rule.left_column} {left!r} against {rule.right}", breaks, picks)

    lefts = _cells(problem, rule.left, rule.left_column)
    middle_first = ends_first(lefts)[::-1]  # A value in the middle has neighbours on both sides.
    return interleaved([near(left, breaks) for left in middle_first for breaks in (True, False)])


def _of_run(rule: RunLength, first: int, problem: Problem) -> Iterator[Edge]:
    name, rows = rule.choices[first], problem.choice[rule.choices[first]].table.rows
    for key, least in dict.fromkeys((row[rule.key], row[rule.minimum]) for row in rows):
        same = _equal(rule.key, key)
        begins = [(name, same), (name, _equal(rule.minimum, least))]
        begins += [(rule.choices[first - 1], _other_than(same))] if first else []
        for length in range(min(max(least, 1), len(rule.choices) - first), 0, -1):
            inside, after = rule.choices[first + 1 : first + length], rule.choices[first + length : first + length + 1]
            picks = *begins, *((one, same) for one in inside), *((one, _other_than(same)) for one in after)
            yield Edge(f"a run of {length} of {key!r} from {name}, which needs {least}", length < least, picks)


def _of_guard(rule: Guard, problem: Problem) -> Iterator[Edge]:
    def sides(edge: Edge) -> Iterator[Edge]:
        yield edge._replace(
            label=f"{edge.label}, under {rule.choice}", picks=((rule.choice, rule.triggered_by), *edge.picks)
        )
        if edge.breaks:
            idle = (rule.choice, _other_than(rule.triggered_by))
            yield edge._replace(label=f"{edge.label}, not under {rule.choice}", breaks=False, picks=(idle, *edge.picks))

    return (one for edge in edges_of_all(rule.then, problem) for one in sides(edge))


def _of_either(rule: Either, problem: Problem) -> Iterator[Edge]:
    """Every option broken, in each combination of their ways; and each option as the only one that holds."""
    every = [list(edges_of_all(option, problem)) for option in rule.options]
    broken = [[edge for edge in own if edge.breaks] for own in every]

    def together(parts: Sequence[Edge], breaks: bool, held: Sequence[Constraint] = ()) -> Edge:
        return Edge(
            " and ".join(edge.label for edge in parts) or "no option",
            breaks,
            tuple(one for edge in parts for one in edge.picks),
            (*(one for edge in parts for one in edge.constraints), *held),
            parts[0].nearness if parts else (),
        )

    def alone(at: int) -> Iterator[Edge]:
        for own in [edge for edge in every[at] if not edge.breaks] or [Edge(f"option {at + 1}", False)]:
            yield from (
                together((own, *others), False, rule.options[at]) for others in product(*broken[:at], *broken[at + 1 :])
            )

    def none(at: int) -> Iterator[Edge]:
        return (together(parts, True) for parts in product(*broken[at:], *broken[:at]))

    options = range(len(rule.options))
    return interleaved([*map(none, options or [0]), *map(alone, options)])
