"""Twenty bugs planted in hand-written checkers of two fields, and the examples that the testing kit needs for each."""

import argparse
from collections.abc import Callable
from itertools import combinations, pairwise
from typing import Any

from common import table

from planloom.constraints import (
    AllDifferent,
    Assignment,
    Capacity,
    Choice,
    Cover,
    During,
    Filter,
    Guard,
    Integer,
    Linear,
    NoOverlap,
    PerGroup,
    Problem,
    Relation,
    Rule,
    Table,
    Test,
    Visit,
    Window,
    before,
    total,
)
from planloom.testing import boundary_examples

Checker = Callable[[Assignment, str], bool]

WEIGHTS, CHILLED, HAZARDOUS = (31, 17, 22, 9, 40, 13, 26, 18, 11, 35), (1, 4, 8), (0, 3, 9)
LORRIES = [
    {"id": 0, "load": 90, "depot": "north", "degrees": 4, "toll": 7},
    {"id": 1, "load": 70, "depot": "north", "degrees": 5, "toll": 4},
    {"id": 2, "load": 80, "depot": "south", "degrees": 2, "toll": 9},
    {"id": 3, "load": 60, "depot": "east", "degrees": 20, "toll": 2},
]
CRATES = [f"crate {at}" for at in range(len(WEIGHTS))]


def freight() -> Problem:
    lorries, far = Table.from_records("lorries", LORRIES), Test("depot", "==", "north")
    rules = [
        Rule("load", PerGroup(CRATES, "id", at_most={one["id"]: one["load"] for one in LORRIES}, sizes=WEIGHTS)),
        Rule("cold", Filter([CRATES[at] for at in CHILLED], Test("degrees", "<=", 4))),
        Rule("apart", AllDifferent([CRATES[at] for at in HAZARDOUS], "depot")),
        Rule("tolls", Linear(total(CRATES, "toll"), at_most=62)),
        Rule("dock", Window(total(CRATES, where=far), 4, at_most=2)),
        Rule("served", Cover(CRATES, "id", [1, 3])),
    ]
    return Problem([Choice(name, lorries) for name in CRATES], rules)


def freight_is_valid(picks: Assignment, bug: str) -> bool:
    on = [picks[name] for name in CRATES]
    group = "depot" if bug == "loads by depot" else "id"
    for lorry in LORRIES[: 3 if bug == "last lorry's load skipped" else 4]:
        counted = zip(on[:-1] if bug == "last crate not weighed" else on, WEIGHTS, strict=False)
        if sum(kg for own, kg in counted if own[group] == lorry[group]) > lorry["load"] - (bug == "full load refused"):
            return False
    north = [lorry["depot"] == "north" for lorry in on]
    return (
        all(on[at]["degrees"] <= 4 + (bug == "a degree too warm") for at in CHILLED)
        and len({on[at]["id" if bug == "hazards apart by lorry" else "depot"] for at in HAZARDOUS}) == 3
        and sum(lorry["toll"] for lorry in on[bug == "first toll skipped" :]) <= 62 + (bug == "one toll too many")
        and all(sum(north[at : at + 4]) <= 2 for at in range(7 - (bug == "last window skipped")))
        and {1, 3} <= {lorry["id"] for lorry in (on[:-1] if bug == "last crate serves nobody" else on)}
    )


MINUTES, NURSES = (30, 45, 20, 60, 25, 40), (1, 2, 1, 2, 1, 2)
DOCTORS = [
    {"name": "A", "grade": 3, "in": 480, "out": 720},
    {"name": "B", "grade": 2, "in": 540, "out": 780},
    {"name": "C", "grade": 1, "in": 510, "out": 690},
]
CASES = range(len(MINUTES))


