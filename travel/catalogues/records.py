"""What a catalogue holds. Money is in minor units, times in minutes, and None means unknown."""

import datetime as dt
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

NO_EXTRAS: Mapping[str, Any] = MappingProxyType({})
ENTIRE, PRIVATE, SHARED = "Entire home/apt", "Private room", "Shared room"


class Stay(NamedTuple):
    """A listing. `price` is for one night of up to `occupancy` people; `forbids` is such as ("pets",).

    `tags` are its features, in lower case, and `beds` is for one booking.
    """

    name: str
    city: str
    price: int
    room_type: str | None
    forbids: tuple[str, ...] | None
    minimum_nights: int
    occupancy: int
    rating: float | None
    description: str = ""
    extras: Mapping[str, Any] = NO_EXTRAS
    tags: tuple[str, ...] = ()
    beds: int | None = None
    namesake: int = 1


class Restaurant(NamedTuple):
    name: str
    city: str
    price: int
    cuisines: tuple[str, ...] | None
    rating: float | None
    description: str = ""
    extras: Mapping[str, Any] = NO_EXTRAS
    namesake: int = 1


class Sight(NamedTuple):
    """`closed` lists weekdays, from 0 for Monday. `tags` are its types, in lower case."""

    name: str
    city: str
    position: tuple[float, float] | None
    price: int | None = 0
    rating: float | None = None
    closed: tuple[int, ...] = ()
    description: str = ""
    extras: Mapping[str, Any] = NO_EXTRAS
    tags: tuple[str, ...] = ()
    namesake: int = 1


Place = Stay | Restaurant | Sight


def label(place: Place) -> str:
    """What tells a place from the others of its kind and city. `namesake` counts those that share its name."""
    return place.name if place.namesake == 1 else f"{place.name} ({place.namesake})"


class Service(NamedTuple):
    """A flight, train, bus or ferry, on one date or else on `weekdays`.

    Times are local and count from the midnight before it leaves, so an overnight service `arrives` past 1,440.
    """

    mode: str
    number: str
    start: str
    end: str
    departs: int
    arrives: int
    minutes: int
    fare: int
    date: dt.date | None = None
    weekdays: tuple[int, ...] = tuple(range(7))
    extras: Mapping[str, Any] = NO_EXTRAS

    def shares_a_day(self, other: Service) -> bool:
        if date := self.date or other.date:
            return self.runs_on(date) and other.runs_on(date)
        return not set(self.weekdays).isdisjoint(other.weekdays)

    def runs_on(self, date: dt.date) -> bool:
        return self.date == date if self.date else date.weekday() in self.weekdays


class Road(NamedTuple):
    """Fares are for one vehicle; None where that way of going is not offered."""

    start: str
    end: str
    km: float | None
    minutes: int
    car_fare: int | None
    taxi_fare: int | None
    taxi_minutes: int | None = None

    def minutes_by(self, mode: str) -> int:
        return self.taxi_minutes if mode == "taxi" and self.taxi_minutes is not None else self.minutes


def local_arrival(departs: int, clock: int, minutes: int) -> int:
    """A timetable's arrival time, moved to a later day where the time under way is more than time zones explain."""
    return clock + 24 * 60 * max((departs + minutes - clock + 12 * 60 - 1) // (24 * 60), 0)
