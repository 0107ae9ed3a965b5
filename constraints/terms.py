"""Questions about a row, and the terms of sums."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from .arguments import Closed, instance, one_or_more, optional, read, text, whole
from .table import ProblemError, Row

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


def known_operator(op: Any) -> str:
    if not isinstance(op, str) or op not in OPERATORS:
        raise ProblemError(f"`op`: {op!r} is not one of {', '.join(OPERATORS)}.")
    return op


def cell_value(value: Any) -> Any:
    if type(value) is tuple and set(map(type, value)) <= {str, int}:
        return value
    if isinstance(value, tuple | list | range | set | frozenset):
        return tuple(map(cell_value, sorted(value, key=str) if isinstance(value, set | frozenset) else value))
    return str(value) if isinstance(value, str) else value if isinstance(value, bool) else whole(value)


@dataclass(frozen=True, slots=True)
class Test(Closed):
    """A question about one row. An unknown cell never passes. `has` and `lacks` ask about a cell that is a set.

    >>> Test("price", "<=", 90).passes({"price": 80})
    True
    """

    __test__ = False  # Keeps pytest from collecting it in users' test files.
    _readers: ClassVar = {"column": text, "op": known_operator, "value": cell_value}

    column: str
    op: Operator
    value: bool | int | str | tuple[int | str, ...]

    def passes(self, row: Row) -> bool:
        cell = row[self.column]
        return cell is not None and OPERATORS[self.op](cell, self.value)


a_test = instance(Test, "a Test")


@dataclass(frozen=True, slots=True)
class Term(Closed):
    """`weight` times a chosen row's `column` (times 1 without a column), or times an integer.

    It is zero when the choice is left empty or its row fails `where`. A sum is a tuple of terms, so `+` joins two.

    >>> Term("lunch", "price", weight=2).value({"price": 9})
    18
    """

    _readers: ClassVar = {"name": text, "column": optional(text), "weight": whole, "where": optional(a_test)}

    name: str
    column: str | None = None
    weight: int = 1
    where: Test | None = None

    def __post_init__(self) -> None:
        usual = type(self.name) is str and type(self.weight) is int and type(self.where) in _TESTS
        if not usual or type(self.column) not in _COLUMNS:  # Problems have many terms, so the usual ones are not read.
            Closed.__post_init__(self)

    def value(self, pick: Row | int | None) -> int:
        if pick is None:
            return 0
        if isinstance(pick, int):
            return self.weight * pick
        if self.where and not self.where.passes(pick):
            return 0
        return self.weight * pick[self.column] if self.column else self.weight


_TESTS, _COLUMNS = (Test, type(None)), (str, type(None))
_nested_terms = one_or_more(instance(Term, "terms, as `total` gives"))


def a_sum(given: Any) -> tuple[Term, ...]:
    return given if type(given) is tuple and set(map(type, given)) <= {Term} else _nested_terms(given)


def total(
    choices: Iterable[str], column: str | None = None, *, weight: int = 1, where: Test | None = None
) -> tuple[Term, ...]:
    """Terms that sum a column over choices or, without a column, count the filled ones.

    >>> len(total(["lunch", "dinner"], "price"))
    2
    """
    listed = read("total", "choices", choices, instance(Iterable, "names"))
    return tuple([Term(name, column, weight, where) for name in listed])


def negated(terms: Iterable[Term]) -> tuple[Term, ...]:
    """Minus a sum."""
    return tuple([Term(term.name, term.column, -term.weight, term.where) for term in terms])
