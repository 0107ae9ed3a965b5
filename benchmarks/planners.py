"""Plan the benchmark's queries from their text, and put every plan before the independent judge."""

import argparse
import json
import resource
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import Any

from common import DATABASE, cases, fault, table

from planloom.engine import HeuristicProposer, RandomProposer
from planloom.travel import Planner, Trip, load_catalogue
from planloom.travel.catalogues import read_reference
from planloom.travel.catalogues.geography import distances

PROPOSERS = {"model": None, "heuristic": HeuristicProposer(), "random": RandomProposer()}


def km_between_sights(trip: Trip) -> list[float]:
    days = ([item for item in day.items if item.position] for day in trip.itinerary)
    return [
        distances([one.position, other.position])[0, 1]
        for day in days
        for one, other in pairwise(day)
        if one.city == other.city
    ]


def run(arguments: argparse.Namespace, name: str, proposer: str) -> dict[str, Any]:
    database = load_catalogue(DATABASE)
    options = {"solver": arguments.solver, "seed": arguments.seed, "threads": arguments.threads}
    planner = Planner(
        database,
        planner=None if name == "default" else name,
        model=arguments.model if proposer == "model" else "none",
        proposer=PROPOSERS[proposer],
        **options,
    )
    alone, losses = Planner(database, planner="exact", model=planner.model or "none", **options), []
    trips, valid, events, touched = [], 0, Counter(), Counter()
    for case in list(cases())[:: arguments.every]:
        catalogue = read_reference(case.reference) if arguments.data == "reference" else database
        trip = planner.plan(case.row["query"], catalogue=catalogue)
        losses.append((alone.plan(case.row["query"], catalogue=catalogue).score or 0) - (trip.score or 0))
        if reason := fault(case, trip.plan):
            print(f"{case.name}: {reason} {trip.message}")
        valid += not reason
        trips.append(trip)
        events.update(
            {kind: sum(count for other, _, count in trip.trace if other == kind) for kind, _, _ in trip.trace}
        )
        touched.update({kind for kind, _, _ in trip.trace})
        if arguments.keep:
            with arguments.keep.open("a") as file:
                file.write(json.dumps(trip.to_dict() | {"case": case.name, "trace": trip.trace}) + "\n")
    row = {
        "planner": name,
        "proposer": planner.model.name.rpartition("/")[2] if planner.model else proposer,
        "valid": f"{valid} of {len(trips)}",
        "model share": mean(trip.model_share for trip in trips),
        "no repair": len(trips) - touched["repair"],
        "mean score": mean(trip.score or 0 for trip in trips) * 1.0,
        "below exact, mean": mean(losses) * 1.0,
        "below exact, most": max(losses),
        "with agents": sum(trip.planner != "exact" for trip in trips),
        "median km between sights": float(median(km for trip in trips for km in km_between_sights(trip))),
        "median s": median(trip.seconds for trip in trips),
        "worst s": max(trip.seconds for trip in trips),
        "tokens a query": planner.model.usage.tokens // len(trips) if planner.model else 0,
        "in llama.cpp": planner.model.usage.seconds / sum(trip.seconds for trip in trips) if planner.model else 0,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    return row | {
        f"{kind}s (queries)": f"{events[kind]} ({touched[kind]})"
        for kind in ("subplan", "collision", "reallocation", "undone")
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proposers", nargs="*", default=list(PROPOSERS))
    parser.add_argument("--planner", nargs="+", default=["default", "dppm", "himap"])
    parser.add_argument("--threads", type=int)
    parser.add_argument("--solver", default="cpsat")
    parser.add_argument("--model")
    parser.add_argument("--data", choices=["database", "reference"], default="database")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth query")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="append each trip and its trace to this file")
    options = parser.parse_args()
    table(run(options, name, proposer) for name in options.planner for proposer in options.proposers)
