"""Files of queries and of plans: CSV, JSON Lines, or plain JSON. A bad row is kept, with its fault."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..phrases import joined
from ..tables import currencies, headers
from ..tables.headers import Columns
from ..tables.tabular import Record, Sheet, parse_csv, read_text
from ..tables.workbooks import read_workbook
from ..trip.stored import version_fault
from .request import HOME_OF, Request, flattened, nested
from .typed_fields import Priced, field_value, in_currency, is_amount

log = logging.getLogger(__name__)

# A saved trip is a row too, and its `rules` are only names.
FIELDS = tuple(name for name in HOME_OF if name != "rules")
OTHER_COLUMNS = ("idx", "query", "level", "reference_information", "annotated_plan", "currency")
ALIASES = {"org": ("origin",), "dest": ("destination",), "people_number": ("people", "travellers", "party size")}
KEYWORDS = ("house_rule", "cuisine", "avoid_cuisines", "only_transport", "refused_transport")  # None holds a comma.
EACH = r"(?:per|for|a) (?:person|head|adult|traveller|traveler)|pp|p p|each"
# The units of a header that only say what its field means anyway.
OWN_UNITS = {
    "night_cap": "(?:per|a) night",
    "meal_cap": f"{EACH}|(?:per|a) meal",
    "days": "days|incl?(?:uding)? travel",
    "people_number": "people|persons|adults|incl?(?:uding)? (?:children|kids)",
    "longest_drive": "h|hrs|hours|(?:per|a) day",
    "stay_rating": "(?:out of|per) 5|stars",
    "restaurant_rating": "(?:out of|per) 5|stars",
}
COLUMNS = Columns(
    dict.fromkeys((*FIELDS, *OTHER_COLUMNS), ()) | ALIASES,
    (),
    {"budget": (frozenset({"budget"}), frozenset({"max", "maximum", "total"}))},
)


class Query(NamedTuple):
    """A row of QUERIES. `fault` is why it cannot be used, if it cannot."""

    idx: int | str
    row: Mapping[str, Any]
    fault: str = ""

    @property
    def text(self) -> str:
        return text if isinstance(text := self.row.get("query"), str) else ""

    @property
    def fields(self) -> dict[str, Any]:
        """The request's fields that the row fills, by their plain names."""
        filled = {name: self.row[name] for name in FIELDS if self.row.get(name) not in (None, "")}
        try:
            fields = flattened({name: _value(name, value) for name, value in filled.items()})
        except ValueError as error:
            raise InputError(f"Bad request: {str(error).removeprefix('Bad request: ').rstrip('.')}.") from None
        currency = str(self.row.get("currency") or "").upper()
        return {
            name: Priced(value, currency) if currency and is_amount(name) and type(value) in (int, float) else value
            for name, value in fields.items()
            if value is not None
        }

    @property
    def is_whole(self) -> bool:
        """Whether the fields make a request without the text."""
        fields = self.fields
        lasts = "days" in fields or (isinstance(fields.get("date"), list) and len(fields["date"]) > 1)
        return lasts and {"dest", "date"} <= fields.keys()

    @property
    def request(self) -> Request:
        """From the fields alone."""
        return self.request_in("")

    def request_in(self, currency: str) -> Request:
        fields = in_currency(self.fields, currency)
        if "date" in fields and "dest" in fields and not self.is_whole:
            raise InputError("The row has a first date but no length. Add `days`; a day trip has 1.")
        return Request.of(nested(fields))

    @property
    def unread(self) -> list[str]:
        """The filled columns that mean nothing here, any of which could be a requirement."""
        known = (*FIELDS, *OTHER_COLUMNS, "plan")
        filled = (name for name, cell in self.row.items() if cell not in (None, ""))
        return [] if "format_version" in self.row else [name for name in filled if name not in known]


def _value(name: str, cell: Any) -> Any:
    if isinstance(cell, str) and (cell[0] in "[{" or name in KEYWORDS or is_amount(name)):
        return field_value(name, cell)
    return cell


def index_of(row: Any, position: int) -> int | str:
    """A row's `idx`, where 7, "7" and 7.0 are one; without any, its position."""
    idx = row.get("idx") if isinstance(row, Mapping) else None
    if idx in (None, ""):
        return position
    return int(match[1]) if (match := re.fullmatch(r"(\d{1,18})(?:\.0+)?", str(idx).strip())) else str(idx)


def json_rows(text: str) -> Iterator[tuple[Any, str]]:
    """Each row with its fault. The text is one row a line, or one array or object over any number of lines."""
    try:
        whole = json.loads(text)
    except ValueError, RecursionError:
        for number, line in enumerate(text.split("\n"), 1):  # Not splitlines: JSON strings may hold U+2028.
            try:
                yield from [(json.loads(line), "")] if line.strip() else ()
            except (ValueError, RecursionError) as error:
                yield None, f"Line {number} is not JSON: {str(error).partition(': line')[0]}."
    else:
        yield from ((row, "") for row in (whole if isinstance(whole, list) else [whole]))


