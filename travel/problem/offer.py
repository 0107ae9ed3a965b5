"""What a catalogue offers one request: tables of places by city, and the legs between cities on each day."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ...constraints import Table
from ..catalogues import Catalogue, Road
from ..catalogues.duplicates import SIMILARITY, near_duplicates
from ..catalogues.geography import areas
from ..request.request import Request
from ..request.resolve import destination_cities
from ..tables.cells import DAY, clock
from . import rows
from .hours import SENSIBLE, drive_departures
from .rows import Party, Row


class Liking(NamedTuple):
    """What the traveller's wishes add to a place's score, and which of them it serves."""

    points: int
    serves: tuple[str, ...]


def usable_places(catalogue: Catalogue, kind: str, city: str) -> list[Any]:
    """Where a plan's names will be matched loosely, only the places that their own name finds."""
    listed = catalogue.places(kind).get(city, [])
    if not catalogue.matched_loosely:
        return listed

    def usable() -> list[Any]:
        earlier, found = "", []
        for place in listed:
            if place.name.split("\n")[-1].strip() not in earlier:
                found.append(place)
            earlier += f"\0{place.name}"
        return found

    return catalogue.remembered(("usable", kind, city), usable)


class Offer:
    def __init__(
        self,
        catalogue: Catalogue,
        request: Request,
        likings: Mapping[str, Liking] | None = None,
        similarity: float = SIMILARITY,
    ) -> None:
        self.catalogue, self.request, self.likings, self.similarity = catalogue, request, likings or {}, similarity
        self.party = Party.of(request.people_number, catalogue, request.requirements.rooms)
        self.cities = destination_cities(request, catalogue)
        self._tables: dict[tuple[str, str], Table] = {}

    def table(self, kind: str, city: str) -> Table:
        if (kind, city) not in self._tables:
            table = self.catalogue.remembered((kind, city, self.party), lambda: self._table(kind, city))
            if kind == "stay" and self.request.requirements.own_lodging:
                table = Table(table.name, (rows.own_lodging_row(city, self.party),))
            elif self.likings:
                table = Table(table.name, tuple(map(self._with_liking, table.rows)))
            self._tables[kind, city] = table
        return self._tables[kind, city]

    def near_duplicates(self, kind: str, city: str) -> list[tuple[str, ...]]:
        """Groups of row ids that are one place."""

        def find() -> list[tuple[str, ...]]:
            ids = defaultdict(list)
            for row in self.table(kind, city).rows:
                ids[row["name"]].append(row["id"])
            spellings = near_duplicates(list(ids), self.similarity)
            grouped = {name for names in spellings for name in names}
            # A café may have branches, but a sight that is listed twice is not worth two visits.
            spellings += [(name,) for name in ids if kind == "sight" and len(ids[name]) > 1 and name not in grouped]
            return [tuple(one for name in names for one in ids[name]) for names in spellings]

        return self.catalogue.remembered(("near duplicates", kind, city, self.similarity), find)

    def legs(self, day: int, start: str, end: str) -> list[Row]:
        """The ways from `start` to `end` on a day; for a day trip, there and back."""
        return self._with_extras(self._legs(day, start, end))

    def _with_extras(self, legs: list[Row]) -> list[Row]:
        blank = self.catalogue.no_transport_extras
        return [blank | leg for leg in legs] if blank else legs

    def _legs(self, day: int, start: str, end: str) -> list[Row]:
        if start == end:
            return [rows.staying_row(start, day, SENSIBLE)]
        if self.request.days > 1 or not self.request.travels_back:
            return self._one_way(day, start, end)
        if self.request.requirements.shape == "booked":
            return [
                rows.staying_row(end, day, SENSIBLE) | {"mode": "booked", "moves": True, "start": start, "end": start}
            ]
        pairs = ((out, back) for out in self._one_way(day, start, end) for back in self._one_way(day, end, start))
        trips = (rows.day_trip_row(out, back, SENSIBLE) for out, back in pairs if out["mode"] == back["mode"])
        return [trip for trip in trips if any(trip[slot] for slot in SENSIBLE.windows)]

    def road_legs(self, start: str, end: str) -> list[Row]:
        if not (road := self.catalogue.roads.get((start, end))):
            return []
        earliest = self.request.requirements.earliest_departure
        return self.catalogue.remembered(
            (start, end, self.party, earliest), lambda: self._with_extras(self._road_rows(road, earliest))
        )

    @cached_property
    def services(self) -> dict[tuple[int, str, str], list[Row]]:
        """Scheduled legs by day, start and end."""
        home, last, found = [self.request.home], self.request.days, defaultdict(list)
        parts = [(home, self.cities, [1]), (self.cities, home, [last])]
        parts += [(self.cities, self.cities, list(range(2, last)))] * (len(self.cities) > 1 and last > 2)
        for starts, ends, days in parts:
            dated = {self.request.date[day - 1]: day for day in days}
            for service in self.catalogue.timetable.between(starts, ends, dated):
                row = rows.service_row(service, self.party, SENSIBLE)
                # A journey may run overnight, but on any day except the last it must end in time for breakfast.
                in_time = (
                    SENSIBLE.free_from(service.mode, service.arrives) <= DAY + SENSIBLE.windows["breakfast"].latest
                )
                for day in (day for date, day in dated.items() if service.runs_on(date) and (in_time or day == last)):
                    found[day, service.start, service.end].append(row)
        return dict(found)

    def _one_way(self, day: int, start: str, end: str) -> list[Row]:
        if self.request.requirements.shape == "booked" and self.request.home in (start, end):
            return [rows.booked_row(start, end, SENSIBLE)]
        return self.services.get((day, start, end), []) + self.road_legs(start, end)

    def _road_rows(self, road: Road, earliest: str | None) -> list[Row]:
        found = []
        for mode, fare in rows.road_fares(road):
            departures = drive_departures(minutes := road.minutes_by(mode))
            if earliest and clock(earliest) not in departures and clock(earliest) + minutes <= 30 * 60:
                departures.append(clock(earliest))
            found += [rows.road_row(road, mode, fare, departs, self.party, SENSIBLE) for departs in departures]
        return found

    def _table(self, kind: str, city: str) -> Table:
        places = usable_places(self.catalogue, kind, city)
        if kind == "sight":
            layout = self.catalogue.remembered(("areas", city), lambda: areas([sight.position for sight in places]))
            made = (rows.sight_row(sight, self.party, rank, *layout[rank]) for rank, sight in enumerate(places))
        else:
            made = ((rows.stay_row if kind == "stay" else rows.meal_row)(place, self.party) for place in places)
        return Table(f"{kind}s in {city}", tuple(made))

    def _with_liking(self, row: Row) -> Row:
        liking = self.likings.get(row["id"])
        return row | {"score": row["score"] + liking.points, "serves": liking.serves} if liking else row
