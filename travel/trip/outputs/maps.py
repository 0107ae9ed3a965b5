"""Small maps drawn from the sights' own coordinates, since the page may fetch no tiles."""

from collections import defaultdict
from math import cos, hypot, radians
from typing import NamedTuple

from ..stored import StoredTrip

WIDTH, HEIGHT, MARGIN, MARKER = 320, 240, 30, 19
KM_PER_DEGREE = 111.2
SCALE_BARS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


class Point(NamedTuple):
    x: float
    y: float
    label: str
    day: int


class Map(NamedTuple):
    title: str
    points: list[Point]
    bar_km: float
    bar_length: float
    is_route: bool = False


def sight_numbers(trip: StoredTrip) -> dict[str, int]:
    """The number on each sight's marker, by choice."""
    return {item.choice: number for number, item in enumerate((item for item in trip.items() if item.position), 1)}


def maps(trip: StoredTrip) -> list[Map]:
    """One of the route if it has several stops, and one of each city."""
    numbers, cities = sight_numbers(trip), defaultdict(list)
    for day in trip.itinerary:
        for item in (item for item in day.items if item.position):
            cities[item.city].append((item.position, str(numbers[item.choice]), day.number))
    stops = [(places[0][0], city, places[0][2]) for city, places in cities.items()]
    route = [_drawn("The route", stops)._replace(is_route=True)] if len(stops) > 1 else []
    return route + [_drawn(city, places) for city, places in cities.items()]


def _drawn(title: str, places: list[tuple[tuple[float, float], str, int]]) -> Map:
    squeeze = cos(radians(places[0][0][0]))
    xs = [longitude * squeeze * KM_PER_DEGREE for (_, longitude), _, _ in places]
    ys = [-latitude * KM_PER_DEGREE for (latitude, _), _, _ in places]
    scale = min((WIDTH - 3 * MARGIN) / max(max(xs) - min(xs), 0.5), (HEIGHT - 2 * MARGIN) / max(max(ys) - min(ys), 0.5))
    spots = [
        [WIDTH / 2 + (x - (min(xs) + max(xs)) / 2) * scale, HEIGHT / 2 + (y - (min(ys) + max(ys)) / 2) * scale]
        for x, y in zip(xs, ys, strict=True)
    ]
    _spread(spots)
    bar = max((km for km in SCALE_BARS if km * scale <= WIDTH / 4), default=SCALE_BARS[0])
    points = [
        Point(round(x, 1), round(y, 1), label, day) for (x, y), (_, label, day) in zip(spots, places, strict=True)
    ]
    return Map(title, points, bar, round(bar * scale, 1))


def _spread(spots: list[list[float]]) -> None:
    """Nudge markers that would hide each other."""
    for _ in range(12):
        for number, first in enumerate(spots):
            for second in spots[:number]:
                across, down = first[0] - second[0] or 0.1, first[1] - second[1] or 0.1 * number
                if (apart := hypot(across, down)) < MARKER:
                    push = (MARKER - apart) / apart / 2
                    first[:], second[:] = (
                        [first[0] + across * push, first[1] + down * push],
                        [second[0] - across * push, second[1] - down * push],
                    )
