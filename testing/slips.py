"""Mistakes that can be written into a plan but not picked from a table, and other spellings of the same plan."""

import datetime as dt
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..travel.problem.choices import MEALS
from .cases import Case

Plan = list[dict[str, Any]]
Slip = Callable[[Case], Iterator[Case]]

PLACES = (*MEALS, "attraction", "accommodation")
KINDS = {"attraction": "sight", "accommodation": "stay"}


def _cells(case: Case, *fields: str) -> Iterator[tuple[int, str, str]]:
    return (
        (number, field, day[field])
        for number, day in enumerate(case.plan or ())
        for field in fields
        if day[field] != "-"
    )


def _with(case: Case, number: int, **cells: str) -> Case:
    return replace(case, plan=[day | cells if at == number else day for at, day in enumerate(case.plan or ())])


def _written(field: str, name: str) -> dict[str, str]:
    return {field: f"{name};" if field == "attraction" else name}


def _listed(case: Case, field: str, city: str) -> list[str]:
    """Places that the plan does not use yet."""
    names = (f"{place.name}, {city}" for place in case.catalogue.places(KINDS.get(field, "restaurant")).get(city, ()))
    used = {name for _, _, text in _cells(case, *PLACES) for name in text.split(";")}
    return [name for name in names if name not in used]


def _ends(day: dict[str, Any]) -> tuple[str, str]:
    move = re.fullmatch(r"from (.+?) to (.+)", day["current_city"])
    return (move[1], move[2]) if move else (day["current_city"],) * 2


def _invented(field: str) -> Slip:
    return lambda case: (
        _with(case, at, **_written(field, f"Nowhere, {text.rstrip(';').rpartition(', ')[2]}"))
        for at, _, text in _cells(case, field)
    )


def _left_out(*fields: str) -> Slip:
    return lambda case: (_with(case, at, **{field: "-"}) for at, field, _ in _cells(case, *fields))


def _in_another_city(*fields: str) -> Slip:
    def slip(case: Case) -> Iterator[Case]:
        for at, field, _ in _cells(case, *fields):
            others = [
                city
                for city in case.catalogue.restaurants
                if city not in _ends((case.plan or [])[at])[field == "accommodation" :]
            ]
            yield from (
                _with(case, at, **_written(field, name))
                for city in others[:4]
                for name in _listed(case, field, city)[:3]
            )

    return slip


def _under_way(*fields: str) -> Slip:
    def slip(case: Case) -> Iterator[Case]:
        for at, day in enumerate(case.plan or ()):
            yield from (
                _with(case, at, **_written(field, name))
                for field in fields
                for city in _ends(day)
                if day[field] == "-"
                for name in _listed(case, field, city)[:1]
            )

    return slip


def _other_transport(new: Callable[[str], str]) -> Slip:
    return lambda case: (_with(case, at, transportation=new(text)) for at, _, text in _cells(case, "transportation"))


def _on_other_dates(case: Case) -> Iterator[Case]:
    return (
        replace(case, request=case.request.changed(date=case.request.date[0] + dt.timedelta(days=shift)))
        for shift in (1, -1)
    )


def _for_another(field: str) -> Slip:
    def slip(case: Case) -> Iterator[Case]:
        request = case.request
        places = (
            case.catalogue.regions if field == "dest" and request.visiting_city_number > 1 else case.catalogue.cities
        )
        return (
            replace(case, request=request.changed(**{field: place}))
            for place in list(places)[:6]
            if place not in (request.org, request.dest)
        )

    return slip


def _for_more_cities(case: Case) -> Iterator[Case]:
    request = case.request
    yield replace(
        case,
        request=request.changed(
            dest=case.catalogue.region_of.get(request.dest, request.dest),
            visiting_city_number=request.visiting_city_number + 1,
        ),
    )


def _not_going_home(case: Case) -> Iterator[Case]:
    plan, home = case.plan or [], case.request.home
    for city in case.catalogue.cities[:6]:
        yield replace(case, plan=[*plan[:-1], json.loads(json.dumps(plan[-1]).replace(f" to {home}", f" to {city}"))])


def _a_day_too_many(case: Case) -> Iterator[Case]:
    plan = case.plan or []
    yield replace(
        case, plan=[*plan, dict.fromkeys(plan[0], "-") | {"days": len(plan) + 1, "current_city": case.request.home}]
    )


SLIPS: dict[str, tuple[Slip, ...]] = {
    "route": (_for_another("dest"), _for_another("org"), _for_more_cities, _not_going_home),
    "in_catalogue": (
        *map(_invented, ("lunch", "attraction", "accommodation")),
        _on_other_dates,
        _other_transport(lambda text: re.sub(r"Number: \w+", "Number: F99999", text)),
        _other_transport(lambda text: f"Hot-air balloon, {text.partition(', ')[2]}"),
    ),
    "current_city": (
        _in_another_city(*MEALS),
        _in_another_city("attraction"),
        _in_another_city("accommodation"),
        _under_way(*MEALS),
        _under_way("attraction"),
    ),
    "complete": (
        _left_out(*MEALS),
        _left_out("attraction"),
        _left_out("accommodation"),
        _left_out("transportation"),
        _a_day_too_many,
    ),
}


def respellings(case: Case) -> Iterator[Case]:
    """The same plan as a model might write it: a list without its last semicolon, or a region after a city."""
    for at, field, text in _cells(case, *PLACES):
        city = text.rstrip(";").rpartition(", ")[2]
        yield from [_with(case, at, attraction=text.removesuffix(";"))] if field == "attraction" else ()
        yield _with(
            case, at, **{field: text.replace(f", {city}", f", {city}({case.catalogue.region_of.get(city, 'Region')})")}
        )
