"""The small language that both solvers read: integer variables, clauses and guarded sums."""

from dataclasses import dataclass, field
from typing import NamedTuple

Literals = tuple[int, ...]
"""A literal is a Boolean variable's number, or `~number` for its negation."""


class Sum(NamedTuple):
    """`low <= sum(weight * variable) <= high`, whenever all of `when` are true."""

    when: Literals
    weights: dict[int, int]
    low: int | None
    high: int | None


@dataclass
class Formula:
    ranges: list[tuple[int, int]] = field(default_factory=list)
    clauses: list[Literals] = field(default_factory=list)
    exactly_ones: list[Literals] = field(default_factory=list)
    at_most_ones: list[Literals] = field(default_factory=list)
    sums: list[Sum] = field(default_factory=list)
    objective: dict[int, int] = field(default_factory=dict)
    hints: dict[int, int] = field(default_factory=dict)

    def variable(self, low: int = 0, high: int = 1) -> int:
        self.ranges.append((low, high))
        return len(self.ranges) - 1

    def require_any(self, when: Literals, literals: list[int]) -> None:
        self.clauses.append((*(~literal for literal in when), *literals))

    def holds(self, values: list[int]) -> bool:
        def count(literals: Literals) -> int:
            return sum(values[literal] if literal >= 0 else 1 - values[~literal] for literal in literals)

        def within(one: Sum) -> bool:
            total = sum(weight * values[variable] for variable, weight in one.weights.items())
            return (one.low is None or one.low <= total) and (one.high is None or total <= one.high)

        return (
            all(map(count, self.clauses + self.exactly_ones))
            and all(count(group) <= 1 for group in self.exactly_ones + self.at_most_ones)
            and all(within(one) for one in self.sums if count(one.when) == len(one.when))
        )


class Answer(NamedTuple):
    """A solver's reply. `finished` means that `values` are optimal or, if None, that there are none."""

    values: list[int] | None
    finished: bool
    bound: int | None = None
