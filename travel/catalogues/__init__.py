"""Catalogues: the built-in sample, TravelPlanner's tables, and their readers."""

from pathlib import Path

from ..errors import InputError
from . import travelplanner
from .catalogue import Catalogue
from .records import Restaurant, Road, Service, Sight, Stay
from .reference import read_reference
from .sample import sample
from .timetable import ListedTimetable

__all__ = [
    "Catalogue",
    "ListedTimetable",
    "Restaurant",
    "Road",
    "Service",
    "Sight",
    "Stay",
    "load_catalogue",
    "read_reference",
    "sample",
]


def load_catalogue(path: str | Path | None = None) -> Catalogue:
    """Read TravelPlanner's `database` folder; without a path, give the built-in sample."""
    if path is None:
        return sample()
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"There is no catalogue at {path}.")
    for folder in (path, path / "database"):
        if travelplanner.is_database(folder):
            return travelplanner.read_database(folder)
    raise InputError(f"{path} is not TravelPlanner's database folder.")
