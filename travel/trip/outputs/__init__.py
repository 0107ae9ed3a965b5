"""Trips as files, chosen by extension."""

import json
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from ...errors import InputError
from ...files import replacing
from ..stored import StoredTrip
from .ownership import is_replaceable, sealed

FORMS = {
    ".json": "",
    ".jsonl": "",
    ".txt": "text",
    ".md": "markdown",
    ".html": "page",
    ".htm": "page",
    ".ics": "calendar",
}


def as_json(trips: Sequence[StoredTrip]) -> str:
    """One line: the first trip, with any others under `alternatives`."""
    first, *others = (trip.to_dict() for trip in trips)
    return json.dumps(first | ({"alternatives": others} if others else {})) + "\n"


def writer_for(path: Path) -> Callable[[Sequence[StoredTrip]], str]:
    """Also refuses a path that cannot be written, so that it can be called before the work is done."""
    if path.suffix.lower() not in FORMS:
        raise InputError(f"Cannot tell what to write to {path}; end it in one of {', '.join(FORMS)}.")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}.")
    if not is_replaceable(path):
        raise InputError(f"{path} is not a plan as Planloom wrote it, so it is kept. Give another name, or delete it.")
    module = FORMS[path.suffix.lower()]
    return import_module(f".{module}", __name__).render if module else as_json


def save(trips: Sequence[StoredTrip], path: Path) -> None:
    """Write the file whole or not at all."""
    content = sealed(writer_for(path)(trips).encode(errors="replace"), path)
    with replacing(path.resolve()) as unfinished:
        unfinished.write_bytes(content)
