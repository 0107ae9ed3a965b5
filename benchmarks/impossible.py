"""Make impossible requests from the real ones, and test each explanation by solving again."""

import argparse
from collections import Counter
from collections.abc import Iterator
from random import Random
from statistics import median

from common import DATABASE, Case, cases, table, tool

from planloom.encoders import Limit, Status, solve_problem
from planloom.travel import Catalogue, Planner, Request, Trip, load_catalogue
from planloom.travel.problem.offer import Offer
from planloom.travel.problem.requirements import REQUIREMENT, stated
from planloom.travel.request.request import HOUSE_RULES
from planloom.travel.search.space import Space

KINDS = ("budget", "preferences", "transport", "combination")


def tightened(case: Case, kind: str, random: Random) -> Request:
    """Which of these are impossible is not known here; the solvers' proofs on the whole problem decide that."""
    budget = {"budget": int(case.cheapest["database"] * random.uniform(0.5, 0.99))}
    preferences = {
        "room_type": random.choice(["shared room", "private room", "entire room"]),
        "house_rule": random.choice(HOUSE_RULES),
    }
    transport = {"transportation": random.choice(["no flight", "no self-driving"])}
    changes = {"budget": budget, "preferences": preferences, "transport": transport}.get(kind)
    return case.request.changed(
        **(changes or preferences | transport | {"budget": int(case.cheapest["database"] * random.uniform(0.9, 1.3))})
    )


def impossible_requests(planner: Planner, count: int, seed: int) -> Iterator[tuple[str, Trip]]:
    random, pool, seen = Random(seed), list(cases()), set()
    for kind in KINDS:
        found = 0
        while found < count // len(KINDS):
            request = tightened(random.choice(pool), kind, random)
            if (key := request.model_dump_json()) not in seen and not (trip := planner.plan(request)).valid:
                found += 1
                yield kind, trip
            seen.add(key)


def judged_valid(planner: Planner, request: Request) -> bool:
    trip = planner.plan(request)
    return trip.valid and not tool("judge").judge(trip.to_dict(), trip.plan)[1]


def is_minimal(planner: Planner, trip: Trip) -> bool:
    """The conflict alone has no plan, and has one without any of its members."""
    fields = {rule: REQUIREMENT[rule].field for rule in stated(trip.request)}
    alone = trip.request.changed(**{field: None for rule, field in fields.items() if rule not in trip.conflict})
    return planner.plan(alone).status == "infeasible" and all(
        judged_valid(planner, alone.changed(**{fields[rule]: None})) for rule in trip.conflict
    )


def refuted_whole(catalogue: Catalogue, request: Request, solver: str) -> bool:
    """By the solver alone, on one problem over all routes, with no help from the bounds."""
    problem = Space(Offer(catalogue, request), "cheapest").whole_problem()
    return solve_problem(problem, optimise=False, solver=solver, limit=Limit(work=5)).status == Status.INFEASIBLE


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--whole", type=int, default=3, help="also refute trips of up to this many days as one problem")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    database = load_catalogue(DATABASE)
    cpsat, z3 = (
        Planner(database, planner="exact", objective="cheapest", solver=solver, model="none")
        for solver in ("cpsat", "z3")
    )
    tallies, seconds = {kind: Counter() for kind in KINDS}, {kind: [] for kind in KINDS}
    for kind, trip in impossible_requests(cpsat, arguments.count, arguments.seed):
        fixed = [Request.of(trip.request.fields() | fix.change) for fix in trip.fixes]
        raised = [request for request, fix in zip(fixed, trip.fixes, strict=True) if fix.change.get("budget")]
        small = trip.request.days <= arguments.whole
        seconds[kind].append(trip.seconds)
        outcome = {
            "requests": 1,
            "infeasible with both": trip.status == z3.plan(trip.request).status == "infeasible",
            "tried whole": small,
            "refuted whole by CP-SAT": small and refuted_whole(database, trip.request, "cpsat"),
            "by Z3": small and refuted_whole(database, trip.request, "z3"),
            "minimal": is_minimal(cpsat, trip),
            "has a fix": bool(fixed),
            "fixes": len(fixed),
            "fixes valid": sum(judged_valid(cpsat, request) for request in fixed),
            "budget fixes": len(raised),
            "fail at $1 less": sum(
                cpsat.plan(request.changed(budget=request.budget - 1)).status == "infeasible" for request in raised
            ),
        }
        tallies[kind].update({name: int(value) for name, value in outcome.items()})
        if arguments.show:
            print(trip.seconds, trip.conflict, trip.message, [fix.text for fix in trip.fixes])
    tallies["all"], seconds["all"] = (
        {name: sum(one[name] for one in tallies.values()) for name in outcome},
        [one for times in seconds.values() for one in times],
    )
    table(
        {"kind": kind, **tally, "median s": median(seconds[kind]), "worst s": max(seconds[kind])}
        for kind, tally in tallies.items()
    )
