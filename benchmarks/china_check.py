"""Judge a ChinaTravel-M plan. This shares no code with Planloom or with china_snippets.py.

It reads the database's files, the snippets' text and the plan's submission form, each in its own way.
"""

import csv
import json
import re
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

FOLDERS = dict(
    zip(
        "北京 成都 重庆 广州 杭州 南京 上海 深圳 苏州 武汉".split(),
        "beijing chengdu chongqing guangzhou hangzhou nanjing shanghai shenzhen suzhou wuhan".split(),
        strict=True,
    )
)
MEAL_HOURS = {"breakfast": ("06:00", "10:30"), "lunch": ("11:00", "15:00"), "dinner": ("17:00", "22:00")}
HOURS = MEAL_HOURS | {"attraction": ("08:00", "20:00")}
SETS = {
    "attraction_type": ("attractions", "type"),
    "attraction_name": ("attractions", "name"),
    "restaurant_type": ("restaurants", "cuisine"),
    "restaurant_name": ("restaurants", "name"),
    "accommodation_type": ("accommodations", "featurehoteltype"),
    "accommodation_name": ("accommodations", "name"),
}
TABLES = dict.fromkeys(MEAL_HOURS, "restaurants") | {"attraction": "attractions", "accommodation": "accommodations"}

Used = dict[str, list[dict[str, Any]]]


@cache
def places(database: Path, table: str, city: str) -> dict[str, dict[str, str]]:
    [file] = (database / table / FOLDERS[city]).glob("*.csv")
    with file.open(encoding="utf-8-sig") as lines:
        return {row["name"]: row for row in reversed(list(csv.DictReader(lines)))}


@cache
def journeys(database: Path, start: str, end: str) -> list[dict[str, Any]]:
    folder = database / "intercity_transport"
    flights = map(json.loads, (folder / "airplane.jsonl").read_bytes().splitlines())
    found = [
        one | {"by": "airplane", "id": one["FlightID"]} for one in flights if start in one["From"] and end in one["To"]
    ]
    trains = json.loads(file.read_bytes()) if (file := folder / f"train/from_{start}_to_{end}.json").exists() else []
    return found + [one | {"by": "train", "id": one["TrainID"]} for one in trains if one["Cost"]]


def _minutes(time: str) -> int:
    return int(time[:-3]) * 60 + int(time[-2:])


def _number_after(pattern: str, query: dict[str, Any]) -> int | None:
    match = re.search(rf"{pattern}\s*(\d+)", "\n".join(query["hard_logic_py"]))
    return int(match[1]) if match else None


def _alternatives(snippet: str) -> tuple[str, str, list[set[str]]] | None:
    last = snippet.rpartition("result")[2]
    if not (match := re.search(rf"<=\s*({'|'.join(SETS)})_set", last)):
        return None
    return *SETS[match[1]], [set(re.findall(r"'([^']+)'", part)) for part in re.findall(r"\{(.*?)\}", last)]


def faults(database: Path, query: dict[str, Any], plan: list[dict[str, Any]] | None) -> list[str]:
    """Every way in which the plan is wrong; none if it is valid."""
    home, city, days = query["start_city"], query["target_city"], query["days"]
    if not plan or [day["current_city"] for day in plan] != [
        f"from {home} to {city}",
        *[city] * (days - 2),
        f"from {city} to {home}",
    ]:
        return ["route" if plan else "no plan"]
    used: Used = {"journeys": [], **{table: [] for table in TABLES.values()}}
    for day, ends in (plan[0], (home, city)), (plan[-1], (city, home)):
        said = re.search(r"Number: (\S+), from .*Departure Time: (\S+), Arrival Time: (\S+)", day["transportation"])
        found = [
            one
            for one in journeys(database, *ends)
            if said and (one["id"], one["BeginTime"], one["EndTime"]) == said.groups()
        ]
        if not found:
            return ["unknown journey"]
        used["journeys"].append(min(found, key=lambda one: one["Cost"]))
    out, back = used["journeys"]
    arrives = _minutes(out["BeginTime"]) + round(60 * out["Duration"])
    leaves = 1440 * (days - 1) + _minutes(back["BeginTime"])
    wrong = ["the way back leaves before the way out arrives"] * (leaves < arrives)
    for number, day in enumerate(plan):
        for slot, table in TABLES.items():
            names = [one.removesuffix(f", {city}") for one in day[slot].split(";") if one not in ("", "-")]
            if any(name not in places(database, table, city) for name in names):
                return [f"unknown {slot}"]
            used[table] += [places(database, table, city)[name] for name in names]
            if slot == "accommodation":
                wrong += [f"beds on day {number + 1}"] * (len(names) != (number < days - 1))
                continue
            opens, closes = (1440 * number + _minutes(time) for time in HOURS[slot])
            wrong += [f"no time for {slot} on day {number + 1}"] * bool(names and (arrives > closes or leaves < opens))
            wrong += [f"no {slot} on day {number + 1}"] * (0 < number < days - 1 and not names)
    wrong += [
        f"repeated {table}"
        for table in ("restaurants", "attractions")
        if len({row["name"] for row in used[table]}) < len(used[table])
    ]
    return wrong + [
        snippet.rpartition("\n")[2].strip() for snippet in query["hard_logic_py"] if not _holds(snippet, query, used)
    ]


