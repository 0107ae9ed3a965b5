"""What a solver decides, and the integers that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from .arguments import Closed, each, instance, names, text, whole
from .table import ProblemError, Table
from .terms import Term, a_sum


@dataclass(frozen=True, slots=True)
class Choice(Closed):
    """One row of `table`, or none if optional. DPPM splits a problem by `aspect`, and HiMAP by `period`.

    >>> Choice("lunch", Table.from_records("dishes", [{"name": "soup"}]), optional=True).table.name
    'dishes'
    """

    _readers: ClassVar = {"name": text, "table": instance(Table, "a Table, as Table.from_records gives")}

    name: str
    table: Table
    optional: bool = False
    aspect: str = ""
    period: int = 0


@dataclass(frozen=True, slots=True)
class Integer(Closed):
    """A whole number from `low` to `high`, for sums and for the starts of visits.

    >>> holds(Linear(Term("staff", weight=8), at_least=20), staff=Integer("staff", 0, 3).high)
    True
    """

    _readers: ClassVar = {"name": text, "low": whole, "high": whole}

    name: str
    low: int
    high: int


def value_of(terms: tuple[Term, ...], picks: Mapping[str, Any]) -> int:
    """A sum's value; of partial picks, the part that is settled."""
    return sum([term.value(picks.get(term.name)) for term in terms])


@dataclass(frozen=True, slots=True)
class _OfSums(Closed):
    _readers: ClassVar = {"name": text, "sums": each(a_sum), "offsets": each(whole, int)}

    name: str
    sums: tuple[tuple[Term, ...], ...]
    offsets: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        Closed.__post_init__(self)
        if not self.sums or len(self.offsets) not in (0, len(self.sums)):
            raise ProblemError(f"{type(self).__name__}: `sums` takes one or more, and `offsets` one for each or none.")

    @property
    def shifted(self) -> list[tuple[tuple[Term, ...], int]]:
        return list(zip(self.sums, self.offsets or (0,) * len(self.sums), strict=True))

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([term.name for terms in self.sums for term in terms]))

    def _values(self, picks: Mapping[str, Any]) -> list[int]:
        return [value_of(terms, picks) + offset for terms, offset in self.shifted]


@dataclass(frozen=True, slots=True)
class Maximum(_OfSums):
    """An integer that is the largest of some sums, each with its offset added.

    >>> Maximum("busiest", [Term("a"), Term("b")]).value({"a": 3, "b": 5})
    5
    """

    kind: Literal["maximum"] = "maximum"

    def value(self, picks: Mapping[str, Any]) -> int:
        return max(self._values(picks))


@dataclass(frozen=True, slots=True)
class Minimum(_OfSums):
    """An integer that is the smallest of some sums, each with its offset added.

    >>> Minimum("quietest", [Term("a"), Term("b")]).value({"a": 3, "b": 5})
    3
    """

    kind: Literal["minimum"] = "minimum"

    def value(self, picks: Mapping[str, Any]) -> int:
        return min(self._values(picks))


@dataclass(frozen=True, slots=True)
class Spread(_OfSums):
    """An integer that is the largest of some sums less the smallest: of two, their absolute difference.

    A sum without terms is its offset alone, which gives the distance from a target.

    >>> Spread("unfairness", [Term("a"), Term("b")]).value({"a": 3, "b": 5})
    2
    >>> Spread("off target", [Term("a"), ()], offsets=[0, 10]).value({"a": 3})
    7
    """

    kind: Literal["spread"] = "spread"

    def value(self, picks: Mapping[str, Any]) -> int:
        return max(values := self._values(picks)) - min(values)


@dataclass(frozen=True, slots=True)
class Distinct(Closed):
    """An integer that counts the different values of `column` among the rows chosen.

    >>> Distinct("bins used", ["a", "b"], "bin").value({"a": {"bin": 2}, "b": {"bin": 2}})
    1
    """

    _readers: ClassVar = {"name": text, "choices": names, "column": text}

    name: str
    choices: tuple[str, ...]
    column: str
    kind: Literal["distinct"] = "distinct"

    @property
    def reads(self) -> tuple[str, ...]:
        return self.choices

    def value(self, picks: Mapping[str, Any]) -> int:
        return len({row[self.column] for name in self.choices if (row := picks[name]) is not None})


@dataclass(frozen=True, slots=True)
class Product(Closed):
    """An integer that is a chosen row's term times the integer named `times`, such as a dish's price by portions.

    >>> Product("bill", Term("dish", "price"), times="portions").value({"dish": {"price": 9}, "portions": 3})
    27
    """

    _readers: ClassVar = {"name": text, "term": instance(Term, "a Term"), "times": text}

    name: str
    term: Term
    times: str
    kind: Literal["product"] = "product"

    @property
    def reads(self) -> tuple[str, ...]:
        return self.term.name, self.times

    def value(self, picks: Mapping[str, Any]) -> int:
        return self.term.value(picks[self.term.name]) * picks[self.times]


Derived = Maximum | Minimum | Spread | Distinct | Product
"""An integer that follows from choices, and from the integers listed before it."""