def read_queries(path: Path, reference: Path | None = None) -> list[Query]:
    """`reference` holds each query's reference information, line for line."""
    rows = list(_rows(path))
    if not rows:
        raise InputError(f"{path} has no queries.")
    queries = []
    for position, (row, fault) in enumerate(rows, 1):
        fault = fault or ("" if isinstance(row, dict) else f"Row {position} is not a JSON object.")
        fault = fault or (version_fault(row) and f"Row {position} {version_fault(row)}")
        queries.append(Query(index_of(row, position), row if isinstance(row, dict) else {}, fault))
    if reference is None:
        return queries
    if reference.suffix.lower() == ".csv":
        lines = [query.row.get("reference_information") for query in read_queries(reference)]
    else:
        lines = [line for line in read_text(reference).split("\n") if line.strip()]
    if len(lines) < len(queries):
        raise InputError(f"{reference} has {len(lines)} lines for {len(queries)} queries; line N belongs to query N.")
    return [
        query._replace(row={**query.row, "reference_information": line})
        for query, line in zip(queries, lines, strict=False)
    ]


def warn_of_unread_columns(queries: list[Query], path: str | Path) -> None:
    if unread := dict.fromkeys(name for query in queries for name in query.unread):
        log.warning("%s: no field of a request is named %s, so it is not read.", path, joined(map(repr, unread), "or"))


def _rows(path: Path) -> Iterator[tuple[Any, str]]:
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        sheets = [
            Sheet(f"{path}, sheet {title!r}", rows, COLUMNS, ragged=True) for title, rows in read_workbook(path).items()
        ]
        if len(listing := [one for one in sheets if {"query", "dest"} & one.positions.keys()]) > 1:
            raise InputError(f"{listing[0].source} and {listing[1].source} both hold queries; put them on one sheet.")
        return _table_rows((listing or sheets)[0])
    text = read_text(path)
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text.lstrip()[:1] in ("{", "["):
        return json_rows(text)
    return _table_rows(parse_csv(text, str(path), COLUMNS, ragged=True))


def _priced_for_each(sheet: Sheet) -> list[str]:
    """The totals that are given for one person. Any other unit that changes a field's meaning is refused."""
    found = []
    for name in (name for name in sheet.positions if is_amount(name) or name in OWN_UNITS):
        unit = re.sub(
            rf"\b(?:{OWN_UNITS.get(name, '')}|total|all|max|optional|approx|(?:per|for the) (?:trip|party|group))\b",
            "",
            sheet.unit(name),
        ).strip()
        if unit and not (is_amount(name) and re.fullmatch(EACH, unit)):
            raise InputError(f"{sheet.source}, column {sheet.heading(name)!r}: Planloom cannot convert its unit.")
        found += [name] * bool(unit)
    return found


def _table_rows(sheet: Sheet) -> Iterator[tuple[dict[str, Any], str]]:
    if sheet.header and not {"query", "dest"} & sheet.positions.keys():
        raise InputError(f"{sheet.source} has neither a 'query' column nor TravelPlanner's columns (org, dest, date).")
    for_each = _priced_for_each(sheet)
    date = sheet.dates("date")

    def dates(cell: str) -> Any:
        return (
            cell
            if cell.startswith("[")
            else [date(one).isoformat() for one in re.split(r"\s*;\s*|(?<=\d{4}-\d\d-\d\d),\s*", cell)]
        )

    parsers: dict[str, Any] = {
        name: partial(field_value, name, decimal_mark=sheet.decimal_mark(name))
        for name in FIELDS
        if name in sheet.positions
    }
    parsers |= {"date": dates} | {name: sheet.whole(name) for name in ("days", "people_number", "visiting_city_number")}
    others = {at: header.strip() for at, header in enumerate(sheet.header) if at not in sheet.positions.values()}

    def amount(record: Record, name: str, value: Priced | float, people: int | None) -> Priced | float:
        """For the party, in the currency that the cell or else the header names."""
        stated = headers.parsed(sheet.heading(name)).currency
        size, currency = value if isinstance(value, Priced) else (value, stated)
        if not currencies.agree(currency, stated):
            raise record.fault(name, f"it is in {currency}")
        if name in for_each and not people:
            raise record.fault(name, "it is for one person, so the row needs the number of people")
        size = round(size * (people if name in for_each and people else 1), 2)
        return Priced(size, currency) if currency else size

    def cleaned(record: Record) -> dict[str, Any]:
        row: dict[str, Any] = {
            name: record.optional(name, parsers[name]) if name in parsers else record.text(name)
            for name in sheet.positions
        }
        amounts = {name: value for name, value in row.items() if is_amount(name) and isinstance(value, Priced | float)}
        row |= {name: amount(record, name, value, row.get("people_number")) for name, value in amounts.items()}
        return {others[at]: cell.strip() for at, cell in enumerate(record.values) if others.get(at)} | row

    for record in sheet.records:
        try:
            sheet.check_width(record)
            yield cleaned(record), ""
        except InputError as error:
            yield {name: record.text(name) for name in ("idx", "query")}, str(error)
