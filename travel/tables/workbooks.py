"""An Excel workbook's sheets, as the text that their cells show."""

import datetime as dt
import re
import warnings
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from ..errors import InputError
from . import currencies

LARGEST = 100 * 2**20  # bytes, once unpacked
MOST_COLUMNS = 200


def read_workbook(path: Path) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST:
                raise InputError(f"{path} is over the limit of {LARGEST // 2**20} MB once unpacked.")
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            tables = {}
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # type: ignore[attr-defined]
                tables[sheet.title] = [[_shown(cell) for cell in row[:MOST_COLUMNS]] for row in sheet.iter_rows()]
            return tables
    except InputError:
        raise
    except BadZipFile, KeyError, ValueError, SyntaxError, TypeError:
        raise InputError(f"{path} is not an .xlsx workbook. Save it as one, or as CSV.") from None


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case dt.datetime():
            return value.strftime(
                "%H:%M" if value.year <= 1900 else "%Y-%m-%d" if value.time() == dt.time() else "%Y-%m-%d %H:%M"
            )
        case dt.timedelta():
            return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
        case dt.time():
            return value.strftime("%H:%M")
        case int() | float() if not isinstance(value, bool):
            digits = f"{value:.6f}".removesuffix(".000000")  # Six decimals cannot be taken for thousands.
            return f"{digits} {_currency(cell.number_format)}".strip()
        case _:
            return str(value)


def _currency(number_format: str) -> str:
    """The `$` of `[$€-407]` only opens a locale's part."""
    return currencies.named_in(re.sub(r'\[\$|-\w+\]|["\\\]]', " ", number_format)) or ""
