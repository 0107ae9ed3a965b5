"""Fill a trip in from the engine's result: its plan, or why there is none."""

from collections.abc import Mapping
from dataclasses import replace

from ...encoders import check, loss
from ...engine import Result, Settings, run_planner
from ..phrases import joined, major
from ..problem.violations import finding
from ..trip.itinerary import days_of
from ..trip.stored import Allocation
from ..trip.trip import Trip
from .impossible import Impossible
from .space import Space

UNPRICED = "The cost and the budget leave out what has no known price:"


def with_plan(trip: Trip, space: Space, result: Result, credit: Mapping[str, str]) -> Trip:
    assert result.picks is not None
    rows = [row for row in result.picks.values() if row]
    shares = (
        Allocation(rule=one.rule, group=one.group, allocated=major(one.allocated), spent=major(one.spent))
        for one in result.shares
    )
    notes = [note for note in trip.not_enforced if not note.startswith(UNPRICED)]
    if unpriced := [row["name"] for row in rows if row.get("price", 0) is None]:
        notes.append(f"{UNPRICED} {joined(unpriced)}")
    return trip.but(
        itinerary=days_of(result.picks, space.offer, credit),
        cost=major(sum(row["cost"] for row in rows)),
        score=-loss(space.best({row["city"] for row in rows if "city" in row}), result.picks),
        allocation=tuple(shares),
        not_enforced=tuple(notes),
    )


def explained(trip: Trip, space: Space, settings: Settings, *, best_effort: bool) -> Trip:
    impossible = Impossible(space.offer, settings)
    trip = trip.but(conflict=tuple(impossible.conflict), message=impossible.reason(), fixes=impossible.fixes())
    if not best_effort or not (dropped := impossible.fewest_to_break()):
        return trip
    goal = "cheapest" if "budget" in dropped else space.goal
    settings = replace(settings, compare=None) if goal == "cheapest" else settings
    result = run_planner(Space(space.offer, goal, dropped).skeletons(), settings=settings)
    return trip if result.picks is None else with_broken_plan(trip, space, result, {})


def with_broken_plan(trip: Trip, space: Space, result: Result, credit: Mapping[str, str]) -> Trip:
    assert result.picks is not None
    broken = (finding(one, result.picks, trip.currency) for one in check(space.rules, result.picks).violations)
    return with_plan(trip, space, result, credit).but(breaks=tuple(dict.fromkeys(map(str, broken))))
