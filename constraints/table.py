"""Tables of rows, and the one place where numbers become integers and gaps get their meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple, Self

Value = bool | int | str | tuple[str, ...] | None
"""A cell: a whole number, a text, a set of texts, or None for unknown."""

Row = Mapping[str, Any]

LARGEST = 10**15  # Sums of thousands of such numbers still fit the solvers' 64 bits.
KINDS = {int: "number", bool: "number", str: "text", tuple: "set"}


class ProblemError(ValueError):
    """A problem is not well formed."""


class Column(NamedTuple):
    kind: str | None  # "number", "text" or "set"; None if every cell is unknown.
    has_gaps: bool
    lowest: int
    highest: int
    members: frozenset[str]  # The kinds of its cells or, if these are sets, of what they hold.

    @property
    def largest(self) -> int:
        return max(-self.lowest, self.highest)


def scaled(number: Real | float | Decimal | str, scale: int = 1) -> int:
    """`number` times `scale`, to the nearest whole number; `scaled("19.99", 100)` is exactly 1999."""
    if type(number) is int and abs(number * scale) <= LARGEST:
        return number * scale
    try:
        exact = Decimal(str(number)) * scale
        if abs(exact) <= LARGEST:
            return int(exact.to_integral_value(ROUND_HALF_UP))
    except InvalidOperation, ArithmeticError:
        raise ProblemError(f"{number!r} is not a number.") from None
    raise ProblemError(f"{number!r} is too large; the limit is {LARGEST // scale:,}.")


@dataclass(frozen=True)
class Table:
    """Rows with the same columns. An unknown cell (None) passes no test and cannot be summed.

    >>> Table.from_records("dishes", [{"name": "soup", "price": 6.5}], scale={"price": 100}).rows
    ({'name': 'soup', 'price': 650},)
    """

    name: str
    rows: tuple[dict[str, Any], ...] = field(repr=False)

    @classmethod
    def from_records(
        cls,
        name: str,
        records: Iterable[Mapping[str, Any]] | Any,
        *,
        scale: Mapping[str, int] | None = None,
        missing: Mapping[str, Any] | None = None,
    ) -> Self:
        """Build a table from everyday records, or from a pandas or polars data frame.

        Parameters
        ----------
        scale
            Multipliers for columns with fractions, such as `{"price": 100}` for cents.
        missing
            What an absent or None cell stands for, by column. Elsewhere it stays unknown.
        """
        records, scale, missing = _records(records), scale or {}, missing or {}
        if not all(issubclass(kind, Mapping) for kind in set(map(type, records))):
            raise ProblemError(f"Table {name!r}: `records` takes mappings from columns to cells, or a data frame.")
        columns = list(dict.fromkeys(chain.from_iterable(records)))
        if records and (unknown := (scale.keys() | missing.keys()) - set(columns)):
            raise ProblemError(f"Table {name!r} has no column {min(unknown)!r}; it has: {', '.join(columns)}.")
        cells = list(chain.from_iterable([record.values() for record in records]))
        is_plain = set(map(type, cells)) <= {int, str, bool} and len(cells) == len(records) * len(columns)
        if is_plain and not scale and max([abs(one) for one in cells if type(one) is int], default=0) <= LARGEST:
            return cls(name, tuple(map(dict, records)))

        def cell(number: int, record: Mapping[str, Any], column: str) -> Value:
            try:
                value = record.get(column)
                return _cell(missing.get(column) if value is None else value, scale.get(column))
            except ProblemError as error:
                raise ProblemError(f"Table {name!r}, row {number}, column {column!r}: {error}") from None

        rows = (
            {column: cell(number, record, column) for column in columns} for number, record in enumerate(records, 1)
        )
        return cls(name, tuple(rows))

    @cached_property
    def _columns(self) -> dict[str, Column]:
        return {}

    def column(self, name: str) -> Column:
        """Describe a column, refusing one that a solver could not read."""
        if name not in self._columns:
            try:
                self._columns[name] = self._describe(name, [row[name] for row in self.rows])
            except KeyError:
                columns = ", ".join(min(self.rows, key=len))
                raise ProblemError(f"table {self.name!r} has no column {name!r}; it has: {columns}") from None
        return self._columns[name]

    def _describe(self, name: str, cells: Sequence[Any]) -> Column:
        types = set(map(type, cells))
        kinds = kinds_of(types - {type(None)})
        if len(kinds) > 1 or not kinds <= set(KINDS.values()):
            found = " and ".join(sorted(kinds))
            raise ProblemError(f"column {name!r} of table {self.name!r} holds {found}; see Table.from_records")
        numbers = [cell for cell in cells if cell is not None] if "number" in kinds else []
        lowest, highest = int(min(numbers, default=0)), int(max(numbers, default=0))
        if max(-lowest, highest) > LARGEST:
            raise ProblemError(f"column {name!r} of table {self.name!r} holds a number over {LARGEST:,}")
        members = kinds_of(map(type, chain.from_iterable(filter(None, cells)))) if "set" in kinds else kinds
        return Column(next(iter(kinds), None), type(None) in types, lowest, highest, members)


def kinds_of(types: Iterable[type]) -> frozenset[str]:
    return frozenset(KINDS.get(kind, kind.__name__) for kind in set(types))


def _records(source: Any) -> list[Mapping[str, Any]]:
    if hasattr(source, "to_dicts"):
        return source.to_dicts()
    if hasattr(source, "notna"):  # pandas writes a gap as NaN.
        return source.astype(object).where(source.notna(), None).to_dict("records")
    if not isinstance(source, Iterable):
        raise ProblemError(f"Table.from_records: `records` takes a list or a data frame, not {source!r:.60}.")
    return list(source)


def _cell(value: Any, scale: int | None) -> Value:
    if value is None or isinstance(value, bool) or (isinstance(value, str) and scale is None):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        return tuple(sorted(map(str, value)))
    whole = scaled(value, scale or 1)
    if scale is None and whole != value:
        raise ProblemError(f"{value!r} has a fraction; give its column a scale, such as 100.")
    return whole
