"""The rules that a request states: for each, the field that holds it, its words and its constraints."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

from ...constraints import Constraint, Cover, Filled, Filter, Guard, Linear, Rule, Test, scaled, total
from ..catalogues.records import ENTIRE, PRIVATE, SHARED
from ..phrases import counted, joined, money
from ..request.request import Request
from ..tables.cells import DAY, MINOR_UNITS, clock
from .choices import PLANNED_SIGHTS, Choices
from .hours import spelled_duration
from .score import cost_terms

ROOM_TYPES = {
    "entire room": (ENTIRE,),
    "private room": (PRIVATE,),
    "shared room": (SHARED,),
    "not shared room": (ENTIRE, PRIVATE),
}
ROOM_WORDS = {
    "entire room": "an entire place",
    "private room": "a private room",
    "shared room": "a shared room",
    "not shared room": "not a shared room",
}


class Scale(NamedTuple):
    """A limit's values as whole steps, up to the `loosest` that is worth offering."""

    step: Callable[[Any], int]
    value: Callable[[int], Any]
    loosest: int


AMOUNTS, COUNTS = Scale(int, int, 10**11), Scale(int, int, PLANNED_SIGHTS)
RATINGS = Scale(lambda stars: scaled(stars, 10), lambda tenths: tenths / 10, 1)
TIMES = Scale(clock, lambda minutes: "{:02}:{:02}".format(*divmod(minutes, 60)), DAY)
HOURS = Scale(lambda hours: scaled(hours, 60), lambda minutes: round(minutes / 60, 3), 1000 * 60)


@dataclass(frozen=True)
class Requirement:
    """`words` describes a value, given the currency. `lodging` marks those that mean nothing in one's own lodging."""

    rule: str
    field: str
    words: Callable[[Any, str], str]
    constraints: Callable[[Any, Choices], Iterable[Constraint]]
    lodging: bool = False
    scale: Scale | None = None


