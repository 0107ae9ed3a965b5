"""Find the tables of a user's catalogue in a folder of CSV files, or among a workbook's sheets."""

import datetime as dt
import warnings as python_warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from rapidfuzz import fuzz, process

from .. import cells
from ..errors import InputError
from ..tabular import Columns, Sheet, parse_csv, read_text
from .own_format import TABLE_NAMES, TABLES

LARGEST = 100 * 2**20  # bytes of a CSV file, or of a workbook once unpacked
MOST_COLUMNS = 200
OPTIONAL = ("cities", "transport")

Source = tuple[str, str, Callable[[Columns], Sheet]]
"""A table's name, where it is, and how to read it."""


def find_sheets(path: Path, problems: list[str], warnings: list[str]) -> dict[str, Sheet]:
    known = {name: kind for kind, names in TABLE_NAMES.items() for name in cells.listed(names)}
    sheets, seen = dict[str, Sheet](), dict[str, str]()
    for name, where, read in _sources(path):
        if not (near := process.extractOne(cells.folded(name), list(known), scorer=fuzz.ratio, score_cutoff=80)):
            warnings.append(f"{where} is not read; the tables are named {', '.join(TABLES)}.")
        elif (kind := known[near[0]]) in seen:
            problems.append(f"{seen[kind]} and {where} are both {kind}; put their rows in one table.")
        else:
            seen[kind] = where
            try:
                sheets[kind] = read(TABLES[kind])
            except InputError as error:
                problems.append(str(error))
    if missing := [kind for kind in TABLES if kind not in seen and kind not in OPTIONAL]:
        problems.append(f"{path} has no table named {' or '.join(missing)}. `planloom data init` writes a template.")
    return {kind: sheets[kind] for kind in TABLES if kind in sheets}


def _sources(path: Path) -> Iterator[Source]:
    if path.is_file():
        yield from _workbook(path)
        return
    files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith((".", "~$")))
    tables = [file for file in files if file.suffix.lower() in (".csv", ".tsv", ".txt")]
    for file in tables:
        yield (
            file.stem,
            str(file),
            lambda columns, file=file: parse_csv(read_text(file, LARGEST), str(file), columns, ragged=True),
        )
    workbooks = [file for file in files if file.suffix.lower() == ".xlsx"]
    yield from _workbook(workbooks[0]) if len(workbooks) == 1 and not tables else ()


def _workbook(path: Path) -> Iterator[Source]:
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST:
                raise InputError(f"{path} is over the limit of {LARGEST // 2**20} MB once unpacked.")
        with python_warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = load_workbook(file, read_only=True, data_only=True)
            tables = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # type: ignore[attr-defined]
                tables[sheet.title] = [
                    [_text(cell) for cell in row[:MOST_COLUMNS]] for row in sheet.iter_rows(values_only=True)
                ]
    except InputError:
        raise
    except (BadZipFile, KeyError, ValueError, SyntaxError, TypeError):
        raise InputError(
            f"{path} is not an .xlsx workbook. A catalogue is one of those, or a folder of CSV files."
        ) from None
    for title, rows in tables.items():
        where = f"{path}, sheet {title!r}"
        yield title, where, lambda columns, where=where, rows=rows: Sheet(where, rows, columns, ragged=True)


def _text(cell: Any) -> str:
    match cell:
        case None:
            return ""
        case dt.datetime():
            return cell.strftime(
                "%H:%M" if cell.year <= 1900 else "%Y-%m-%d" if cell.time() == dt.time() else "%Y-%m-%d %H:%M"
            )
        case dt.timedelta():
            return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
        case dt.time():
            return cell.strftime("%H:%M")
        case float():
            return f"{cell:.6f}".removesuffix(".000000")  # Six decimals cannot be taken for thousands.
        case _:
            return str(cell)
