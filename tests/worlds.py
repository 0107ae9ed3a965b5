"""A catalogue small enough to check by hand."""

import datetime as dt

from planloom.travel import Request
from planloom.travel.catalogues import Catalogue, ListedTimetable, Restaurant, Road, Service, Sight, Stay

DAY = dt.date(2030, 6, 3)  # A Monday


def tiny(**changes):
    """Home to Port and back: a 5-hour road ($20 by car, $400 by taxi), and a flight each way."""
    parts = {
        "stays": [
            Stay("Long Let", "Port", 40_00, "Entire home/apt", (), 3, 2, 4.0),
            Stay("Grand Inn", "Port", 300_00, "Entire home/apt", ("smoking",), 1, 2, 5.0),
            Stay("Inn", "Port", 90_00, "Private room", ("pets",), 1, 2, 4.0),
            Stay("Bunk", "Port", 50_00, "Shared room", ("pets",), 1, 1, 2.0),
            Stay("Let", "Port", 45_00, "Private room", (), 5, 2, 3.0),
            Stay("Hut", "Hill", 60_00, "Private room", (), 1, 2, 3.0),
        ],
        "restaurants": [
            Restaurant(name, city, price * 100, (cuisine,), 4.0)
            for city in ("Home", "Port", "Hill")
            for name, price, cuisine in [
                ("Cafe", 10, "Cafe"),
                ("Deli", 11, "American"),
                ("Grill", 12, "BBQ"),
                ("Wok", 30, "Chinese"),
                ("Bistro", 50, "French"),
                ("Taco", 35, "Mexican"),
                ("Curry", 36, "Indian"),
            ]
        ],
        "sights": [
            Sight(name, city, None) for city in ("Port", "Hill") for name in ("Zoo", "Castle", "Museum", "Park")
        ],
        "timetable": ListedTimetable(
            [
                Service("flight", "F00001", "Home", "Port", 12 * 60, 16 * 60, 240, 100_00, DAY),
                Service("flight", "F00002", "Port", "Home", 9 * 60, 13 * 60, 240, 110_00, DAY + dt.timedelta(days=2)),
                Service("flight", "F00003", "Home", "Port", 12 * 60, 16 * 60, 240, 5_00, DAY + dt.timedelta(days=30)),
            ]
        ),
        "roads": [
            Road(a, b, 400, 300, 20_00, 400_00) for one in ("Port", "Hill") for a, b in (("Home", one), (one, "Home"))
        ],
        "regions": {"Inland": ["Home", "Hill"], "Coast": ["Port"]},
    }
    return Catalogue("tiny", **parts | changes)


def to_port(**changes):
    return Request.of({"org": "Home", "dest": "Port", "date": DAY, "days": 3}).changed(**changes)


def written_plan(**cells):
    """A valid plan for `to_port` that costs 210 + 33 + 600. `lunch2="-"` changes day 2's lunch."""
    blank = dict.fromkeys(["transportation", "breakfast", "attraction", "lunch", "dinner", "accommodation"], "-")
    bed = {"accommodation": "Grand Inn, Port"}
    full = {"breakfast": "Cafe, Port", "attraction": "Zoo, Port;", "lunch": "Deli, Port", "dinner": "Grill, Port"}
    days = [
        {"days": 1, "current_city": "from Home to Port"}
        | blank
        | {"transportation": "Flight Number: F00001, from Home to Port"}
        | bed,
        {"days": 2, "current_city": "Port"} | blank | full | bed,
        {"days": 3, "current_city": "from Port to Home"}
        | blank
        | {"transportation": "Flight Number: F00002, from Port to Home"},
    ]
    for name, cell in cells.items():
        days[int(name[-1]) - 1][name[:-1]] = cell
    return days
