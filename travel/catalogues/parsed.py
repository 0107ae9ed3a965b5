"""Parsed tables kept in the cache, for as long as their files stay the same."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...llm import cache_folder
from ..files import replacing
from .records import Restaurant, Road, Sight, Stay

Tables = tuple[list[Stay], list[Restaurant], list[Sight], list[Road]]

RECORDS = Stay, Restaurant, Sight, Road
VERSION = 1


def state_of(file: Path) -> list[int]:
    """Changes whenever the file's content may have."""
    stat = file.stat()
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]


def cache_file(source: Path, suffix: str) -> Path:
    return cache_folder() / "indexes" / f"{sha256(bytes(source.resolve())).hexdigest()[:16]}{suffix}"


def _restored(cell: Any) -> Any:
    return tuple(cell) if type(cell) is list else cell


def kept_on_disk(files: Sequence[Path], parse: Callable[[], Tables]) -> Tables:
    """For records with nothing from `extras` on. A cache that is stale, damaged or unwritable is done without."""
    file, state = cache_file(files[0], ".json"), [VERSION, *(state_of(one) for one in files if one.exists())]
    with suppress(OSError, ValueError, TypeError):
        stored_state, *stored = json.loads(file.read_bytes())
        if stored_state == state:
            stays, restaurants, sights, roads = (
                [record(*map(_restored, row)) for row in rows] for record, rows in zip(RECORDS, stored, strict=True)
            )
            return stays, restaurants, sights, roads  # type: ignore[return-value]
    tables = parse()
    plain = [[row if isinstance(row, Road) else row[: row._fields.index("extras")] for row in rows] for rows in tables]
    with suppress(OSError), replacing(file) as unfinished:
        unfinished.write_text(json.dumps([state, *plain]))
    return tables