def clinic() -> Problem:
    def visits(where: Test | None = None) -> list[Visit]:
        return [Visit(f"time {at}", MINUTES[at], f"doctor {at}", where, NURSES[at]) for at in CASES]

    doctors, junior = Table.from_records("doctors", DOCTORS), Test("grade", "==", 1)
    rules = [
        Rule("one at a time", (NoOverlap(visits(Test("name", "==", one["name"]))) for one in DOCTORS)),
        Rule("hours", (During(visit, [("in", "out")]) for visit in visits())),
        Rule("nurses", Capacity(visits(), 3)),
        Rule("recovery", (before(one, other, 15) for one, other in pairwise(visits()[:3]))),
        Rule("second opinion", Relation("doctor 4", "grade", "<", "doctor 5", "grade")),
        Rule("oversight", Guard("doctor 0", junior, Filter(["doctor 3"], Test("grade", ">=", 3)))),
    ]
    starts = [Integer(f"time {at}", 420, 840) for at in CASES]
    return Problem([Choice(f"doctor {at}", doctors) for at in CASES], rules, integers=starts)


def clinic_is_valid(picks: Assignment, bug: str) -> bool:
    starts, doctors = [picks[f"time {at}"] for at in CASES], [picks[f"doctor {at}"] for at in CASES]
    ends = [start + minutes for start, minutes in zip(starts, MINUTES, strict=True)]
    margin = (bug == "a minute's overlap allowed") - (bug == "back to back refused")
    for one, other in combinations(CASES[:-1] if bug == "last case may overlap" else CASES, 2):
        if doctors[one] == doctors[other] and min(ends[one], ends[other]) - max(starts[one], starts[other]) > margin:
            return False
    hours = [doctors[0]] * len(CASES) if bug == "the first doctor's hours for all" else doctors
    inside = (
        own["in"] <= starts[at] and ends[at] <= own["out"] + (bug == "a minute's overtime")
        for at, own in enumerate(hours)
    )
    nursed = CASES[:-1] if bug == "last case needs no nurse" else CASES
    busiest = max(sum(NURSES[at] for at in nursed if starts[at] <= moment < ends[at]) for moment in starts)
    return (
        all(inside)
        and busiest <= 3 + (bug == "a nurse too many")
        and all(ends[at] + 15 <= starts[at + 1] for at in range(2 - (bug == "last recovery skipped")))
        and doctors[4]["grade"] < doctors[5]["grade"] + (bug == "an equal's second opinion")
        and (doctors[0]["grade"] > 1 + (bug == "oversight for the middle grade") or doctors[3]["grade"] >= 3)
    )


FIELDS: dict[str, tuple[Callable[[], Problem], Checker, str]] = {
    "freight": (
        freight,
        freight_is_valid,
        "loads by depot, last lorry's load skipped, last crate not weighed, full load refused, a degree too warm, "
        "hazards apart by lorry, first toll skipped, one toll too many, last window skipped, last crate serves nobody",
    ),
    "clinic": (
        clinic,
        clinic_is_valid,
        "a minute's overlap allowed, back to back refused, last case may overlap, the first doctor's hours for all, "
        "a minute's overtime, last case needs no nurse, a nurse too many, last recovery skipped, "
        "an equal's second opinion, oversight for the middle grade",
    ),
}


def examples_needed(field: str, seed: int) -> dict[str, int | None]:
    """For each bug, and for "" which is none, the number of the first example that the checker judges wrongly."""
    problem, is_valid, bugs = FIELDS[field]
    found: dict[str, int | None] = dict.fromkeys(["", *bugs.split(", ")])
    for number, example in enumerate(boundary_examples(problem(), seed=seed), 1):
        found |= {bug: number for bug in found if not found[bug] and is_valid(example.picks, bug) != example.valid}
    return found


def row(field: str, bug: str, runs: list[dict[str, int | None]]) -> dict[str, Any]:
    numbers = [number for run in runs if (number := run[bug])]
    return {
        "field": field,
        "bug": bug or "none",
        "seeds that find it": len(numbers),
        "most examples": max(numbers, default=None),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = range(parser.parse_args().seeds)
    results = {field: [examples_needed(field, seed) for seed in seeds] for field in FIELDS}
    table(row(field, bug, runs) for field, runs in results.items() for bug in runs[0])
