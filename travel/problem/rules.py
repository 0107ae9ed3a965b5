"""The rules of any trip, each written once. requirements.py has those that a request adds."""

from functools import lru_cache
from itertools import pairwise

from ...constraints import (
    AllDifferent,
    Constraint,
    Filled,
    Filter,
    Guard,
    Linear,
    Relation,
    Rule,
    RunLength,
    Test,
    total,
)
from ..catalogues import Catalogue
from ..errors import InputError
from ..request.request import Request
from ..tables.cells import DAY, WEEKDAYS
from .choices import Choices, day_and_slot
from .requirements import stated_rules
from .rows import ANY_DATE

MOVING, STAYING = Test("moves", "==", True), Test("moves", "==", False)
FREE_OF_THE_CAR = ("stay", "booked", "unknown", "missing")


def route(request: Request, cities: tuple[str, ...], choices: Choices) -> Rule:
    """From home, through the asked number of the destination's cities, each once and for a night or more, and back."""
    legs, home = choices.legs, request.home
    overnight = legs[:-1] or legs
    constraints: list[Constraint] = [
        *_joined_up(choices),
        Filter(legs[:1], Test("start", "==", home) if request.travels_out else STAYING),
        Filter(overnight, Test("reaches", "in", cities)),
    ]
    if request.travels_back:
        constraints.append(Filter(legs[-1:], Test("end", "==", home)))
    elif choices.days > 1:
        constraints.append(Filter(legs[-1:], STAYING))
    moves = request.visiting_city_number - 1 + request.travels_out + (request.travels_back and choices.days > 1)
    return Rule("route", (*constraints, Linear(_moves(choices), moves, moves)))


@lru_cache(256)
def _joined_up(choices: Choices) -> tuple[Constraint, ...]:
    days = (Relation(today, "start", "==", yesterday, "end") for yesterday, today in pairwise(choices.legs))
    overnight = (
        Relation(today, "departs", ">=", yesterday, "arrives", -DAY) for yesterday, today in pairwise(choices.legs)
    )
    return (*days, *overnight, AllDifferent(choices.legs, "arrival"))


@lru_cache(256)
def _moves(choices: Choices) -> tuple:
    return total(choices.legs, where=MOVING)


def in_catalogue(request: Request, catalogue: Catalogue, choices: Choices) -> Rule:
    """A choice can only pick a row, so what remains is that the row exists on that date."""
    dates = list(zip(choices.legs, request.date, strict=True))
    constraints = [Filter((leg,), Test("date", "in", (date.isoformat(), ANY_DATE))) for leg, date in dates]
    if catalogue.remembered(
        "closing days", lambda: any(one.closed for city in catalogue.sights.values() for one in city)
    ):
        weekdays = (WEEKDAYS[date.weekday()] for date in request.date)
        constraints += [
            Filter(choices.sights_on(day), Test("closed", "lacks", name)) for day, name in enumerate(weekdays, 1)
        ]
    return Rule("in_catalogue", (*constraints, Filter(choices.legs, Test("mode", "!=", "unknown"))))


@lru_cache(256)
def current_city(choices: Choices) -> Rule:
    """A leg has a column for each slot, with the cities where the party can be at that hour."""
    beds = (Relation(bed, "city", "==", leg, "end") for bed, leg in zip(choices.beds, choices.legs, strict=False))
    visits = ((name, *day_and_slot(name)) for name in choices.meals + choices.sights)
    return Rule(
        "current_city",
        (*beds, *(Relation(name, "city", "in", choices.legs[day - 1], slot) for name, day, slot in visits)),
    )


@lru_cache(256)
def complete(choices: Choices) -> Rule:
    needs = (Filled(choices.meals_on(day) + choices.sights_on(day)[:1]) for day in range(1, choices.days + 1))
    full_days = (Guard(leg, STAYING, (filled,)) for leg, filled in zip(choices.legs, needs, strict=True))
    return Rule("complete", (Filter(choices.legs, Test("mode", "!=", "missing")), Filled(choices.beds), *full_days))


def varied_restaurants(choices: Choices) -> Rule:
    return Rule("varied_restaurants", (AllDifferent(choices.meals, "id"),))


def varied_attractions(choices: Choices) -> Rule:
    return Rule("varied_attractions", (AllDifferent(choices.sights, "id"),))


@lru_cache(256)
def consistent_transport(choices: Choices) -> Rule:
    """A party that drives its own car on one leg drives on all."""
    with_the_car = Filter(choices.legs, Test("mode", "in", ("self-driving", *FREE_OF_THE_CAR)))
    return Rule(
        "consistent_transport",
        tuple(Guard(leg, Test("mode", "==", "self-driving"), (with_the_car,)) for leg in choices.legs),
    )


def minimum_nights(choices: Choices) -> Rule:
    return Rule("minimum_nights", (RunLength(choices.beds, "id", "minimum_nights"),))


def trip_rules(request: Request, catalogue: Catalogue, cities: tuple[str, ...], choices: Choices) -> tuple[Rule, ...]:
    """Every rule that a plan for `request` must keep."""
    variety = () if request.requirements.allow_repeats else (varied_restaurants(choices), varied_attractions(choices))
    rules = (
        route(request, cities, choices),
        in_catalogue(request, catalogue, choices),
        current_city(choices),
        complete(choices),
        *variety,
        consistent_transport(choices),
        minimum_nights(choices),
        *stated_rules(request, choices),
    )
    for own in request.requirements.rules:
        if any(own.name == rule.name for rule in rules):
            raise InputError(f"A rule of your own cannot be named {own.name!r}; another rule has that name.")
        rules += (own,)
    return rules
