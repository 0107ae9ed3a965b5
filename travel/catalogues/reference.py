"""One query's reference information, in TravelPlanner's JSON form or as the printed tables inside its CSV files."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from ..errors import InputError
from ..tables.cells import listed, literal
from ..tables.headers import Columns
from ..tables.tabular import Sheet
from . import travelplanner as tables
from .catalogue import Catalogue
from .timetable import ListedTimetable

US_STATES = listed(
    "Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, Florida, Georgia, Hawaii, "
    "Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland, Massachusetts, Michigan, "
    "Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire, New Jersey, New Mexico, "
    "New York, North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, Rhode Island, South Carolina, "
    "South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, Washington, West Virginia, Wisconsin, Wyoming"
)
NAME = "TravelPlanner reference information"
TABLES = {
    "accommodations": tables.STAYS,
    "restaurants": tables.RESTAURANTS,
    "attractions": tables.SIGHTS,
    "flight": tables.FLIGHTS,
}
ROAD = re.compile(r"from (.+?) to (.+?), duration: (.+?), distance: (.+?), cost", re.IGNORECASE)


def read_reference(information: Any) -> Catalogue:
    """The information names no states, so its cities are taken to lie in whichever state a query names."""
    sheets: dict[str, list[Sheet]] = {kind: [] for kind in TABLES}
    roads, cities = [], list[str]()
    try:
        for description, content in _sections(information):
            kind = description.split()[0].lower()
            if kind in TABLES and (sheet := _sheet(description, content, TABLES[kind])):
                sheets[kind].append(sheet)
            elif kind not in TABLES and (match := ROAD.search(content)):
                roads.append(tables.road(*match.groups()))
            if place := re.fullmatch(r"\w+ in (.+)", description):
                cities.append(place[1])
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, IndexError) as error:
        raise InputError(f"The reference information is not in TravelPlanner's form: {error}.") from None
    stays, restaurants, sights = tables.places(sheets["accommodations"], sheets["restaurants"], sheets["attractions"])
    timetable = ListedTimetable(tables.flights(sheets["flight"]))
    regions = dict.fromkeys(US_STATES, tuple(dict.fromkeys(cities)))
    return tables.catalogue(NAME, (stays, restaurants, sights, list(filter(None, roads))), timetable, regions)


def _sections(information: Any) -> list[tuple[str, Any]]:
    information = literal(information) if isinstance(information, str) else information
    if isinstance(information, Mapping):
        return list(information.items())
    return [(section["Description"], section["Content"]) for section in information]


def _sheet(description: str, content: Any, columns: Columns) -> Sheet | None:
    """None where the section only says that there is nothing."""
    if isinstance(content, str):
        rows = _printed_rows(content, list(columns.names))
    else:
        header = list(content[0]) if content else []
        rows = [header, *([_text(record[column]) for column in header] for record in content)]
    return Sheet(description, rows, columns) if len(rows) > 1 else None


def _text(cell: Any) -> str:
    return "" if cell is None or cell != cell else str(cell)


def _printed_rows(text: str, names: Sequence[str]) -> list[list[str]]:
    """Cut a table that pandas printed. Its columns are right-aligned, so each ends where its header does."""
    header, *lines = text.split("\n")
    ends = sorted(match.end() for name in names if (match := re.search(rf"(?<!\S){name}(?!\S)", header)))
    if len(ends) < 4:
        return []
    rows = [[line[start:end].strip() for start, end in pairwise([0, *ends])] for line in (header, *lines)]
    # Where rows are numbered, the numbers are flush left; elsewhere the widest cell of the first column is.
    if header[:1] == " " and all(re.match(r"\d+ ", line) for line in lines):
        for row in rows[1:]:
            row[0] = row[0].partition(" ")[2].strip()
    escapes = {r"\n": "\n", r"\t": "\t", r"\r": "\r", "NaN": ""}
    return [[re.sub(r"\\[ntr]|^NaN$", lambda match: escapes[match[0]], cell) for cell in row] for row in rows]
