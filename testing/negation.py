"""Every way in which a constraint can be broken, each as something that a solver can be asked for."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from ..constraints import AllDifferent, Constraint, Cover, Filled, Filter, Guard, Linear, Problem, Relation, RunLength

Allows = Callable[[Any], bool]


class Way(NamedTuple):
    """Tests that some choices' picks must pass (a pick may be None), and constraints that must hold."""

    picks: tuple[tuple[str, Allows], ...] = ()
    constraints: tuple[Constraint, ...] = ()

    def domains(self, problem: Problem) -> dict[str, list[Any]]:
        allowed: dict[str, list[Any]] = {}
        for name, allows in self.picks:
            allowed[name] = list(filter(allows, allowed.get(name, problem.domains[name])))
        return allowed


def _with(column: str, wanted: Callable[[Any], bool]) -> Allows:
    return lambda row: row is not None and wanted(row[column])


def _equal(column: str, value: Any) -> Allows:
    return _with(column, lambda cell: cell == value)


def _other_than(allows: Allows) -> Allows:
    return lambda row: not allows(row)


def ways_to_break(rule: Constraint, problem: Problem) -> Iterator[Way]:
    def values(name: str, *columns: str) -> list[Any]:
        return list(dict.fromkeys(tuple(row[column] for column in columns) for row in problem.choice[name].table.rows))

    match rule:
        case Filled():
            yield from (Way(((name, lambda row: row is None),)) for name in rule.choices)
        case Filter(test=test):
            yield from (Way(((name, lambda row: row is not None and not test.passes(row)),)) for name in rule.choices)
        case Linear():
            yield from [Way((), (Linear(rule.terms, at_least=rule.at_most + 1),))] if rule.at_most is not None else ()
            yield from [Way((), (Linear(rule.terms, at_most=rule.at_least - 1),))] if rule.at_least is not None else ()
        case AllDifferent(column=column):
            for pair in combinations(rule.choices, 2):
                if not set(values(pair[0], column)).isdisjoint(values(pair[1], column)):
                    yield Way((), (Filled(pair), Relation(pair[0], column, "==", pair[1], column)))
        case Cover(covered_by=covered_by):
            for value in rule.values:
                yield Way(tuple((name, lambda row, value=value: value not in covered_by(row)) for name in rule.choices))
        case Relation(relates=relates):
            for (left,) in values(rule.left, rule.left_column):
                clashing = _with(rule.right_column, lambda right, left=left: not relates(left, right))
                yield Way(((rule.left, _equal(rule.left_column, left)), (rule.right, clashing)))
        case RunLength():
            for first, name in enumerate(rule.choices):
                for key, least in values(name, rule.key, rule.minimum):
                    elsewhere = _other_than(_equal(rule.key, key))
                    begins = [(name, _equal(rule.key, key)), (name, _equal(rule.minimum, least))]
                    begins += [(rule.choices[first - 1], elsewhere)] if first else []
                    if first + least > len(rule.choices):
                        yield Way(tuple(begins))
                    else:
                        yield from (
                            Way((*begins, (later, elsewhere)))
                            for later in rule.choices[first + 1 : first + max(least, 0)]
                        )
        case Guard():
            for part in rule.then:
                yield from (
                    way._replace(picks=((rule.choice, rule.triggered_by), *way.picks))
                    for way in ways_to_break(part, problem)
                )
