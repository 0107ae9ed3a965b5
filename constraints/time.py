"""Primitives of time. Times are whole numbers in any unit, and a visit ends at the moment that the next may begin."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from .arguments import Closed, at_least, each, instance, name_or, optional, pair, text, whole
from .table import ProblemError, Row
from .terms import Term, Test, a_test


@dataclass(frozen=True, slots=True)
class Visit(Closed):
    """Something that takes time, from the integer named `start`.

    With a `choice`, it happens only if that is filled with a row that passes `where`, and its `length` and `demand`
    may name columns of that row. `demand` counts in a `Capacity`, and `place` in a `Tour`.

    >>> Visit("talk starts", "minutes", choice="talk").size({"minutes": 40})
    40
    """

    _readers: ClassVar = {
        "start": text,
        "length": name_or(at_least(0)),
        "choice": optional(text),
        "where": optional(a_test),
        "demand": name_or(at_least(0)),
        "place": at_least(0),
    }

    start: str
    length: int | str
    choice: str | None = None
    where: Test | None = None
    demand: int | str = 1
    place: int = 0

    @property
    def names(self) -> tuple[str, ...]:
        return (self.start,) if self.choice is None else (self.start, self.choice)

    def happens(self, row: Row | None) -> bool:
        return self.choice is None or (row is not None and (self.where is None or self.where.passes(row)))

    def size(self, row: Row | None) -> int:
        return amount(self.length, row)

    def plus(self, *amounts: tuple[int | str, int]) -> tuple[tuple[Term, ...], int]:
        """The start plus these numbers or columns, each with its weight, as terms and a constant."""
        columns = (Term(self.choice or "", one, weight) for one, weight in amounts if isinstance(one, str))
        return (Term(self.start), *columns), sum(one * weight for one, weight in amounts if isinstance(one, int))

    @property
    def end(self) -> tuple[tuple[Term, ...], int]:
        return self.plus((self.length, 1))


def amount(given: int | str, row: Row | None) -> int:
    """A number, or the row's cell in the column of that name."""
    return given if isinstance(given, int) else (row or {})[given]


a_visit = instance(Visit, "a Visit")
_visits, _moment = each(a_visit, Visit), name_or(whole)


@dataclass(frozen=True, slots=True)
class During(Closed):
    """If it happens, the visit lies wholly within one of the `windows`, whose ends may name columns of its row.

    >>> holds(During(Visit("a", 30), [(540, 720), (780, 1020)]), a=700)
    False
    """

    _readers: ClassVar = {"visit": a_visit, "windows": each(pair(_moment, _moment))}

    visit: Visit
    windows: tuple[tuple[int | str, int | str], ...]
    kind: Literal["during"] = "during"


@dataclass(frozen=True, slots=True)
class NoOverlap(Closed):
    """No two of the visits that happen share a moment.

    >>> holds(NoOverlap([Visit("a", 30), Visit("b", 15)]), a=0, b=30)
    True
    """

    _readers: ClassVar = {"visits": _visits}

    visits: tuple[Visit, ...]
    kind: Literal["no_overlap"] = "no_overlap"


@dataclass(frozen=True, slots=True)
class Capacity(Closed):
    """At no moment do the demands of the visits under way add up to more than `at_most`, which may name an integer.

    >>> holds(Capacity([Visit("a", 30, demand=2), Visit("b", 15, demand=2)], at_most=3), a=0, b=29)
    False
    """

    _readers: ClassVar = {"visits": _visits, "at_most": name_or(at_least(0))}

    visits: tuple[Visit, ...]
    at_most: int | str
    kind: Literal["capacity"] = "capacity"


@dataclass(frozen=True, slots=True)
class Tour(Closed):
    """A sequence: the visits that happen follow one another, with time to move between their places.

    `distances[a][b]` is the time from place a to place b. The way leaves `origin` no sooner than `opens`, and reaches
    `destination` by `closes`, which may name an integer. Without one of those places, it begins or ends at a visit.
    A tour without visits always holds. Visits that start at one moment are taken in the order listed.

    >>> stops = [Visit("a", 10, place=1), Visit("b", 10, place=2)]
    >>> holds(Tour(stops, [[0, 5, 9], [5, 0, 7], [9, 7, 0]], origin=0, destination=0, closes=41), a=5, b=22)
    True
    """

    _readers: ClassVar = {
        "visits": _visits,
        "distances": each(each(whole, int)),
        "origin": optional(at_least(0)),
        "destination": optional(at_least(0)),
        "opens": optional(whole),
        "closes": optional(_moment),
    }

    visits: tuple[Visit, ...]
    distances: tuple[tuple[int, ...], ...]
    origin: int | None = None
    destination: int | None = None
    opens: int | None = 0
    closes: int | str | None = None
    kind: Literal["tour"] = "tour"

    def __post_init__(self) -> None:
        Closed.__post_init__(self)
        size = len(self.distances)
        if any(len(row) != size or min(row) < 0 for row in self.distances):
            raise ProblemError("Tour: `distances` takes a square of times that are not negative.")
        places = (self.origin, self.destination, *(visit.place for visit in self.visits))
        if (last := max((place for place in places if place is not None), default=-1)) >= size:
            raise ProblemError(f"Tour: `distances` has {size} places, so none has the number {last}.")

    def from_origin(self, visit: Visit) -> int:
        return 0 if self.origin is None else self.distances[self.origin][visit.place]

    def to_destination(self, visit: Visit) -> int:
        return 0 if self.destination is None else self.distances[visit.place][self.destination]
