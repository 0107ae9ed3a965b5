"""The official query files as items to plan and judge, and stratified samples of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from math import ceil, inf
from operator import attrgetter
from pathlib import Path
from random import Random
from typing import Any, Protocol

import china_check
from china_snippets import Snippets

from planloom.travel import Catalogue, Checker, InputError, Request, Trip, load_catalogue
from planloom.travel.catalogues import ListedTimetable, chinatravel, read_reference
from planloom.travel.checking import Report
from planloom.travel.problem.violations import Finding
from planloom.travel.request.queries import Query, read_queries

SHOWN = 6


class Item(Protocol):
    name: str
    level: str
    text: str

    @property
    def request(self) -> Request: ...

    def catalogue(self, for_a_prompt: bool) -> Catalogue:
        """`for_a_prompt` asks for one small enough to show whole."""
        ...

    def judge(self, trip: Trip) -> tuple[Report, dict[str, Any]]:
        """The benchmark's own verdict, and further figures."""
        ...


class TravelPlannerItem:
    """The papers plan within a query's reference information. With `database`, the solver's help searches all of it."""

    def __init__(self, file: Path, query: Query, database: Catalogue | None) -> None:
        if query.fault:
            raise InputError(f"{file}: {query.fault}")
        self.name, self.level, self.text = f"{file.stem} {query.idx}", query.row.get("level") or "", query.text
        self._query, self._database = query, database

    @cached_property
    def request(self) -> Request:
        return self._query.request

    @cached_property
    def _reference(self) -> Catalogue:
        if not (information := self._query.row.get("reference_information")):
            raise InputError(f"{self.name} has no reference information, which methods without the solver's help need.")
        return read_reference(information)

    def catalogue(self, for_a_prompt: bool) -> Catalogue:
        return self._database if self._database and not for_a_prompt else self._reference

    def judge(self, trip: Trip) -> tuple[Report, dict[str, Any]]:
        official, strict = (
            Checker(self.catalogue(False), rules).check(self.request, trip.plan) for rules in ("official", "strict")
        )
        return official, {"strict": strict.valid}


class ChinaTravelItem:
    def __init__(self, file: Path, query: Query, database: Catalogue, folder: Path) -> None:
        self._row, self._database, self._folder = dict(query.row), database, folder
        self.name, self.level, self.text = self._row["uid"], file.stem, self._row["nature_language"]
        snippets = Snippets(self._row, database)
        self.request, self._outside = snippets.request(), snippets.outside
        if (sharing := ceil(self.request.people_number / (self.request.get("rooms") or inf))) > chinatravel.ROOM_SLEEPS:
            # A party that asks for fewer rooms than it would get has said that it shares them.
            self._database = database.narrowed(
                self.request.home,
                [self.request.dest],
                lambda kind, places: [one._replace(occupancy=sharing) for one in places] if kind == "stay" else places,
            )

    def catalogue(self, for_a_prompt: bool) -> Catalogue:
        """A city's 1,200 rows do not fit a prompt. It gets the first, the cheapest, and some for each thing named."""
        if not for_a_prompt:
            return self._database
        snippets, request = "\n".join(self._row["hard_logic_py"]).lower(), self.request

        def keep(kind: str, places: list[Any]) -> list[Any]:
            cheapest, named = sorted(places, key=attrgetter("price")), defaultdict(list)
            for place in cheapest:
                for label in (place.name.lower(), *(place.cuisines if kind == "restaurant" else place.tags)):
                    named[label] += [place] if f"'{label}'" in snippets else []
            kept = [*places[:SHOWN], *cheapest[:SHOWN], *(place for some in named.values() for place in some[:3])]
            return list({place.name: place for place in kept}.values())

        part, ends = self._database.narrowed(request.home, [request.dest], keep), (request.home, request.dest)
        ways = defaultdict(list)
        for service in sorted(part.timetable.between(ends, ends, ()), key=attrgetter("departs")):
            ways[service.start, service.mode].append(service)
        part.timetable = ListedTimetable(
            one for listed in ways.values() for one in listed[:: ceil(len(listed) / SHOWN)]
        )
        return part

    def judge(self, trip: Trip) -> tuple[Report, dict[str, Any]]:
        """The separate check decides what is valid. Planloom's own only says which rules a plan keeps."""
        report = Checker(self._database).check(self.request, trip.plan)
        faults = (
            Finding("check", None, None, 1, one) for one in china_check.faults(self._folder, self._row, trip.plan)
        )
        impossible = trip.status == "infeasible"
        return report._replace(violations=tuple(faults)), {
            "unenforced": len(self._outside),
            "proved impossible": impossible,
            "conflict": trip.conflict,
            "confirmed": impossible and china_check.evidently_impossible(self._folder, self._row),
        }


def items_in(files: Sequence[Path], data: Path | None) -> Iterator[Item]:
    database = load_catalogue(data) if data else None
    for file, query in ((one, query) for one in files for query in read_queries(one)):
        if "hard_logic_py" not in query.row:
            yield TravelPlannerItem(file, query, database)
        elif not database or not data or not chinatravel.is_database(data):
            raise InputError("ChinaTravel's queries need its database folder, as --data.")
        elif query.row["days"] > 1:
            yield ChinaTravelItem(file, query, database, data)


def stratified(items: Sequence[Item], size: int | None, seed: int) -> list[Item]:
    """The same number from each level and length, as far as they go. A smaller sample is the start of a larger one."""
    if size is None:
        return list(items)
    cells = defaultdict(list)
    for item in Random(seed).sample(items, len(items)):
        cells[item.level, item.request.days].append(item)
    return [item for turn in zip_longest(*(cells[key] for key in sorted(cells))) for item in turn if item][:size]
