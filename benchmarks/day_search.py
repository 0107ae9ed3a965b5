"""Team orienteering by local search: the gap to the best known prizes, judged independently, and PyVRP beside it."""

import argparse
import csv
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from time import process_time
from typing import Any

from common import SHARED, table, tool

from planloom.engine import solve
from planloom.engine.search.local import load

sys.path.append(str(Path(__file__).parent.parent / "examples"))
from orienteering import as_problem, tours_of

FOLDER = SHARED / "data/toptw"


def by_planloom(file: Path, count: int, seconds: float) -> tuple[list[list[int]], float]:
    problem, began = as_problem(file, count), process_time()
    return tours_of(solve(problem, time_limit=seconds), count), process_time() - began


def by_pyvrp(file: Path, count: int, seconds: float) -> tuple[list[list[int]], float]:
    """Prizes are scaled up until distance only breaks ties."""
    import pyvrp

    case, model = tool("toptw").load(file), pyvrp.Model()
    places = [model.add_location(0, 0) for _ in case.prize]
    model.add_depot(places[0])
    model.add_vehicle_type(count, tw_early=case.opens[0], tw_late=case.last_start[0])
    for at, place in enumerate(places[1:], 1):
        window = {"tw_early": case.opens[at], "tw_late": case.last_start[at], "service_duration": case.stay[at]}
        model.add_client(place, prize=case.prize[at] * 1000, required=False, **window)
    for one, row in zip(places, case.travel, strict=True):
        for other, time in zip(places, row, strict=True):
            model.add_edge(one, other, distance=time, duration=time)
    data, began = model.data(), process_time()
    best = pyvrp.solve(data, pyvrp.stop.MaxRuntime(seconds), display=False).best
    return [[visit.idx + 1 for visit in route if visit.is_client()] for route in best.routes()], process_time() - began


def measure(solver: Any, seconds: float, records: list[dict[str, str]]) -> dict[str, Any]:
    gaps, used = defaultdict(list), []
    for record in records:
        file = FOLDER / f"instances/{record['instance']}.txt"
        tours, cpu = solver(file, int(record["tours"]), seconds)
        prize = tool("toptw").score(tool("toptw").load(file), tours) or 0
        gaps[record["instance"].rstrip("0123456789")].append(100 * (1 - prize / float(record["best"])))
        used.append(cpu)
    every = [gap for listed in gaps.values() for gap in listed]
    row = {"solver": solver.__name__[3:], "limit, s": seconds, "cases": len(every), "mean CPU s": mean(used)}
    return row | {"mean gap, %": mean(every), "worst": max(every)} | {name: mean(own) for name, own in gaps.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", nargs="+", type=float, default=[1.0])
    parser.add_argument("--spread", type=int, default=304, help="take this many cases, evenly")
    parser.add_argument("--offset", type=int, default=0)
    parser.add_argument("--pyvrp", type=float, metavar="SECONDS", help="also run PyVRP, which must be installed")
    arguments = parser.parse_args()
    listed = list(csv.DictReader((FOLDER / "best_known.csv").read_text().splitlines()))
    taken = [
        listed[(at * len(listed) // arguments.spread + arguments.offset) % len(listed)]
        for at in range(arguments.spread)
    ]
    load()
    runs = [(by_planloom, seconds) for seconds in arguments.seconds] + [(by_pyvrp, arguments.pyvrp)] * bool(
        arguments.pyvrp
    )
    table(measure(*run, taken) for run in runs)
