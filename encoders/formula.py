"""The small language that both solvers read: integer variables, clauses, guarded sums and three global constraints."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

Literals = tuple[int, ...]
"""A literal is a Boolean variable's number, or `~number` for its negation."""

Weights = dict[int, int]
"""A sum, as each variable's weight."""

OnValues = Callable[[list[int], int | None], None]
"""Takes each better solution's values, and the bound at that moment."""


class Sum(NamedTuple):
    """`low <= sum(weight * variable) <= high`, whenever all of `when` are true."""

    when: Literals
    weights: Weights
    low: int | None
    high: int | None


class Largest(NamedTuple):
    """`sign` times the variable `target` equals the largest of some sums, each with a constant."""

    target: int
    sign: int
    of: list[tuple[Weights, int]]


class Interval(NamedTuple):
    """From the variable `start`, for a length above zero, if the literal in `when` is true or there is none."""

    when: Literals
    start: int
    length: int
    demand: int


class Resource(NamedTuple):
    """The intervals' demands never exceed the variable `capacity`; without one, no two intervals overlap."""

    intervals: list[Interval]
    capacity: int | None


class Arc(NamedTuple):
    """In a circuit, the arcs whose literals are true make one loop through node 0 and all nodes without their own."""

    tail: int
    head: int
    literal: int


@dataclass
class Formula:
    ranges: list[tuple[int, int]] = field(default_factory=list)
    clauses: list[Literals] = field(default_factory=list)
    exactly_ones: list[Literals] = field(default_factory=list)
    at_most_ones: list[Literals] = field(default_factory=list)
    sums: list[Sum] = field(default_factory=list)
    maxima: list[Largest] = field(default_factory=list)
    resources: list[Resource] = field(default_factory=list)
    circuits: list[list[Arc]] = field(default_factory=list)
    objective: Weights = field(default_factory=dict)
    hints: dict[int, int] = field(default_factory=dict)
    assumptions: list[int] = field(default_factory=list)

    def variable(self, low: int = 0, high: int = 1) -> int:
        self.ranges.append((low, high))
        return len(self.ranges) - 1

    def variables(self, count: int, high: int = 1) -> range:
        self.ranges += [(0, high)] * count
        return range(len(self.ranges) - count, len(self.ranges))

    def require_any(self, when: Literals, literals: list[int]) -> None:
        self.clauses.append((*[~literal for literal in when], *literals))

    def all_of(self, literals: Literals) -> Literals:
        """The conjunction, as one literal or none."""
        if len(literals) < 2:
            return literals
        both = self.variable()
        self.require_any(literals, [both])
        self.clauses += [(~both, literal) for literal in literals]
        return (both,)

    def holds(self, values: list[int]) -> bool:
        """Of a formula without global constraints."""

        def count(literals: Literals) -> int:
            return sum(values[literal] if literal >= 0 else 1 - values[~literal] for literal in literals)

        def within(one: Sum) -> bool:
            total = worth(one.weights, values)
            return (one.low is None or one.low <= total) and (one.high is None or total <= one.high)

        return (
            all(low <= value <= high for value, (low, high) in zip(values, self.ranges, strict=True))
            and all(map(count, self.clauses + self.exactly_ones))
            and all(count(group) <= 1 for group in self.exactly_ones + self.at_most_ones)
            and all(within(one) for one in self.sums if count(one.when) == len(one.when))
        )


def worth(weights: Weights, values: list[int]) -> int:
    return sum(weight * values[variable] for variable, weight in weights.items())


def combined(*parts: tuple[int, Weights]) -> Weights:
    """The sum of some sums, each times its factor."""
    weights: Weights = {}
    for factor, part in parts:
        for variable, weight in part.items():
            weights[variable] = weights.get(variable, 0) + factor * weight
    return {variable: weight for variable, weight in weights.items() if weight}


class Answer(NamedTuple):
    """A solver's reply. `finished` means that `values` are optimal or, if None, that there are none.

    `core` then holds assumptions that are enough to show it.
    """

    values: list[int] | None
    finished: bool
    bound: int | None = None
    core: tuple[int, ...] = ()
