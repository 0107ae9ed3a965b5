"""Inputs of any size, drawn from a seed: a catalogue of one's own, and a roster problem."""

import csv
from pathlib import Path
from random import Random

from planloom.constraints import AllDifferent, Choice, Linear, Objective, Problem, Rule, Table, total

HOME, REGION, CITIES = "Homeport", "Farland", ("Alder", "Birchwood", "Cedar Falls", "Dunmore")
CUISINES = ("Cafe", "French", "Greek", "Indian", "Italian", "Thai")
SYLLABLES = "ba be do fi ga ho ka li lu ma ne no pi ra ro sa ti va wu zo".split()


def write_catalogue(folder: Path, rows: int, random: Random) -> None:
    """Four cities, each with `rows` stays, restaurants and sights, and a train each way for every ten rows."""

    def place(city: str, dearest: int) -> dict[str, object]:
        name = " ".join("".join(random.choices(SYLLABLES, k=3)).title() for _ in range(2))
        return {
            "name": name,
            "city": city,
            "price": random.randint(dearest // 8, dearest),
            "rating": random.randint(25, 50) / 10,
        }

    def train(start: str, end: str) -> dict[str, object]:
        hour, minute = random.randint(6, 18), random.randrange(60)
        times = {"departs": f"{hour}:{minute:02}", "arrives": f"{hour + random.randint(1, 4)}:{minute:02}"}
        return {
            "from": start,
            "to": end,
            "mode": "train",
            "price": random.randint(20, 120),
            "number": f"T{random.randrange(10**6)}",
        } | times

    each, ends = [city for city in CITIES for _ in range(rows)], (HOME, *CITIES)
    tables = {
        "cities": [{"city": city, "region": REGION} for city in CITIES],
        "stays": [
            place(city, 300) | {"minimum nights": random.randint(1, 3), "sleeps": random.randint(1, 4)} for city in each
        ],
        "restaurants": [place(city, 70) | {"cuisines": random.choice(CUISINES)} for city in each],
        "sights": [
            place(city, 30) | {"latitude": 45 + random.random() / 10, "longitude": 5 + random.random() / 10}
            for city in each
        ],
        "transport": [train(start, end) for start in ends for end in ends if start != end for _ in range(rows // 10)],
    }
    folder.mkdir(parents=True)
    for name, records in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(records[0]))
            writer.writeheader()
            writer.writerows(records)


def roster(people: int, random: Random) -> Problem:
    """Ten shifts for different people, with the most skill that a budget buys."""
    records = (
        {"name": f"person {one}", "fee": random.randint(50, 300), "skill": random.randint(1, 999)}
        for one in range(people)
    )
    table, shifts = Table.from_records("people", records), [f"shift {number}" for number in range(10)]
    rules = (
        Rule("budget", (Linear(total(shifts, "fee"), at_most=1600),)),
        Rule("rest", (AllDifferent(tuple(shifts), "name"),)),
    )
    return Problem(tuple(Choice(shift, table) for shift in shifts), rules, Objective.maximise(total(shifts, "skill")))
