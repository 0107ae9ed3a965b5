"""TravelPlanner's tables, from its database folder or from a query's reference information."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from ..errors import InputError
from ..tables import cells
from ..tables.headers import Columns
from ..tables.tabular import Record, Sheet, read_csv, read_text
from .catalogue import Catalogue
from .parsed import Tables, kept_on_disk
from .records import ENTIRE, PRIVATE, SHARED, Restaurant, Road, Service, Sight, Stay, local_arrival
from .timetable import ListedTimetable, Timetable

Parsed = TypeVar("Parsed")

NOTICE = "This plan uses TravelPlanner's benchmark data. It cannot be booked."
LARGE_TIMETABLE = 5 * 2**20  # bytes; a larger file is indexed instead of read whole.


def _columns(*required: str, optional: tuple[str, ...] = ()) -> Columns:
    return Columns(dict.fromkeys((*required, *optional), ()), required)


STAYS = _columns(
    "NAME", "city", "price", "room type", "house_rules", "minimum nights", "maximum occupancy", "review rate number"
)
RESTAURANTS = _columns("Name", "City", "Average Cost", "Cuisines", "Aggregate Rating")
SIGHTS = _columns("Name", "City", "Latitude", "Longitude", optional=("Address", "Phone", "Website"))
FLIGHTS = _columns(
    "Flight Number",
    "OriginCityName",
    "DestCityName",
    "DepTime",
    "ArrTime",
    "ActualElapsedTime",
    "Price",
    "FlightDate",
    optional=("Distance",),
)
ROADS = _columns("origin", "destination", "duration", "distance")
FILES = {
    "stays": "accommodations/clean_accommodations_2022.csv",
    "restaurants": "restaurants/clean_restaurant_2022.csv",
    "sights": "attractions/attractions.csv",
    "flights": "flights/clean_Flights_2022.csv",
    "roads": "googleDistanceMatrix/distance.csv",
    "regions": "background/citySet_with_states.txt",
}


def is_database(folder: Path) -> bool:
    return any((folder / file).exists() for file in FILES.values())


def read_database(folder: Path) -> Catalogue:
    path = {table: folder / file for table, file in FILES.items()}
    regions: dict[str, list[str]] = {}
    for number, line in enumerate(read_text(path["regions"]).splitlines(), 1):
        city, tab, region = line.strip().partition("\t")
        if city and not tab:
            raise InputError(f"{path['regions']}, line {number}: expected a city, a tab and a state.")
        if city:
            regions.setdefault(region.strip(), []).append(city.strip())

    def parse() -> Tables:
        sheets = (
            [read_csv(path[table], columns)]
            for table, columns in (("stays", STAYS), ("restaurants", RESTAURANTS), ("sights", SIGHTS))
        )
        return (*places(*sheets), _roads(read_csv(path["roads"], ROADS)))

    timetable = _timetable(path["flights"])
    # A timetable that is worth indexing leaves the other tables as the slowest part of starting.
    others = [file for table, file in path.items() if table != "flights"]
    tables = parse() if isinstance(timetable, ListedTimetable) else kept_on_disk(others, parse)
    return catalogue("TravelPlanner database", tables, timetable, regions)


def places(
    stays: Iterable[Sheet], restaurants: Iterable[Sheet], sights: Iterable[Sheet]
) -> tuple[list[Stay], list[Restaurant], list[Sight]]:
    return list(_each(stays, _stay)), list(_each(restaurants, _restaurant)), list(_each(sights, _sight))


def catalogue(name: str, tables: Tables, timetable: Timetable, regions: Mapping[str, Iterable[str]]) -> Catalogue:
    stays, restaurants, sights, roads = tables
    return Catalogue(
        name,
        stays=stays,
        restaurants=restaurants,
        sights=sights,
        timetable=timetable,
        roads=roads,
        regions=regions,
        notice=NOTICE,
        matched_loosely=True,
    )


def _each[Parsed](sheets: Iterable[Sheet], parse: Callable[[Record], Parsed]) -> Iterator[Parsed]:
    """A row with an empty cell is outside the benchmark's sandbox."""
    for sheet in sheets:
        positions = list(sheet.positions.values())
        last = max(positions)
        yield from (
            parse(row) for row in sheet.records if len(row.values) > last and all([row.values[at] for at in positions])
        )


def _stay(row: Record) -> Stay:
    room_type = row.text("room type")
    return Stay(
        row.text("NAME"),
        row.text("city"),
        row.required("price", row.sheet.money("price")),
        next((known for known in (ENTIRE, PRIVATE, SHARED) if known.casefold() == room_type.casefold()), room_type),
        tuple(rule.strip().removeprefix("no ") for rule in row.text("house_rules").lower().split("&")),
        row.required("minimum nights", row.sheet.whole("minimum nights")),
        max(row.required("maximum occupancy", row.sheet.whole("maximum occupancy")), 1),
        row.required("review rate number", row.sheet.number("review rate number")),
    )


def _restaurant(row: Record) -> Restaurant:
    price, rating = (
        row.required("Average Cost", row.sheet.money("Average Cost")),
        row.required("Aggregate Rating", row.sheet.number("Aggregate Rating")),
    )
    return Restaurant(row.text("Name"), row.text("City"), price, cells.listed(row.text("Cuisines")), rating or None)


def _sight(row: Record) -> Sight:
    position = (
        row.required("Latitude", row.sheet.number("Latitude")),
        row.required("Longitude", row.sheet.number("Longitude")),
    )
    return Sight(row.text("Name"), row.text("City"), position)


def flights(sheets: Iterable[Sheet]) -> Iterator[Service]:
    for sheet in sheets:
        date = sheet.dates("FlightDate")
        for row in _each([sheet], lambda row: row):
            departs, minutes = row.required("DepTime", cells.clock), row.required("ActualElapsedTime", cells.duration)
            yield Service(
                "flight",
                row.text("Flight Number"),
                row.text("OriginCityName"),
                row.text("DestCityName"),
                departs,
                local_arrival(departs, row.required("ArrTime", cells.clock), minutes),
                minutes,
                row.required("Price", sheet.money("Price")),
                row.required("FlightDate", date),
            )


def _timetable(path: Path) -> Timetable:
    if path.is_file() and path.stat().st_size > LARGE_TIMETABLE:
        from .indexed import IndexedTimetable

        return IndexedTimetable(
            path,
            FLIGHTS,
            ("Flight Number", "OriginCityName", "DestCityName", "FlightDate"),
            lambda sheet: flights([sheet]),
        )
    return ListedTimetable(flights([read_csv(path, FLIGHTS)]))


def road(start: str, end: str, duration: str, distance: str) -> Road | None:
    """None for a road with no distance or a duration in days, which does not exist for the benchmark."""
    if not distance or not duration or "day" in duration.lower():
        return None
    km = float(distance.lower().removesuffix("km").replace(",", ""))
    return Road(
        start, end, km, cells.duration(duration), int(km * 0.05) * cells.MINOR_UNITS, int(km) * cells.MINOR_UNITS
    )


def _roads(sheet: Sheet) -> list[Road]:
    first: dict[tuple[str, str], Road | None] = {}
    for row in sheet.records:
        ends = row.text("origin"), row.text("destination")
        try:
            if ends not in first:
                first[ends] = road(*ends, row.text("duration"), row.text("distance"))
        except ValueError as error:
            raise InputError(f"{sheet.source}, row {row.number}: bad duration or distance: {error}.") from None
    return [one for one in first.values() if one]
