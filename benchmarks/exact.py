"""The exact planner's cheapest trips on the whole database, beside a plain CP-SAT model of the same trips."""

import argparse
from statistics import median
from time import perf_counter

from common import DATABASE, cases, fault, table, tool

from planloom.travel import Planner, load_catalogue

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solver", default="cpsat")
    parser.add_argument("--alone", action="store_true", help="skip the plain model, which takes minutes")
    arguments = parser.parse_args()
    planner = Planner(
        load_catalogue(DATABASE), planner="exact", objective="cheapest", solver=arguments.solver, model="none"
    )
    plain = tool("plain_cpsat")
    plain.world()
    Planner(planner="exact", solver=arguments.solver).plan("Austin to Dallas, May 1-3")  # Imports, on other data.
    seconds, optimal, valid, no_dearer = {"Planloom": [], "plain CP-SAT": []}, 0, 0, 0
    for case in cases():
        began = perf_counter()
        trip = planner.plan(case.request)
        seconds["Planloom"].append(perf_counter() - began)
        optimal += trip.status == "optimal"
        valid += not fault(case, trip.plan)
        no_dearer += trip.cost is not None and trip.cost <= case.cheapest["database"]
        if not arguments.alone:
            began = perf_counter()
            plain.solve(case.row)
            seconds["plain CP-SAT"].append(perf_counter() - began)
    print(
        f"Of {len(seconds['Planloom'])}: {optimal} optimal, {valid} valid, "
        f"{no_dearer} no dearer than the cheapest known.\n"
    )
    ours = sum(seconds["Planloom"])
    table(
        {"": name, "total s": sum(times), "median s": median(times), "worst s": max(times), "ratio": sum(times) / ours}
        for name, times in seconds.items()
        if times
    )
