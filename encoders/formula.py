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


class Answer(NamedTuple):
    """A solver's reply. `finished` means that `values` are optimal or, if None, that there are none."""

    values: list[int] | None
    finished: bool
    bound: int | None = None