def _holds(snippet: str, query: dict[str, Any], used: Used) -> bool:
    people, last = query["people_number"], snippet.rpartition("\n")[2].replace(" ", "")
    rooms = _number_after(r"room_count\(activity\)\s*!=", query) or ceil(people / 2)
    prices = {
        table: [float(row["Cost" if table == "journeys" else "price"]) for row in rows] for table, rows in used.items()
    }
    spent = {table: sum(values) * (rooms if table == "accommodations" else people) for table, values in prices.items()}
    number = float(match[1]) if (match := re.search(r"=[^=]*?([\d.]+)[^=\d]*(?:=False)?$", last)) else 0
    if wanted := _alternatives(snippet):
        return any(labels <= {row[wanted[1]] for row in used[wanted[0]]} for labels in wanted[2])
    if "total_cost<=" in last:
        return round(sum(spent.values()), 2) <= number * (people if "people_number" in last else 1)
    if "food_cost/" in last:
        return bool(prices["restaurants"]) and sum(prices["restaurants"]) <= number * len(prices["restaurants"])
    if "hotel_cost/" in last:
        return spent["accommodations"] <= number * people * (query["days"] - 1)
    if "room_type(" in last:
        return all(int(row["numbed"]) == number for row in used["accommodations"])
    if "room_count(" in last:
        return number == rooms
    if "==intercity_transport_set" in last:
        return set(re.findall(r"'(\w+)'", last)) == {one["by"] for one in used["journeys"]}
    if match := re.search(r"(go|return)_(start|end)_time([<>])='(.+)'", last):
        time = used["journeys"][match[1] == "return"]["BeginTime" if match[2] == "start" else "EndTime"]
        return time <= match[4] if match[3] == "<" else time >= match[4]
    if "day_count" in last or "people_count" in last:
        return number == (query["days"] if "day_count" in last else people)
    return "innercity" in last  # Outside this form. A snippet of any other shape fails.


def evidently_impossible(database: Path, query: dict[str, Any]) -> bool:
    """Whether the query contradicts itself, asks for what is not there, or allows less than the cheapest parts cost."""
    home, city, people, nights = query["start_city"], query["target_city"], query["people_number"], query["days"] - 1
    rows = {table: list(places(database, table, city).values()) for table in TABLES.values()}
    if beds := _number_after(r"room_type\(activity\)\s*!=", query):
        rows["accommodations"] = [row for row in rows["accommodations"] if int(row["numbed"]) == beds]
    means = re.findall(r"\{'(\w+)'\}==intercity", "".join(query["hard_logic_py"])) or ["airplane", "train"]
    ways = [[one for one in journeys(database, *ends) if one["by"] in means] for ends in ((home, city), (city, home))]
    if not all(ways) or _number_after(r"people_count\(plan\)==", query) not in (None, people):
        return True
    for table, column, alternatives in filter(None, map(_alternatives, query["hard_logic_py"])):
        if not any(labels <= {row[column] for row in rows[table]} for labels in alternatives):
            return True
    by_price = {table: sorted(listed, key=lambda row: float(row["price"])) for table, listed in rows.items()}
    cheapest = {
        "journeys": [min(way, key=lambda one: one["Cost"]) for way in ways],
        "accommodations": by_price["accommodations"][:1] * nights,
        "restaurants": by_price["restaurants"][: 3 * (nights - 1)],
        "attractions": by_price["attractions"][: nights - 1],
    }
    caps = (one for one in query["hard_logic_py"] if "total_cost" in one or "hotel_cost" in one)
    return not all(_holds(snippet, query, cheapest) for snippet in caps)
