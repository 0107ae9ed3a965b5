"""Team orienteering with time windows: choose and order places for some tours, for the highest prize.

python orienteering.py INSTANCE TOURS --seconds S

An instance is in the form of Solomon's and Cordeau's files. The tours are printed as JSON, without the depot.
"""

import argparse
import json
import math
from pathlib import Path

from planloom.constraints import Choice, Integer, Objective, Problem, Rule, Table, Term, Test, Tour, Visit
from planloom.engine import Result, solve


def as_problem(file: Path, tours: int) -> Problem:
    """Each place has an optional choice of its tour, and a start. Times are in tenths, or Cordeau's in hundredths."""
    scale = 100 if file.name.startswith("pr") else 10
    depot, *places = rows = [[*map(float, line.split())] for line in file.read_text().splitlines()[2:] if line.strip()]
    distances = tuple(tuple(int(math.dist(one[1:3], other[1:3]) * scale + 1e-9) for other in rows) for one in rows)
    numbers = Table.from_records("tours", [{"number": number} for number in range(tours)])

    def tour(number: int) -> Tour:
        on_it = Test("number", "==", number)
        visits = [
            Visit(f"start {at}", round(row[3] * scale), f"tour {at}", on_it, place=at)
            for at, row in enumerate(places, 1)
        ]
        return Tour(visits, distances, 0, 0, opens=round(depot[-2] * scale), closes=round(depot[-1] * scale))

    return Problem(
        [Choice(f"tour {at}", numbers, optional=True) for at in range(1, len(rows))],
        Rule("in time", map(tour, range(tours))),
        Objective.maximise(Term(f"tour {at}", weight=round(row[4])) for at, row in enumerate(places, 1)),
        [Integer(f"start {at}", round(row[-2] * scale), round(row[-1] * scale)) for at, row in enumerate(places, 1)],
    )


def tours_of(result: Result, tours: int) -> list[list[int]]:
    picks = result.picks or {}
    places = sorted(range(1, len(picks) // 2 + 1), key=lambda at: picks[f"start {at}"])
    return [[at for at in places if picks[f"tour {at}"] == {"number": number}] for number in range(tours)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instance", type=Path)
    parser.add_argument("tours", type=int)
    parser.add_argument("--seconds", type=float, help="without it the limit is on work, and the answer is repeatable")
    arguments = parser.parse_args()
    found = solve(as_problem(arguments.instance, arguments.tours), time_limit=arguments.seconds)
    print(json.dumps(tours_of(found, arguments.tours)))
