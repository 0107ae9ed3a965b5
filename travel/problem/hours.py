"""When meals and sights can happen, and so which of them a journey leaves time for. Times are minutes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..tables.cells import clock

ROAD_MODES = ("self-driving", "taxi")
MOST_SIGHTS = 6


class Window(NamedTuple):
    earliest: int
    latest: int
    usual: int
    lasts: int


@dataclass(frozen=True, eq=False)
class Hours:
    """Each slot's window for starting, and the minutes lost before and after a journey, by mode."""

    windows: Mapping[str, Window]
    margins: Mapping[str, tuple[int, int]]

    def ready_by(self, mode: str, departs: int) -> int:
        return departs - self.margins.get(mode, self.margins[""])[0]

    def free_from(self, mode: str, arrives: int) -> int:
        return arrives + self.margins.get(mode, self.margins[""])[1]


def _window(earliest: str, latest: str, usual: str = "0:00", lasts: int = 0) -> Window:
    return Window(clock(earliest), clock(latest), clock(usual), lasts)


# The slots follow one another at their earliest starts and at their latest, so those that fit singly fit together.
SENSIBLE = Hours(
    {
        "breakfast": _window("06:30", "09:45", "08:00", 45),
        "sight1": _window("09:00", "10:45", "09:45", 105),
        "lunch": _window("11:15", "14:15", "12:30", 60),
        "sight2": _window("13:00", "15:30", "14:00", 105),
        "sight3": _window("15:00", "17:30", "16:15", 90),
        "dinner": _window("17:15", "21:15", "19:00", 75),
    },
    {"flight": (90, 45), "self-driving": (0, 15), "taxi": (0, 15), "": (30, 20)},
)
# For other people's plans: the widest hours at which anyone would still call it that meal.
WIDEST = Hours(
    {"breakfast": _window("06:00", "10:30"), "lunch": _window("11:00", "15:00"), "dinner": _window("17:00", "22:00")}
    | {f"sight{number}": _window("08:00", "20:00") for number in range(1, MOST_SIGHTS + 1)},
    {"": (0, 0)},
)
EARLIEST_DRIVE = clock("04:00")
# A journey that is already booked has no known times.
BOOKED_ARRIVAL, BOOKED_DEPARTURE = clock("17:00"), clock("10:00")


@lru_cache(2**14)
def open_slots(hours: Hours, mode: str, departs: int, arrives: int) -> tuple[tuple[str, bool, bool], ...]:
    """Each slot, with whether it fits before the journey and whether it fits after."""
    ready, free = hours.ready_by(mode, departs), hours.free_from(mode, arrives)
    return tuple((slot, one.earliest + one.lasts <= ready, free <= one.latest) for slot, one in hours.windows.items())


def drive_departures(minutes: int) -> list[int]:
    """When a drive may start: early if it is long, after breakfast, or after a later meal if it ends in time."""
    early = [clock("06:00")] if minutes > 5 * 60 else []
    morning = [clock("08:30")] if minutes <= 21.5 * 60 else []  # It must end before the next day's breakfast.
    return early + morning + [start for start in (clock("13:30"), clock("18:45")) if start + minutes <= clock("23:00")]


def timetable(slots: list[str], free_from: int, ready_by: int) -> dict[str, int]:
    """Start times for slots in one city, as near to the usual ones as the journeys allow."""
    starts: dict[str, int] = {}
    for slot in slots:
        window = SENSIBLE.windows[slot]
        starts[slot] = max(window.usual, -(-free_from // 5) * 5)
        free_from = starts[slot] + window.lasts + 15
    for slot in reversed(slots):
        window = SENSIBLE.windows[slot]
        starts[slot] = min(starts[slot], (ready_by - window.lasts) // 5 * 5)
        ready_by = starts[slot] - 15
    return starts


def spelled(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def spelled_duration(minutes: int) -> str:
    return " ".join(f"{size} {unit}" for size, unit in ((minutes // 60, "h"), (minutes % 60, "min")) if size) or "0 min"
