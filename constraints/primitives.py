"""The primitives from which every rule is built. They refer to choices and columns by name."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from .table import Row

Operator = Literal["==", "!=", "<=", ">=", "<", ">", "in", "not in", "has", "lacks"]

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "in": lambda cell, values: cell in values,
    "not in": lambda cell, values: cell not in values,
    "has": operator.contains,
    "lacks": lambda cell, value: value not in cell,
}


class Closed:
    """Read from JSON, these refuse unknown keys, so that a misspelt limit is not dropped in silence."""

    __slots__ = ()
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}


@dataclass(frozen=True, slots=True)
class Test(Closed):
    """A question about one row, such as `Test("price", "<=", 90)`. An unknown cell never passes."""

    __test__ = False  # Keeps pytest from collecting it in users' test files.

    column: str
    op: Operator
    value: bool | int | str | tuple[int | str, ...]

    def passes(self, row: Row) -> bool:
        cell = row[self.column]
        return cell is not None and OPERATORS[self.op](cell, self.value)


@dataclass(frozen=True, slots=True)
class Term(Closed):
    """`weight` times a chosen row's `column` (times 1 without a column), or times an integer variable.

    It is zero when the choice is left empty or its row fails `where`.
    """

    name: str
    column: str | None = None
    weight: int = 1
    where: Test | None = None

    def value(self, pick: Row | int | None) -> int:
        if pick is None:
            return 0
        if isinstance(pick, int):
            return self.weight * pick
        if self.where and not self.where.passes(pick):
            return 0
        return self.weight * pick[self.column] if self.column else self.weight


@dataclass(frozen=True, slots=True)
class Filled(Closed):
    """None of these choices is left empty."""

    choices: tuple[str, ...]
    kind: Literal["filled"] = "filled"


@dataclass(frozen=True, slots=True)
class Filter(Closed):
    """Every row chosen passes the test."""

    choices: tuple[str, ...]
    test: Test
    kind: Literal["filter"] = "filter"


@dataclass(frozen=True, slots=True)
class Linear(Closed):
    """The sum of the terms lies between the limits, both included."""

    terms: tuple[Term, ...]
    at_least: int | None = None
    at_most: int | None = None
    kind: Literal["linear"] = "linear"

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", tuple(self.terms))  # Planners use sums as keys.


@dataclass(frozen=True, slots=True)
class AllDifferent(Closed):
    """No two rows chosen have the same value in `column`."""

    choices: tuple[str, ...]
    column: str
    kind: Literal["all_different"] = "all_different"


@dataclass(frozen=True, slots=True)
class Cover(Closed):
    """Each of `values` is, or is in, the `column` of some row chosen."""

    choices: tuple[str, ...]
    column: str
    values: tuple[int | str, ...]
    kind: Literal["cover"] = "cover"

    def covered_by(self, row: Row | None) -> tuple[int | str, ...]:
        cell = row[self.column] if row else None
        held = cell if isinstance(cell, tuple) else (cell,)
        return tuple(value for value in self.values if value in held)


@dataclass(frozen=True, slots=True)
class RunLength(Closed):
    """Each unbroken run of choices with the same `key` is at least as long as its first row's `minimum`."""

    choices: tuple[str, ...]
    key: str
    minimum: str
    kind: Literal["run_length"] = "run_length"


@dataclass(frozen=True, slots=True)
class Relation(Closed):
    """`left.left_column op right.right_column + offset`, whenever both choices are filled."""

    left: str
    left_column: str
    op: Operator
    right: str
    right_column: str
    offset: int = 0
    kind: Literal["relation"] = "relation"

    def relates(self, left: Any, right: Any) -> bool:
        if left is None or right is None:
            return False
        return OPERATORS[self.op](left, right + self.offset if self.offset else right)


@dataclass(frozen=True, slots=True)
class Guard(Closed):
    """If `choice` is filled with a row that passes `test` (any row, without one), all of `then` hold."""

    choice: str
    test: Test | None
    then: tuple[Constraint, ...]
    kind: Literal["guard"] = "guard"

    def triggered_by(self, row: Row | None) -> bool:
        return row is not None and (self.test is None or self.test.passes(row))


Constraint = Filled | Filter | Linear | AllDifferent | Cover | RunLength | Relation | Guard


@dataclass(frozen=True, slots=True)
class Rule(Closed):
    """A named requirement, which holds when all of its constraints do."""

    name: str
    constraints: tuple[Constraint, ...]


def total(
    choices: Iterable[str], column: str | None = None, *, weight: int = 1, where: Test | None = None
) -> tuple[Term, ...]:
    """Terms that sum a column over choices or, without a column, count the filled ones."""
    return tuple(Term(name, column, weight, where) for name in choices)


def names_in(constraint: Constraint) -> tuple[str, ...]:
    """The choices and integers that a constraint touches."""
    match constraint:
        case Relation():
            return constraint.left, constraint.right
        case Linear():
            return tuple(dict.fromkeys(term.name for term in constraint.terms))
        case Guard():
            inner = (name for part in constraint.then for name in names_in(part))
            return tuple(dict.fromkeys((constraint.choice, *inner)))
        case _:
            return constraint.choices
