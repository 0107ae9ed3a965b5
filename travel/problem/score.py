"""The `best` score, in points. A point is worth about a dollar a person; docs/planners.md has the table."""

from collections.abc import Iterable
from functools import lru_cache

from ...constraints import AllDifferent, Cover, Filter, Guard, Linear, Objective, Preference, Relation, Test, total
from ..tables.cells import DAY
from .choices import Choices, choice_name

TOLERANCE = 25  # What the agents' taste may cost a whole trip.
USUAL_RATING = {"stay": 3.0, "restaurant": 3.0}
THIRD_SIGHT, SHORT_STOP, CHANGE_OF_BED, CHANGE_OF_AREA, ODD_MEAL, NEAR_DUPLICATE = 15, 200, 300, 35, 30, 100
EARLY_REPEAT, RUSHED_DAY = 60, 80
WISH_MET, WISH_UNMET, DISLIKE = 70, 100, 200


def stay_points(rating: float | None) -> float:
    return 90 * ((rating or USUAL_RATING["stay"]) - 3)


def meal_points(rating: float | None) -> float:
    return 80 + 30 * ((rating or USUAL_RATING["restaurant"]) - 3)


def sight_points(rating: float | None, rank: int, km_from_centre: float) -> float:
    """Without a rating, a sight's place in its city's list stands for its renown."""
    renown = 30 * (rating - 4.5) if rating else -1.5 * min(rank, 20)
    return 80 + renown - 1.5 * max(km_from_centre - 8, 0)


def journey_points(mode: str, departs: int, arrives: int, minutes: int) -> float:
    hours = minutes / 60
    unsocial = max(7 * 60 - departs, 0) / 60 + max(arrives - (DAY - 60), 0) / 60
    tiring = max(hours - 6, 0) if mode in ("self-driving", "taxi", "bus") else 0
    return -25 * (hours + (2 if mode == "flight" else 0)) - 45 * tiring - 70 * unsocial


def even_share(days: int, stops: int) -> int:
    """The nights that each stop could have; a shorter stop costs `SHORT_STOP`."""
    return (days - 1) // stops


@lru_cache(256)
def _standing(choices: Choices, stops: int) -> Objective:
    """The part of the objective that depends on nothing but the trip's length and number of stops."""
    legs, beds, staying = choices.legs, choices.beds, Test("moves", "==", False)
    moving, preferences = Test("moves", "==", True), []
    for day in range(1, choices.days + 1):
        breakfast, *later = choices.meals_on(day)
        first, second, third = choices.sights_on(day)
        preferences += [
            Preference(Filter((breakfast,), Test("for_breakfast", "==", True)), ODD_MEAL),
            *(Preference(Filter((meal,), Test("light", "==", False)), ODD_MEAL) for meal in later),
            Preference(Guard(legs[day - 1], staying, (Relation(first, "area", "==", second, "area"),)), CHANGE_OF_AREA),
            Preference(Guard(legs[day - 1], moving, (Linear(total((first, second, third)), 0, 2),)), RUSHED_DAY),
            Preference(Relation(later[0], "cuisines", "!=", later[1], "cuisines"), ODD_MEAL),
            Preference(Relation(second, "area", "==", third, "area"), CHANGE_OF_AREA),
        ]
        if 1 < day < choices.days:
            same_bed = Relation(beds[day - 2], "id", "==", beds[day - 1], "id")
            preferences.append(Preference(Guard(legs[day - 1], staying, (same_bed,)), CHANGE_OF_BED))
        if day < choices.days and stops > 1:
            settled = Filter(legs[day : day + even_share(choices.days, stops) - 1], staying)
            preferences.append(Preference(Guard(legs[day - 1], moving if day > 1 else None, (settled,)), SHORT_STOP))
    thirds = (choice_name(day, "sight3") for day in range(1, choices.days + 1))
    terms = total(choices.everything, "score") + total(thirds, weight=-THIRD_SIGHT)
    return Objective.maximise(terms, tuple(preferences), TOLERANCE)


def best(
    choices: Choices,
    stops: int,
    near_duplicates: Iterable[tuple[str, tuple[str, ...]]] = (),
    wishes: Iterable[str] = (),
    repeats: bool = False,
    wished_for: Iterable[str] = (),
) -> Objective:
    """Its loss is minus the score. `near_duplicates` are groups of ids, each with its kind, that are one place.

    The rows `wished_for` have their points already; naming them here only keeps agents from dropping them.
    """
    standing = _standing(choices, stops)
    once = (
        Linear(total(choices.of_kind(kind), where=Test("id", "in", ids)), at_most=1) for kind, ids in near_duplicates
    )
    preferences = (
        *(Preference(constraint, NEAR_DUPLICATE, firm=True) for constraint in once),
        *(Preference(Cover(choices.places, "serves", (wish,)), WISH_UNMET, firm=True) for wish in wishes),
        *(Preference(Cover(choices.places, "id", (row,)), 0, firm=True) for row in wished_for),
    )
    if repeats:  # Allowed, but not wanted within a few days.
        for kind in ("restaurant", "sight"):
            names = choices.of_kind(kind)
            spans = (names[start : start + span] for span in (3, 6, 9) for start in range(0, len(names), 3))
            preferences += tuple(Preference(AllDifferent(span, "id"), EARLY_REPEAT) for span in dict.fromkeys(spans))
    return Objective(standing.terms, standing.preferences + preferences, standing.tolerance)


@lru_cache(256)
def cost_terms(choices: Choices) -> tuple:
    return total(choices.everything, "cost")
