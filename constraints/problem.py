"""A whole problem: choices over tables, integers, rules and an objective."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from .objective import Objective
from .primitives import Constraint, Rule, names_in
from .table import Row, Table
from .validation import validate

Pick = Row | int | None
"""A choice's row, None for an optional choice left empty, or an integer variable's value."""

Assignment = Mapping[str, Any]
"""Picks by name. A name that is absent is still open."""

Domains = Mapping[str, Sequence[Any]]
"""The picks allowed, by name."""


@dataclass(frozen=True, slots=True)
class Choice:
    """One row of `table`, or none if optional. Planners split a problem by `aspect` or by `period`."""

    name: str
    table: Table
    optional: bool = False
    aspect: str = ""
    period: int = 0


@dataclass(frozen=True, slots=True)
class Integer:
    """A whole number from `low` to `high`, for use in sums."""

    name: str
    low: int
    high: int


@dataclass(frozen=True)
class Problem:
    """Plain data, checked when built. No answer is stored on it, so threads may share one."""

    choices: tuple[Choice, ...]
    rules: tuple[Rule, ...] = ()
    objective: Objective = field(default_factory=Objective)
    integers: tuple[Integer, ...] = ()

    def __post_init__(self) -> None:
        validate(self)

    @cached_property
    def choice(self) -> dict[str, Choice]:
        return {choice.name: choice for choice in self.choices}

    @cached_property
    def domains(self) -> dict[str, Sequence[Any]]:
        """Every pick that each choice and integer could take."""
        rows: dict[str, Sequence[Any]] = {
            one.name: (*one.table.rows, None) if one.optional else one.table.rows for one in self.choices
        }
        return rows | {integer.name: range(integer.low, integer.high + 1) for integer in self.integers}

    @cached_property
    def constraints_on(self) -> dict[str, list[Constraint]]:
        """The rules' constraints that touch each name."""
        touching: dict[str, list[Constraint]] = defaultdict(list, {name: [] for name in self.domains})
        for rule in self.rules:
            for constraint in rule.constraints:
                for name in names_in(constraint):
                    touching[name].append(constraint)
        return touching

    def with_rules(self, *rules: Rule) -> Self:
        return replace(self, rules=self.rules + rules)

    def without_rules(self, *names: str) -> Self:
        return replace(self, rules=tuple(rule for rule in self.rules if rule.name not in names))

    def with_fixed(self, picks: Assignment) -> Self:
        """The problem in which these picks are the only ones that their choices and integers have."""

        def narrowed(choice: Choice) -> Choice:
            row = picks[choice.name]
            return replace(
                choice, table=Table(choice.table.name, () if row is None else (dict(row),)), optional=row is None
            )

        choices = (narrowed(one) if one.name in picks else one for one in self.choices)
        integers = (
            replace(one, low=picks[one.name], high=picks[one.name]) if one.name in picks else one
            for one in self.integers
        )
        return replace(self, choices=tuple(choices), integers=tuple(integers))

    def to_json(self) -> str:
        from .serialise import problem_to_json

        return problem_to_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> Problem:
        from .serialise import problem_from_json

        return problem_from_json(text)
