"""NATURAL PLAN's trip planning: visit every city for its number of days, on direct flights, and keep each date.

python natural_trip.py trip_planning.jsonl
"""

import json
import re
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from planloom.constraints import AllDifferent, Choice, Guard, Linear, Problem, Relation, Rule, Table, Test, total
from planloom.engine import solve


@dataclass
class Task:
    days: dict[str, int]
    flights: set[tuple[str, str]]
    events: list[tuple[str, int, int]]  # A city, and the first and last day to be there.


def read_task(prompt: str) -> Task:
    wishes, _, flights = prompt.partition("direct flights:")
    days = {city: int(count) for city, count in re.findall(r"(?:in|visit) ([A-Z]\w+) for (\d+) days", wishes)}
    days |= {city: int(count) for count, city in re.findall(r"spend (\d+) days in (\w+)", wishes)}
    events = [
        (next(city for city in days if city in sentence), int(span[1]), int(span[2]))
        for sentence in wishes.split(".")
        if (span := re.search(r"day (\d+) (?:and|to) day (\d+)", sentence))
    ]
    two_way = re.findall(r"([A-Z]\w+) and ([A-Z]\w+)", flights)
    return Task(days, {*two_way, *((b, a) for a, b in two_way), *re.findall(r"from (\w+) to (\w+)", flights)}, events)


def as_problem(task: Task) -> Problem:
    """One choice for each stop. The day of a flight counts for both cities, so a stop moves the clock by its nights."""
    records = [
        {"name": city, "nights": days - 1, "onward": {b for a, b in task.flights if a == city}}
        for city, days in task.days.items()
    ]
    cities = Table.from_records("cities", records)
    stops = tuple(f"stop{number}" for number in range(len(records)))
    direct = tuple(Relation(later, "name", "in", earlier, "onward") for earlier, later in pairwise(stops))
    on_time = tuple(
        Guard(
            stop,
            Test("name", "==", city),
            (Linear(total(stops[:position], "nights"), last - task.days[city], first - 1),),
        )
        for city, first, last in task.events
        for position, stop in enumerate(stops)
    )
    rules = (
        Rule("each city once", (AllDifferent(stops, "name"),)),
        Rule("direct flights", direct),
        Rule("events", on_time),
    )
    return Problem(tuple(Choice(stop, cities) for stop in stops), rules)


def plan(prompt: str) -> list[tuple[str, int, int]]:
    """Each city with its first and last day; empty if there is no such trip."""
    result = solve(as_problem(read_task(prompt)))
    stays, day = [], 1
    for row in (result.picks or {}).values():
        stays.append((row["name"], day, day + row["nights"]))
        day += row["nights"]
    return stays


if __name__ == "__main__":
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        print(case["id"], ", ".join(f"{city} {first}-{last}" for city, first, last in plan(case["prompt_0shot"])))
