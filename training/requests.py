"""Requests to train on, drawn from a catalogue. Each comes with a small part of it, so that its prompts are short."""

import datetime as dt
from collections.abc import Iterator
from math import ceil
from random import Random
from typing import Any

from ..travel import Catalogue, InputError, Planner, Request
from ..travel.problem.requirements import ROOM_TYPES
from ..travel.request.request import HOUSE_RULES

ROWS_KEPT = {"stay": 7, "restaurant": 7, "sight": 2}
FIRST_DAY = dt.date(2030, 6, 3)  # For a timetable that holds on any date.
MOST_FAILURES = 500  # in a row


def drawn_requests(catalogue: Catalogue, random: Random) -> Iterator[tuple[Request, Catalogue]]:
    """Endless requests that have a plan, with budgets from just above the cheapest trip to three times it."""
    failures = 0
    while failures < MOST_FAILURES:
        failures += 1
        if drawn := _draw(catalogue, random):
            request, part = drawn
            cheapest = Planner(part, planner="exact", objective="cheapest", model="none").plan(request)
            if cheapest.cost:
                failures = 0
                yield request.changed(budget=ceil(cheapest.cost * random.uniform(1.2, 3))), part
    raise InputError(
        f"None of {MOST_FAILURES} round trips drawn from the catalogue has a plan; see `planloom data check`."
    )


def _draw(catalogue: Catalogue, random: Random) -> tuple[Request, Catalogue] | None:
    first, last = catalogue.timetable.dates() or (FIRST_DAY, FIRST_DAY + dt.timedelta(days=6))
    date, city = first + dt.timedelta(days=random.randint(0, (last - first).days)), random.choice(catalogue.cities)
    served = sorted({one.start for one in catalogue.timetable.between(catalogue.cities, [city], [date])})
    if city not in catalogue.stays or not (homes := served or [start for start, end in catalogue.roads if end == city]):
        return None
    home = random.choice(homes)
    neighbours = [
        one for one in catalogue.regions.get(catalogue.region_of.get(city, ""), ()) if one not in (home, city)
    ]
    stops = [city, *random.sample(neighbours, min(random.choice((0, 0, 1, 2)), len(neighbours)))]
    part = catalogue.narrowed(
        home, stops, lambda kind, places: random.sample(places, min(ROWS_KEPT[kind], len(places)))
    )
    dest = catalogue.region_of[city] if len(stops) > 1 else city
    trip = {"org": home, "dest": dest, "visiting_city_number": len(stops), "date": date, "days": 2 * len(stops) + 1}
    return Request.of(trip | {"people_number": random.randint(1, 6)}).changed(**_preferences(part, random)), part


def _preferences(catalogue: Catalogue, random: Random) -> dict[str, Any]:
    possible = {
        "house_rule": random.choice(HOUSE_RULES),
        "room_type": random.choice(list(ROOM_TYPES)),
        "cuisine": random.sample(catalogue.cuisines, min(random.randint(1, 3), len(catalogue.cuisines))) or None,
        "transportation": random.choice(("no flight", "no self-driving")),
    }
    return {field: value for field, value in possible.items() if random.random() < 0.4}
