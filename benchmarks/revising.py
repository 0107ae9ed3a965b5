"""Hold constraints of each real query back, add them one turn at a time, and judge the final plan."""

import argparse
from collections import Counter
from random import Random
from statistics import mean, median

from common import DATABASE, Case, cases, fault, table, tool

from planloom.travel import Planner, load_catalogue

SENTENCES = {
    "budget": lambda budget: f"Keep it under ${budget:,}.",
    "house_rule": lambda need: f"The place has to allow {need}.",
    "room_type": lambda room: "We don't want a shared room." if room == "not shared room" else f"We'd like {room}s.",
    "cuisine": lambda cuisines: f"We want to try {' and '.join(cuisines)} food.",
    "transportation": lambda refusal: "We'd rather not fly." if refusal == "no flight" else "Nobody wants to drive.",
}


def conversation(
    planner: Planner, case: Case, turns: int, random: Random, tally: Counter, seconds: list, changes: list
) -> None:
    stated = [field for field in SENTENCES if case.request.get(field)]
    if len(stated) < turns - 1:
        return
    held = random.sample(stated, turns - 1)
    trip = planner.plan(case.request.changed(**dict.fromkeys(held)))
    for field in held:
        revised = planner.revise(trip, SENTENCES[field](case.request.get(field)))
        if not tool("judge").judge(trip.request.changed(**{field: case.request.get(field)}).fields(), trip.plan)[1]:
            tally.update({"already met": 1, "came back unchanged": int(revised.plan == trip.plan)})
        tally.update({"turns": 1, "proved least": int(revised.stopped == "no plan changes less")})
        seconds.append(revised.seconds)
        changes.append(len(revised.changes or ()))
        trip = revised
    if reason := fault(case, trip.plan):
        print(f"{case.name}: {reason}")
    tally.update({"queries": 1, "valid": int(not reason)})


def run(planner: Planner, turns: int, every: int) -> dict:
    tally, seconds, changes, random = Counter({"queries": 0, "valid": 0}), [], [], Random(turns)
    for case in list(cases())[::every]:
        conversation(planner, case, turns, random, tally, seconds, changes)
    counts = {
        name: tally[name]
        for name in ("queries", "valid", "turns", "already met", "came back unchanged", "proved least")
    }
    return {
        "conversation": f"{turns} turns",
        **counts,
        "mean changes": mean(changes),
        "median s": median(seconds),
        "worst s": max(seconds),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="none", help="for the first plan; revisions are the solver's")
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    himap = Planner(load_catalogue(DATABASE), planner="himap", model=arguments.model)
    table(run(himap, turns, arguments.every) for turns in (2, 3))
