"""How many of the sights that suit an indirect wish get planned."""

import argparse
from statistics import median
from typing import Any

from common import read_lines, table
from reading import LABELLED_ON, REQUESTS

from planloom.travel import Planner


def measure(name: str, planner: Planner, wishes: list[dict[str, Any]]) -> dict[str, Any]:
    planned = possible = by_chance = 0.0
    seconds = []
    for wish in wishes:
        trip = planner.plan(
            f"Three days in {wish['city']} from Denver for two, starting April 6. {wish['wish']}", today=LABELLED_ON
        )
        sights = {item.name for item in trip.items() if item.slot.startswith("sight")}
        planned += len(sights & set(wish["matching"]))
        possible += min(len(wish["matching"]), len(sights))
        by_chance += len(wish["matching"]) * len(sights) / len(planner.catalogue.sights[wish["city"]])
        seconds.append(trip.seconds)
    return {
        "wishes read by": name,
        "requests": len(wishes),
        "matching sights planned": planned / possible,
        "at random": by_chance / possible,
        "median s": median(seconds),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", default="wishes_held_out")
    parser.add_argument("--model", action="append", help="`none` matches keywords only")
    parser.add_argument("--planner")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    lines = read_lines(REQUESTS / f"{arguments.set}.jsonl")
    planners = (
        Planner(planner=arguments.planner, model=model, threads=arguments.threads)
        for model in arguments.model or ["none", None]
    )
    table(measure(one.model.name.rpartition("/")[2] if one.model else "keywords", one, lines) for one in planners)
