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
from planloom.travel.geography import distances

PROPOSERS = {"model": None, "heuristic": HeuristicProposer(), "random": RandomProposer()}


def km_between_sights(trip: Trip) -> list[float]:
    days = ([item for item in day.items if item.position] for day in trip.itinerary)
    return [
        distances([one.position, other.position])[0, 1]
        for day in days
        for one, other in pairwise(day)
        if one.city == other.city
    ]


def run(arguments: argparse.Namespace, proposer: str) -> dict[str, Any]:
    database = load_catalogue(DATABASE)
    model = arguments.model if proposer == "model" else "none"
    planner = Planner(
        database,
        planner=arguments.planner,
        solver=arguments.solver,
        model=model,
        proposer=PROPOSERS[proposer],
        seed=arguments.seed,
    )
    trips, valid, events, touched = [], 0, Counter(), Counter()
    for case in list(cases())[:: arguments.every]:
        trip = planner.plan(
            case.row["query"], catalogue=read_reference(case.reference) if arguments.data == "reference" else database
        )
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
        "proposer": planner.model.name.rpartition("/")[2] if planner.model else proposer,
        "valid": f"{valid} of {len(trips)}",
        "model share": mean(trip.model_share for trip in trips),
        "no repair": len(trips) - touched["repair"],
        "mean score": mean(trip.score or 0 for trip in trips) * 1.0,
        "median km between sights": float(median(km for trip in trips for km in km_between_sights(trip))),
        "median s": median(trip.seconds for trip in trips),
        "worst s": max(trip.seconds for trip in trips),
        "tokens a query": planner.model.usage.tokens // len(trips) if planner.model else 0,
        "in llama.cpp": planner.model.usage.seconds / sum(trip.seconds for trip in trips) if planner.model else 0,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    if arguments.planner == "dppm":
        return row | {"subplans an aspect": events["subplan"] / 4 / len(trips), "rejections": events["rejected"]}
    return row | {
        f"{kind}s (queries)": f"{events[kind]} ({touched[kind]})" for kind in ("collision", "rollback", "reallocation")
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proposers", nargs="*", default=list(PROPOSERS))
    parser.add_argument("--planner", default="dppm")
    parser.add_argument("--solver", default="cpsat")
    parser.add_argument("--model")
    parser.add_argument("--data", choices=["database", "reference"], default="database")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth query")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="append each trip and its trace to this file")
    options = parser.parse_args()
    table(run(options, proposer) for proposer in options.proposers)
