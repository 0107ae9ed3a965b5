"""Short ways to state what many problems have. Each gives plain choices, integers or constraints."""

from collections.abc import Iterable, Iterator

from .arguments import at_least, each, instance, read, text
from .primitives import Constraint, Guard, Linear
from .table import ProblemError, Table
from .terms import Term, Test, negated
from .time import Visit, a_visit
from .variables import Choice, Integer, Maximum

_a_table = instance(Table, "a Table")


class Grid:
    """Choices over one table, in rows and columns. `Problem` takes it among its choices.

    `names`, `rows` and `columns` hold their names, and `grid[row, column]` is one. Rows are DPPM's aspects, and
    columns HiMAP's periods.

    >>> Grid("shift", Table.from_records("shifts", [{"name": "early"}]), 2, 3).columns[0]
    ('shift[0,0]', 'shift[1,0]')
    """

    def __init__(self, name: str, table: Table, rows: int, columns: int = 1, *, optional: bool = False) -> None:
        self._table, self._optional = read("Grid", "table", table, _a_table), optional
        across = range(read("Grid", "columns", columns, at_least(1)))
        self.rows = tuple(
            tuple(f"{name}[{row},{column}]" if columns > 1 else f"{name}[{row}]" for column in across)
            for row in range(read("Grid", "rows", rows, at_least(1)))
        )
        self.columns: tuple[tuple[str, ...], ...] = tuple(zip(*self.rows, strict=True))
        self.names = tuple(one for row in self.rows for one in row)

    def __getitem__(self, at: int | tuple[int, int]) -> str:
        return self.rows[at[0]][at[1]] if isinstance(at, tuple) else self.names[at]

    def __iter__(self) -> Iterator[Choice]:
        for row, names in enumerate(self.rows):
            yield from (Choice(name, self._table, self._optional, str(row), at + 1) for at, name in enumerate(names))


class Quantities:
    """How much to take of each row of a table. `Problem` takes it among its integers.

    The limits may name columns. `names` are the integers', in the rows' order, after each row's `name` if they differ.

    >>> foods = Table.from_records("foods", [{"name": "oats", "price": 3}, {"name": "milk", "price": 2}])
    >>> holds(Linear(Quantities("buy", foods, at_most=9).total("price"), at_most=8), **{"buy[oats]": 2, "buy[milk]": 1})
    True
    """

    def __init__(self, name: str, table: Table, at_most: int | str, at_least: int | str = 0) -> None:
        self._table: Table = read("Quantities", "table", table, _a_table)
        labels = [str(row.get("name")) for row in table.rows]
        distinct = len(set(labels) - {"None"}) == len(labels)
        self.names = tuple(f"{name}[{label}]" for label in (labels if distinct else range(len(labels))))
        self._limits = self._numbers("at_least", at_least), self._numbers("at_most", at_most)

    def total(self, column: str | None = None, *, where: Test | None = None) -> tuple[Term, ...]:
        """The sum of each quantity times its row's `column`, or of the quantities alone."""
        if where:
            self._described("where", where.column)
        weighted = zip(self.names, self._numbers("column", column or 1), self._table.rows, strict=True)
        return tuple(Term(name, weight=weight) for name, weight, row in weighted if not where or where.passes(row))

    def __iter__(self) -> Iterator[Integer]:
        return map(Integer, self.names, *self._limits, strict=True)

    def _described(self, argument: str, column: str) -> bool:
        """Whether the column holds known numbers."""
        try:
            found = self._table.column(column)
        except ProblemError as error:
            raise ProblemError(f"Quantities: `{argument}`: {error}.") from None
        return found.kind in ("number", None) and not found.has_gaps

    def _numbers(self, argument: str, given: int | str) -> list[int]:
        if not isinstance(given, str):
            return [read("Quantities", argument, given, at_least(0))] * len(self.names)
        if not self._described(argument, given):
            raise ProblemError(f"Quantities: `{argument}` takes a column of known numbers, which {given!r} is not.")
        return [int(row[given]) for row in self._table.rows]


def before(first: Visit, second: Visit, gap: int = 0) -> Constraint:
    """If both happen, `first` ends at least `gap` before `second` starts.

    >>> holds(before(Visit("cut", 30), Visit("paint", 10), gap=5), cut=0, paint=35)
    True
    """
    terms, length = read("before", "first", first, a_visit).end
    constraint: Constraint = Linear(
        (Term(read("before", "second", second, a_visit).start), *negated(terms)), length + gap
    )
    for visit in (second, first):
        constraint = constraint if visit.choice is None else Guard(visit.choice, visit.where, (constraint,))
    return constraint


def last_end(name: str, visits: Iterable[Visit]) -> Maximum:
    """An integer that is the latest end of the visits, such as a schedule's makespan.

    >>> last_end("done", [Visit("cut", 30), Visit("paint", 10)]).value({"cut": 0, "paint": 35})
    45
    """
    ends = [visit.end for visit in read("last_end", "visits", visits, each(a_visit))]
    return Maximum(read("last_end", "name", name, text), tuple(end[0] for end in ends), tuple(end[1] for end in ends))
