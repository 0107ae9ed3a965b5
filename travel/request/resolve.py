"""Tie a request's names to a catalogue's."""

from collections.abc import Iterable

from ..catalogues import Catalogue
from ..errors import InputError, UnclearRequest, did_you_mean, near_matches
from ..problem.choices import choices_for
from ..tables.cells import folded
from .request import Request


def resolved(request: Request, catalogue: Catalogue) -> Request:
    """The request with the catalogue's spellings. An unknown city or place is an error that gives near matches."""
    wants, cuisines = request.requirements, {folded(cuisine): cuisine for cuisine in catalogue.cuisines}
    changes = {
        "org": request.org
        and (catalogue.city(request.org) if wants.shape in ("round trip", "one way") else request.org),
        "cities": tuple(dict.fromkeys(catalogue.city(city, "cities") for city in (*wants.cities, *wants.nights))),
        "nights": {catalogue.city(city): nights for city, nights in wants.nights.items()},
        "avoid_cities": tuple(catalogue.city(city, "avoid_cities") for city in wants.avoid_cities),
        "dest": _destination(request, catalogue),
    }
    for field in ("cuisine", "avoid_cuisines"):
        if named := request.get(field):
            changes[field] = tuple(dict.fromkeys(cuisines.get(folded(cuisine), cuisine) for cuisine in named))
    for field in ("must_see", "avoid_places"):
        changes[field] = tuple(_place(name, catalogue, field) for name in request.get(field))
    if changes := {field: value for field, value in changes.items() if value != request.get(field)}:
        request = request.changed(**changes)
    stops, wants = request.visiting_city_number, request.requirements
    if unknown := sorted(wants.keep.keys() - set(names := choices_for(request.days).everything)):
        raise InputError(f"keep: this trip has no {unknown[0]!r}.{did_you_mean(near_matches(unknown[0], names))}")
    if len(wants.cities) > stops:
        raise InputError(f"{len(wants.cities)} cities are named, but visiting_city_number is {stops}.")
    if request.dest == request.org and stops == 1 and request.travels_out:
        raise UnclearRequest(f"The trip starts and ends its way out in {request.org}. Where should it go?", "dest")
    return request


def _destination(request: Request, catalogue: Catalogue) -> str:
    name, stops = request.dest, request.visiting_city_number
    city, region = catalogue.city_named.get(folded(name)), _region(name, catalogue)
    if stops == 1 and city:
        return city
    if region:
        return f"{region} state" if stops == 1 and folded(region) in catalogue.city_named else region
    if len({*request.requirements.cities, *request.requirements.nights}) >= stops:
        return name
    if city:
        raise UnclearRequest(f"{city} is one city, but {stops} are asked for. Name a region, or the cities.", "dest")
    raise catalogue.unknown_place(name, "dest")


def _region(name: str, catalogue: Catalogue) -> str | None:
    return catalogue.region(name) or catalogue.region(name.lower().removesuffix(" state"))


def destination_cities(request: Request, catalogue: Catalogue) -> tuple[str, ...]:
    """The cities among which a resolved request's stops are chosen."""
    named = request.requirements.cities
    if len(named) == request.visiting_city_number:
        return named
    if request.visiting_city_number == 1 and folded(request.dest) in catalogue.city_named:
        return (request.dest,)
    region = catalogue.regions[_region(request.dest, catalogue) or request.dest]
    return tuple(city for city in dict.fromkeys((*named, *region)) if city != request.org or not request.travels_out)


def place_names(catalogue: Catalogue) -> dict[str, str]:
    """The names of all sights, restaurants and stays, by their folded form."""

    def names() -> Iterable[str]:
        return (
            place.name
            for kind in ("stay", "restaurant", "sight")
            for city in catalogue.places(kind).values()
            for place in city
        )

    return catalogue.remembered(
        "place names", lambda: {folded(name): name for name in names()} | {name: name for name in names()}
    )


def _place(name: str, catalogue: Catalogue, field: str) -> str:
    known = place_names(catalogue)
    if found := known.get(name) or known.get(folded(name)):
        return found
    near = near_matches(name, set(known.values()))
    raise UnclearRequest(f"The catalogue has no place named {name!r}.{did_you_mean(near)}", field, near)