def many(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else () if value is None else (value,)


def _minor(amount: float) -> int:
    return scaled(amount, MINOR_UNITS)


def _total_cap(rule: str, kind: str, what: str) -> Requirement:
    return Requirement(
        rule,
        rule,
        lambda cap, currency: f"at most {money(cap, currency)} on {what}",
        lambda cap, trip: [Linear(total(trip.of_kind(kind), "cost"), at_most=_minor(cap))],
        scale=AMOUNTS,
    )


def _rating(rule: str, kind: str, what: str) -> Requirement:
    return Requirement(
        rule,
        rule,
        lambda stars, _: f"{what} rated {stars:g} or more",
        lambda stars, trip: [Filter(trip.of_kind(kind), Test("rating", ">=", scaled(stars, 10)))],
        scale=RATINGS,
        lodging=kind == "stay",
    )


def _each_day(trip: Choices) -> Iterator[tuple[str, tuple]]:
    return ((leg, total(trip.sights_on(day))) for day, leg in enumerate(trip.legs, 1))


def _in_order(cities: tuple[str, ...], trip: Choices) -> Iterator[Constraint]:
    for earlier, later in combinations(cities, 2):
        for day, leg in enumerate(trip.legs[:-1], 1):
            yield Guard(leg, Test("reaches", "==", later), (Filter(trip.legs[day:-1], Test("reaches", "!=", earlier)),))


def _kept(ids: dict[str, str], trip: Choices) -> Iterator[Constraint]:
    ids = {name: kept for name, kept in ids.items() if name in trip.everything}
    yield Filled(tuple(ids))
    yield from (Filter((name,), Test("id", "==", kept)) for name, kept in ids.items())
    # The filters imply this, but it tells the route search which cities are needed.
    yield Cover(trip.places, "id", tuple(dict.fromkeys(kept for name, kept in ids.items() if name in trip.places)))


REQUIREMENTS = (
    Requirement(
        "budget",
        "budget",
        lambda budget, currency: f"a budget of {money(budget, currency)}",
        lambda budget, trip: [Linear(cost_terms(trip), at_most=_minor(budget))],
    ),
    Requirement(
        "house_rule",
        "house_rule",
        lambda needs, _: f"open to {joined(many(needs))}",
        lambda needs, trip: [Filter(trip.beds, Test("forbids", "lacks", need)) for need in many(needs)],
        lodging=True,
    ),
    Requirement(
        "room_type",
        "room_type",
        lambda room, _: ROOM_WORDS[room],
        lambda room, trip: [Filter(trip.beds, Test("room_type", "in", ROOM_TYPES[room]))],
        lodging=True,
    ),
    Requirement(
        "cuisine",
        "cuisine",
        lambda cuisines, _: f"{joined(cuisines)} food",
        lambda cuisines, trip: [Cover(trip.meals, "cuisines", cuisines)],
    ),
    Requirement(
        "transport",
        "transportation",
        lambda refusal, _: refusal.replace("flight", "flights"),
        lambda refusal, trip: [Filter(trip.legs, Test("mode", "!=", refusal.removeprefix("no ")))],
    ),
    Requirement(
        "refused_transport",
        "refused_transport",
        lambda modes, _: f"no {joined(modes, 'or')}",
        lambda modes, trip: [Filter(trip.legs, Test("mode", "not in", modes))],
    ),
    Requirement(
        "only_transport",
        "only_transport",
        lambda modes, _: f"by {joined(modes, 'or')} only",
        lambda modes, trip: [Filter(trip.legs, Test("mode", "in", (*modes, "stay", "booked")))],
    ),
    Requirement(
        "cities",
        "cities",
        lambda cities, _: f"a stop in {joined(cities)}",
        lambda cities, trip: [Cover(trip.legs, "reaches", cities)],
    ),
    Requirement("cities_in_order", "cities_in_order", lambda cities, _: f"in the order {', '.join(cities)}", _in_order),
    Requirement(
        "nights",
        "nights",
        lambda nights, _: joined(f"{count} night{'s' * (count > 1)} in {city}" for city, count in nights.items()),
        lambda nights, trip: [
            Linear(total(trip.legs[:-1], where=Test("end", "==", city)), count, count) for city, count in nights.items()
        ],
    ),
    Requirement(
        "must_see",
        "must_see",
        lambda names, _: f"a visit to {joined(names)}",
        lambda names, trip: [Cover(trip.places, "name", names)],
    ),
    Requirement(
        "sight_types",
        "sight_types",
        lambda types, _: (
            f"a sight of the type {joined(types)}" if len(types) == 1 else f"sights of the types {joined(types)}"
        ),
        lambda types, trip: [Cover(trip.sights, "tags", types)],
    ),
    Requirement(
        "stay_features",
        "stay_features",
        lambda features, _: f"lodging with {joined(features)}",
        lambda features, trip: [Filter(trip.beds, Test("tags", "has", feature)) for feature in features],
        lodging=True,
    ),
    Requirement(
        "rooms",
        "rooms",
        lambda count, _: f"{counted(count, 'room')} for the whole party",
        lambda count, trip: [Filter(trip.beds, Test("rooms", "==", count))],
        lodging=True,
    ),
    Requirement(
        "beds",
        "beds",
        lambda count, _: f"{counted(count, 'bed')} in each room",
        lambda count, trip: [Filter(trip.beds, Test("beds", "==", count))],
        lodging=True,
    ),
    Requirement("keep", "keep", lambda ids, _: f"keeping {joined(dict.fromkeys(ids.values()))}", _kept),
    Requirement(
        "avoid_places",
        "avoid_places",
        lambda names, _: f"no visit to {joined(names, 'or')}",
        lambda names, trip: [Filter(trip.places, Test("name", "not in", names))],
    ),
    Requirement(
        "avoid_cities",
        "avoid_cities",
        lambda cities, _: f"no stop in {joined(cities, 'or')}",
        lambda cities, trip: [Filter(trip.legs[:-1] or trip.legs, Test("reaches", "not in", cities))],
    ),
    Requirement(
        "avoid_cuisines",
        "avoid_cuisines",
        lambda cuisines, _: f"no {joined(cuisines, 'or')} food",
        lambda cuisines, trip: [Filter(trip.meals, Test("cuisines", "lacks", cuisine)) for cuisine in cuisines],
    ),
    Requirement(
        "night_cap",
        "night_cap",
        lambda cap, currency: f"at most {money(cap, currency)} a night for the party",
        lambda cap, trip: [Filter(trip.beds, Test("cost", "<=", _minor(cap)))],
        scale=AMOUNTS,
    ),
    Requirement(
        "meal_cap",
        "meal_cap",
        lambda cap, currency: f"at most {money(cap, currency)} a person for a meal",
        lambda cap, trip: [Filter(trip.meals, Test("price", "<=", _minor(cap)))],
        scale=AMOUNTS,
    ),
    _total_cap("transport_cap", "leg", "transport"),
    _total_cap("lodging_cap", "stay", "lodging"),
    _total_cap("food_cap", "restaurant", "food"),
    _total_cap("sights_cap", "sight", "sights"),
    _rating("stay_rating", "stay", "lodging"),
    _rating("restaurant_rating", "restaurant", "restaurants"),
    Requirement(
        "earliest_departure",
        "earliest_departure",
        lambda time, _: f"no departure before {time}",
        lambda time, trip: [Filter(trip.legs, Test("departs", ">=", clock(time)))],
        scale=TIMES._replace(loosest=0),
    ),
    Requirement(
        "latest_arrival",
        "latest_arrival",
        lambda time, _: f"no arrival after {time}",
        lambda time, trip: [Filter(trip.legs, Test("arrives", "<=", clock(time)))],
        scale=TIMES,
    ),
    Requirement(
        "longest_drive",
        "longest_drive",
        lambda hours, _: (
            f"no drive over {f'{hours:g} hours' if hours % 1 == 0 else spelled_duration(scaled(hours, 60))}"
        ),
        lambda hours, trip: [Filter(trip.legs, Test("drive_minutes", "<=", scaled(hours, 60)))],
        scale=HOURS,
    ),
    Requirement(
        "most_sights",
        "most_sights",
        lambda count, _: f"at most {count} sight{'s' * (count > 1)} a day",
        lambda count, trip: [Linear(sights, 0, count) for _, sights in _each_day(trip)],
        scale=COUNTS,
    ),
    Requirement(
        "fewest_sights",
        "fewest_sights",
        lambda count, _: f"at least {count} sight{'s' * (count > 1)} on a full day",
        lambda count, trip: [
            Guard(leg, Test("moves", "==", False), (Linear(sights, at_least=count),)) for leg, sights in _each_day(trip)
        ],
        scale=COUNTS._replace(loosest=1),
    ),
)
REQUIREMENT = {requirement.rule: requirement for requirement in REQUIREMENTS}


def stated(request: Request) -> dict[str, Any]:
    """The value of each requirement that the request states, by rule."""
    found = {}
    for requirement in REQUIREMENTS:
        value = request.get(requirement.field)
        if value is None or value is False or value == () or value == {}:
            continue
        if not (requirement.lodging and request.requirements.own_lodging):
            found[requirement.rule] = request.requirements.cities if value is True else value
    return found


def stated_rules(request: Request, choices: Choices) -> list[Rule]:
    return [Rule(rule, tuple(REQUIREMENT[rule].constraints(value, choices))) for rule, value in stated(request).items()]


def described(request: Request, currency: str) -> dict[str, str]:
    """Each stated requirement in words, by rule; the user's own rules too."""
    own = {rule.name: f"your rule {rule.name!r}" for rule in request.requirements.rules}
    return {rule: REQUIREMENT[rule].words(value, currency) for rule, value in stated(request).items()} | own
