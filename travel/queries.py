"""Files of queries and of plans: CSV, JSON Lines, or plain JSON. A bad row is kept, with its fault."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .cells import literal
from .errors import InputError
from .phrases import joined
from .request import HOME_OF, Request, flattened, nested
from .tabular import Columns, Record, parse_csv, read_text
from .typed_fields import field_value

log = logging.getLogger(__name__)

# A saved trip is a row too, and its `rules` are only names.
FIELDS = tuple(name for name in HOME_OF if name != "rules")
OTHER_COLUMNS = ("idx", "query", "level", "reference_information", "annotated_plan")
ALIASES = {"org": ("origin",), "dest": ("destination",), "people_number": ("people", "travellers", "party size")}
COLUMNS = Columns(dict.fromkeys((*FIELDS, *OTHER_COLUMNS), ()) | ALIASES, ())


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
            parsed = {
                name: literal(value) if isinstance(value, str) and value[0] in "[{" else value
                for name, value in filled.items()
            }
        except ValueError as error:
            raise InputError(f"Bad request: {error}.") from None
        return {name: value for name, value in flattened(parsed).items() if value is not None}

    @property
    def is_structured(self) -> bool:
        """If not, the request is the text, with `fields` overriding it."""
        return not self.text or {"dest", "date"} <= self.fields.keys()

    @property
    def request(self) -> Request:
        """Of a structured row."""
        return Request.of(nested(self.fields))

    @property
    def unread(self) -> list[str]:
        """The filled columns that mean nothing here, any of which could be a requirement."""
        known = (*FIELDS, *OTHER_COLUMNS, "plan")
        filled = (name for name, cell in self.row.items() if cell not in (None, ""))
        return [] if "format_version" in self.row else [name for name in filled if name not in known]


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
    except (ValueError, RecursionError):
        for number, line in enumerate(text.split("\n"), 1):  # Not splitlines: JSON strings may hold U+2028.
            try:
                yield from [(json.loads(line), "")] if line.strip() else ()
            except (ValueError, RecursionError) as error:
                yield None, f"Line {number} is not JSON: {str(error).partition(': line')[0]}."
    else:
        yield from ((row, "") for row in (whole if isinstance(whole, list) else [whole]))


def read_queries(path: Path, reference: Path | None = None) -> list[Query]:
    """`reference` holds each query's reference information, line for line."""
    text = read_text(path)
    rows = list(
        json_rows(text)
        if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text.lstrip()[:1] in ("{", "[")
        else _csv_rows(text, path)
    )
    if not rows:
        raise InputError(f"{path} has no queries.")
    queries = []
    for position, (row, fault) in enumerate(rows, 1):
        fault = fault or ("" if isinstance(row, dict) else f"Row {position} is not a JSON object.")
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


def _csv_rows(text: str, path: Path) -> Iterator[tuple[dict[str, Any], str]]:
    sheet = parse_csv(text, str(path), COLUMNS, ragged=True)
    if text.strip() and not {"query", "dest"} & sheet.positions.keys():
        raise InputError(f"{path} has neither a 'query' column nor TravelPlanner's columns (org, dest, date).")
    date = sheet.dates("date")

    def dates(cell: str) -> Any:
        return (
            cell
            if cell.startswith("[")
            else [date(one).isoformat() for one in re.split(r"\s*;\s*|(?<=\d{4}-\d\d-\d\d),\s*", cell)]
        )

    parsers: dict[str, Any] = {name: partial(field_value, name, decimal_mark=sheet.decimal_mark) for name in FIELDS}
    parsers |= {"date": dates} | dict.fromkeys(("days", "people_number", "visiting_city_number"), sheet.whole)
    others = {at: header.strip() for at, header in enumerate(sheet.header) if at not in sheet.positions.values()}

    def cleaned(record: Record) -> dict[str, Any]:
        return {others[at]: cell.strip() for at, cell in enumerate(record.values) if others.get(at)} | {
            name: record.optional(name, parsers[name]) if name in parsers else record.text(name)
            for name in sheet.positions
        }

    for record in sheet.records:
        try:
            sheet.check_width(record)
            yield cleaned(record), ""
        except InputError as error:
            yield {name: record.text(name) for name in ("idx", "query")}, str(error)
