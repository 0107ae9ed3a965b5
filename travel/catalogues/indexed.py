"""A timetable too large to read for each request: indexed once as Parquet, then read in parts."""

import datetime as dt
import json
import logging
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from filelock import FileLock

from ..errors import InputError
from ..files import replacing
from ..tables.headers import Columns
from ..tables.tabular import Sheet, parse_csv
from .parsed import cache_file, state_of
from .records import Service

log = logging.getLogger(__name__)

INDEX_VERSION = 1
HEAD = 2**16  # Characters in which the header is looked for.
ROW_GROUP = 20_000


class IndexedTimetable:
    """The index keeps the cells as text, so that the rows a request needs go through the table's usual parser.

    `keys` name the columns with a service's number, start, end and date.
    """

    def __init__(
        self,
        source: Path,
        columns: Columns,
        keys: tuple[str, str, str, str],
        parse: Callable[[Sheet], Iterable[Service]],
    ) -> None:
        self._source, self._columns, self._parse = source, columns, parse
        self._number, self._start, self._end, self._date = keys
        self._known: dict[str, list[Service]] = {}
        self._version, self._file = [INDEX_VERSION, *state_of(source)], cache_file(source, ".parquet")
        try:
            self._summary = self._stored_summary() or self._locked(lambda: self._stored_summary() or self._build())
        except OSError:  # A cache that cannot be written is done without.
            self._scratch = TemporaryDirectory()
            self._file = Path(self._scratch.name, self._file.name)
            self._summary = self._build()

    def _locked(self, work: Callable[[], dict]) -> dict:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._file.with_suffix(".lock")):
            return work()

    def between(self, starts: Collection[str], ends: Collection[str], dates: Collection[dt.date]) -> Iterable[Service]:
        on_dates = pl.col("day").is_between(min(dates), max(dates))
        return self._select(on_dates & pl.col(self._start).is_in(list(starts)) & pl.col(self._end).is_in(list(ends)))

    def numbered(self, numbers: Collection[str]) -> dict[str, list[Service]]:
        if new := {number: list[Service]() for number in numbers if number not in self._known}:
            for service in self._select(pl.col(self._number).is_in(list(new))):
                new[service.number].append(service)
            self._known |= new
        return {number: self._known[number] for number in numbers}

    def cities(self) -> set[str]:
        return set(self._summary["cities"])

    def dates(self) -> tuple[dt.date, dt.date] | None:
        first, last = map(dt.date.fromisoformat, self._summary["dates"])
        return first, last

    def _select(self, wanted: pl.Expr) -> Iterable[Service]:
        query = pl.scan_parquet(self._file, glob=False).filter(wanted).sort("row")
        try:
            found = query.collect()
        except OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException:  # It was damaged, or deleted.
            self._summary = self._locked(self._build)
            found = query.collect()
        text = found.with_columns(pl.col("day").cast(pl.String).alias(self._date)).drop("day", "row")
        sheet = Sheet(
            str(self._source), [text.columns, *text.fill_null("").rows()], self._columns, self._summary["separator"]
        )
        sheet.records = [record._replace(number=row) for record, row in zip(sheet.records, found["row"], strict=True)]
        return self._parse(sheet)

    def _stored_summary(self) -> dict | None:
        """None if the index is missing, damaged, or older than its source."""
        try:
            with self._file.open("rb") as file:  # Given a path, polars would read brackets in it as a pattern.
                summary = json.loads(pl.read_parquet_metadata(file)["planloom"])
        except OSError, KeyError, ValueError, pl.exceptions.PolarsError:
            return None
        return summary if summary["version"] == self._version else None

    def _build(self) -> dict:
        log.info("Indexing %s; this happens once.", self._source)
        with self._source.open(encoding="utf-8-sig", errors="replace") as file:
            head = parse_csv("".join(file.readlines(HEAD)), str(self._source), self._columns)
        try:
            table = self._read(head)
            dates = Sheet(
                str(self._source),
                [[self._date], *([text] for text in table[self._date].unique().drop_nulls())],
                Columns({self._date: ()}, ()),
            )
            parse = dates.dates(self._date)
            days = {text: parse(text) for text in dates.column(self._date) if text.casefold() not in ("", "-")}
            table = table.with_columns(
                day=pl.col(self._date).cast(pl.String).replace_strict(days, default=None, return_dtype=pl.Date)
            )
            cities = sorted(
                {city for column in (self._start, self._end) for city in table[column].unique().drop_nulls()}
            )
            span = [str(edge(days.values(), default=dt.date.min)) for edge in (min, max)]
            summary = {"version": self._version, "separator": head.separator, "cities": cities, "dates": span}
            ordered = table.drop_nulls("day").sort("day").lazy().with_columns(pl.col(pl.Categorical).cast(pl.String))
            with replacing(self._file) as unfinished:
                ordered.sink_parquet(
                    unfinished, row_group_size=ROW_GROUP, compression="lz4", metadata={"planloom": json.dumps(summary)}
                )
        except (pl.exceptions.PolarsError, ValueError) as error:
            raise InputError(f"Cannot index {self._source}: {str(error).splitlines()[0]}") from None
        return summary

    def _read(self, head: Sheet) -> pl.DataFrame:
        """Columns that repeat their values are held as categories, which keeps the whole table small in memory."""
        lines = pl.scan_csv(
            self._source, separator=head.separator, skip_lines=head.header_row, infer_schema=False, glob=False
        )
        text = {name: pl.nth(position).str.strip_chars() for name, position in head.positions.items()}
        compact = {name: cell if name == self._number else cell.cast(pl.Categorical) for name, cell in text.items()}
        return lines.select(**compact).with_row_index("row", head.header_row + 2).collect(engine="streaming")
