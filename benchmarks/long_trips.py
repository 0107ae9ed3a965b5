"""How time grows with a trip's length, and what decoding HiMAP's executors together gains."""

import argparse
from pathlib import Path

from common import DATABASE, cases, table, tool

from planloom.travel import Planner, Request, load_catalogue

TRIPS = ((7, 2), (14, 4), (30, 8), (60, 12))


def growth(planners: dict[str, Planner], plot: Path | None) -> None:
    rows = []
    for days, cities in TRIPS:
        request = Request.of(
            {
                "org": "Denver",
                "dest": "Texas",
                "date": "2022-03-01",
                "days": days,
                "visiting_city_number": cities,
                "people_number": 2,
                "budget": 600 * days,
            }
        )
        trips = {name: planner.plan(request) for name, planner in planners.items()}
        valid = sum(not tool("judge").judge(trip.to_dict(), trip.plan)[1] for trip in trips.values())
        rows.append(
            {"days": days, "cities": cities, "valid": f"{valid} of {len(trips)}"}
            | {f"{name} s": trip.seconds for name, trip in trips.items()}
        )
    table(rows)
    if plot:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6, 3.4), layout="constrained")
        axes = figure.subplots()
        for name in planners:
            axes.plot([row["days"] for row in rows], [row[f"{name} s"] for row in rows], marker="o", label=name)
        axes.set(xlabel="days", ylabel="seconds", xlim=(0, None), ylim=(0, None))
        axes.legend(frameon=False)
        figure.savefig(plot, dpi=110)


def batching(shared: Planner, count: int) -> None:
    planners = {
        name: Planner(shared.catalogue, planner="himap", model=shared.model, tune={"together": size})
        for name, size in (("in one batch", 8), ("one after another", 1))
    }
    seconds = dict.fromkeys(planners, 0.0)
    for case in [case for case in cases() if case.row["days"] == 7][::3][:count]:
        for name, planner in planners.items():
            before = shared.model.usage.seconds
            planner.plan(case.request)
            seconds[name] += shared.model.usage.seconds - before
    table(
        {"executors": name, "model s a trip": taken / count, "ratio": taken / seconds["in one batch"]}
        for name, taken in seconds.items()
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["growth", "batching"])
    parser.add_argument("--model")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--count", type=int, default=10, help="7-day trips for the batching comparison")
    arguments = parser.parse_args()
    first = Planner(load_catalogue(DATABASE), planner="himap", model=arguments.model)
    first.plan(next(cases()).request)  # Caches the fixed prefixes.
    if "growth" in arguments.parts:
        others = {
            name: Planner(first.catalogue, planner=name, model=first.model or "none") for name in ("dppm", "exact")
        }
        growth({"himap": first, **others}, arguments.plot)
    if "batching" in arguments.parts:
        batching(first, arguments.count)
