"""The built-in sample: real cities and sights, with invented hotels, restaurants and fares that hold on any date."""

import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from pathlib import Path
from zlib import crc32

from ..tables.cells import MINOR_UNITS
from .catalogue import Catalogue
from .geography import distances
from .records import ENTIRE, PRIVATE, SHARED, Restaurant, Road, Service, Sight, Stay
from .timetable import ListedTimetable

NOTICE = (
    "The sights are real, but the hotels, restaurants, flights and prices are invented. This plan cannot be booked."
)
WORDS = (
    "Juniper Copper Willow Lantern Harbor Maple Saffron Bluebell Cedar Marigold Anchor Clover Ember Foxglove "
    "Hazel Indigo Laurel Meadow Orchard Pepper Quince Robin Sable Thistle Violet Wren Amber Birch Coral Dune "
    "Fern Garnet"
).split()
# What a place is called, its usual price, and its cuisines.
KITCHENS = (
    ("Cafe", 13, ("Cafe", "American")),
    ("Bakery", 10, ("Bakery", "Cafe", "Desserts")),
    ("Tea Room", 15, ("Tea", "Bakery")),
    ("Diner", 17, ("American", "Cafe")),
    ("Trattoria", 32, ("Italian", "Pizza")),
    ("Taqueria", 16, ("Mexican", "Fast Food")),
    ("Bistro", 48, ("French",)),
    ("Dumpling House", 21, ("Chinese",)),
    ("Curry House", 24, ("Indian", "Vegetarian")),
    ("Mezze Bar", 28, ("Mediterranean", "Greek", "Vegetarian")),
    ("Smokehouse", 30, ("BBQ", "American")),
    ("Oyster Bar", 52, ("Seafood",)),
    ("Sushi Bar", 42, ("Japanese", "Seafood")),
    ("Noodle Bar", 19, ("Thai", "Vietnamese")),
)
# What a place is called, its room type, usual price, beds, minimum nights, and what it forbids.
LISTINGS = (
    ("Hostel", SHARED, 38, 1, 1, ("pets", "smoking", "children under 10")),
    ("Bunkhouse", SHARED, 45, 1, 1, ("parties",)),
    ("Motel", PRIVATE, 85, 2, 1, ()),
    ("Guesthouse", PRIVATE, 115, 2, 1, ("smoking", "parties", "pets")),
    ("Inn", PRIVATE, 140, 3, 1, ("smoking", "parties")),
    ("Hotel", PRIVATE, 210, 2, 1, ("smoking", "pets")),
    ("Studio", ENTIRE, 135, 2, 1, ("parties", "children under 10", "visitors")),
    ("Cottage", ENTIRE, 190, 4, 2, ("smoking",)),
    ("Loft", ENTIRE, 240, 4, 1, ("pets", "smoking")),
    ("House", ENTIRE, 340, 8, 2, ()),
)
DEPARTURES = (7 * 60 + 10, 10 * 60 + 35, 14 * 60 + 20, 18 * 60 + 45)
SHORTEST_FLIGHT_KM, LONGEST_DRIVE_KM, ROAD_DETOUR = 200, 2000, 1.18


def _spread(key: str, low: float, high: float) -> float:
    """A number that looks random and never changes, so that saved plans stay valid."""
    return low + (high - low) * (crc32(key.encode()) % 1000) / 999


def _named(city: str, number: int, kind: str) -> tuple[str, str]:
    name = f"{WORDS[(crc32(city.encode()) + 5 * number) % len(WORDS)]} {kind}"
    return name, f"{city} {name}"


def _price(key: str, usual: float) -> int:
    return round(usual * _spread(f"{key} price", 0.8, 1.25)) * MINOR_UNITS


def _stays(city: str) -> Iterator[Stay]:
    for number, (kind, room_type, usual, beds, nights, forbids) in enumerate(LISTINGS):
        name, key = _named(city, number, kind)
        rating = round(_spread(key, 3.2, 4.2) + min(usual / beds, 100) / 140, 1)
        yield Stay(name, city, _price(key, usual), room_type, forbids, nights, beds, rating, "invented")


def _restaurants(city: str) -> Iterator[Restaurant]:
    for number, (kind, usual, cuisines) in enumerate(KITCHENS * 2):
        name, key = _named(city, number, kind)
        yield Restaurant(
            name, city, _price(key, usual), cuisines, round(_spread(key, 3.4, 4.5) + usual / 130, 1), "invented"
        )


@cache
def sample() -> Catalogue:
    facts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    cities = facts["cities"]
    apart = distances([city["at"] for city in cities.values()])
    flights, roads, regions = list[Service](), list[Road](), dict[str, list[str]]()
    for (first, start), (second, end) in permutations(enumerate(cities), 2):
        km = float(apart[first, second])
        if (road := round(km * ROAD_DETOUR)) <= LONGEST_DRIVE_KM:
            roads.append(
                Road(
                    start,
                    end,
                    road,
                    round(road / 100 * 60) + 15,
                    round(road * 0.12) * MINOR_UNITS,
                    round(road * 1.5) * MINOR_UNITS,
                )
            )
        for number, departs in enumerate(DEPARTURES if km >= SHORTEST_FLIGHT_KM else ()):
            code, minutes = f"PL{first + 1}{second + 1:02}{number}", 5 * round((40 + km / 13) / 5)
            arrives = departs + minutes + 60 * (cities[end]["zone"] - cities[start]["zone"])
            flights.append(Service("flight", code, start, end, departs, arrives, minutes, _price(code, 70 + km * 0.06)))
    for city in facts["sights"]:
        regions.setdefault(cities[city]["region"], []).append(city)
    return Catalogue(
        "built-in sample",
        stays=(stay for city in facts["sights"] for stay in _stays(city)),
        restaurants=(restaurant for city in facts["sights"] for restaurant in _restaurants(city)),
        sights=(
            Sight(name, city, (at[0], at[1])) for city, sights in facts["sights"].items() for name, at in sights.items()
        ),
        timetable=ListedTimetable(flights),
        roads=roads,
        regions=regions,
        notice=NOTICE,
    )
