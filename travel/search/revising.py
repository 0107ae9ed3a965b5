"""The plan for a changed request that differs least from an earlier trip."""

from dataclasses import replace

import numpy as np

from ...constraints import Assignment, Cover, Filter, Problem, Rule, Test
from ...engine import Result, Settings, closest
from ..problem.choices import MEALS, choice_name, day_and_slot
from ..trip.stored import Change, Day
from ..trip.trip import Trip
from .network import Network
from .space import Space

PER_CHANGE = 10**7  # Outweighs any score, which then only orders the routes that change equally.
MOST_ROUTES = 12
ALWAYS_FILLED = {*MEALS, "sight1"}  # On a day without a move.


def least_change(space: Space, earlier: Trip, settings: Settings) -> Result:
    """A new wish or dislike would never be worth a change, so it is first tried as a rule."""
    assert earlier.request
    wants, before, likings, places = (
        space.request.requirements,
        earlier.request.requirements,
        space.offer.likings,
        space.choices.places,
    )
    served = {wish for liking in likings.values() for wish in liking.serves}
    wishes = tuple(wish for wish in wants.wishes if wish in served and wish not in before.wishes)
    disliked = (
        tuple(row for row, liking in likings.items() if liking.points < 0) if wants.dislikes != before.dislikes else ()
    )
    if wishes or disliked:
        taste = Rule("new wishes", (Cover(places, "serves", wishes), Filter(places, Test("id", "not in", disliked))))
        if (result := _closest(Space(space.offer, space.goal, added=(taste,)), earlier, settings)).valid:
            return result
    return _closest(space, earlier, settings)


def _closest(space: Space, earlier: Trip, settings: Settings) -> Result:
    ids = {item.choice: item.id for item in earlier.items()}
    ids |= {
        choice_name(day.number, "transport"): f"stay {day.end} to {day.end}"
        for day in earlier.itinerary
        if day.start == day.end
    }

    def old_picks(problem: Problem) -> Assignment:
        same = {one.name: row for one in problem.choices for row in one.table.rows if row["id"] == ids.get(one.name)}
        return {one.name: None for one in problem.choices if one.optional and one.name not in ids} | same

    network = _counting_changes(space, earlier) if space.request.days > 1 else None
    skeletons = space.skeletons(network, lambda bound: round(bound / PER_CHANGE))
    return closest(skeletons, old_picks, replace(settings, most_skeletons=MOST_ROUTES))


def _counting_changes(space: Space, earlier: Trip) -> Network:
    """The network with, on each leg and stop, the changes that being in those cities that day would force."""
    network, request = space.network(space.best()), space.request
    cities, old = network.cities, {day.number: day for day in earlier.itinerary}

    def forced(number: int, starts: list[str], ends: list[str]) -> np.ndarray:
        return PER_CHANGE * np.array(
            [[_forced(old.get(number), start, end) for end in ends] for start in starts]
        ).reshape(len(starts), len(ends))

    days = range(1, request.days + 1)
    full = np.array([[0] * len(cities)] + [[_forced(old.get(day), city, city) for city in cities] for day in days])
    beds = np.array(
        [[0] * len(cities)] + [[day >= len(old) or old[day].end != city for city in cities] for day in days]
    )
    for arrival in days[:-1]:
        for nights in range(1, request.days - arrival + 1):
            first = arrival + (arrival > 1 or request.travels_out)
            changes = beds[arrival : arrival + nights].sum(axis=0) + full[
                first : first + int(network.full_days(arrival, nights))
            ].sum(axis=0)
            network.stop[0, :, arrival, nights] += PER_CHANGE * changes[network.city_of]
    if request.travels_out:
        network.enter[0] += forced(1, [request.home], cities)[0][network.city_of]
    if request.travels_back:
        network.leave[0] += forced(request.days, cities, [request.home])[:, 0][network.city_of]
    for day, move in network.move.items():
        network.move[day] = np.concatenate([move[:1] + forced(day, cities, cities), move[1:]])
    return network


def _forced(old: Day | None, start: str, end: str) -> int:
    """The changes to a day's leg, meals and sights if it now leads from `start` to `end`."""
    visits = [item for item in old.items if item.slot not in ("transport", "bed")] if old else []
    to_fill = len(ALWAYS_FILLED - {item.slot for item in visits}) if start == end else 0
    return (
        (not old or (old.start, old.end) != (start, end))
        + sum(item.city not in (start, end) for item in visits)
        + to_fill
    )


def changes_between(before: Trip, after: Trip) -> tuple[Change, ...]:
    old, new = ({item.choice: item for item in trip.items()} for trip in (before, after))
    names = sorted(new | old, key=lambda name: day_and_slot(name)[0])

    def said(items: dict, name: str) -> str | None:
        return None if name not in items else items[name].text if name.endswith("transport") else items[name].id

    return tuple(
        Change(choice=name, before=said(old, name), after=said(new, name))
        for name in names
        if said(old, name) != said(new, name)
    )
