"""ChinaTravel's database folder. Opening hours and transport within a city have no place in day slots."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...constraints import scaled
from ..errors import InputError
from ..tables import cells
from ..tables.headers import Columns
from ..tables.tabular import Record, read_csv, read_text
from .catalogue import Catalogue
from .own_format import degrees
from .records import PRIVATE, Restaurant, Service, Sight, Stay, local_arrival
from .timetable import ListedTimetable

NOTICE = "This plan uses ChinaTravel's benchmark data. It cannot be booked."
CITIES = {
    "beijing": "北京",
    "chengdu": "成都",
    "chongqing": "重庆",
    "guangzhou": "广州",
    "hangzhou": "杭州",
    "nanjing": "南京",
    "shanghai": "上海",
    "shenzhen": "深圳",
    "suzhou": "苏州",
    "wuhan": "武汉",
}
ROOM_SLEEPS = 2  # In one bed or in two.


def is_database(folder: Path) -> bool:
    return (folder / "intercity_transport").is_dir()


def read_database(folder: Path) -> Catalogue:
    def rows(table: str, *columns: str) -> Iterator[tuple[Record, str, str, int]]:
        wanted = ("name", "price", *columns)
        if not (
            files := [(file, city) for name, city in CITIES.items() for file in (folder / table / name).glob("*.csv")]
        ):
            raise InputError(f"{folder / table} has no city's table.")
        for file, city in files:
            named: dict[str, Record] = {}  # The benchmark knows a place by its name alone, so the first counts.
            for row in read_csv(file, Columns(dict.fromkeys(wanted, ()), wanted)).records:
                if named.setdefault(row.text("name"), row) is not row:
                    continue
                yield row, row.required("name", str), city, row.required("price", row.sheet.money("price"))

    def labels(row: Record, column: str) -> tuple[str, ...]:
        return tuple(filter(None, [row.text(column).lower()]))

    return Catalogue(
        "ChinaTravel database",
        stays=(
            Stay(
                name,
                city,
                price,
                PRIVATE,
                None,
                1,
                ROOM_SLEEPS,
                None,
                tags=labels(row, "featurehoteltype"),
                beds=row.required("numbed", row.sheet.whole("numbed")),
            )
            for row, name, city, price in rows("accommodations", "featurehoteltype", "numbed")
        ),
        restaurants=(
            Restaurant(name, city, price, labels(row, "cuisine"), None)
            for row, name, city, price in rows("restaurants", "cuisine")
        ),
        sights=(
            Sight(
                name,
                city,
                (row.required("lat", degrees(90)), row.required("lon", degrees(180))),
                price,
                tags=labels(row, "type"),
            )
            for row, name, city, price in rows("attractions", "type", "lat", "lon")
        ),
        timetable=ListedTimetable(_services(folder / "intercity_transport")),
        roads=(),
        regions={},
        currency="CNY",
        notice=NOTICE,
    )


def _services(folder: Path) -> Iterator[Service]:
    """A train without a fare cannot be priced, and is left out."""
    for file in (folder / "airplane.jsonl", *sorted(folder.glob("train/*.json"))):
        text = read_text(file)
        try:
            if file.suffix == ".jsonl":
                for one in map(json.loads, filter(str.strip, text.split("\n"))):
                    yield _service("flight", one["FlightID"], one["From"][:2], one["To"][:2], one)
            else:
                _, start, _, end = file.stem.split("_")
                yield from (
                    _service("train", one["TrainID"], start, end, one) for one in json.loads(text) if one["Cost"]
                )
        except (ValueError, KeyError, TypeError, OverflowError) as error:
            raise InputError(f"{file} is not in ChinaTravel's form: {error!r}.") from None


def _service(mode: str, number: str, start: str, end: str, record: Mapping[str, Any]) -> Service:
    departs, minutes = cells.clock(record["BeginTime"]), scaled(record["Duration"], 60)
    arrives = local_arrival(departs, cells.clock(record["EndTime"]), minutes)
    return Service(mode, str(number), start, end, departs, arrives, minutes, scaled(record["Cost"], cells.MINOR_UNITS))
