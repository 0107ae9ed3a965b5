"""Catalogue records as rows for the rules, with the cost and score of each for one party."""

from math import ceil, floor, log10
from statistics import median
from typing import Any, NamedTuple

from ...constraints import scaled
from ..catalogues import Catalogue, Restaurant, Road, Service, Sight, Stay
from ..catalogues.records import label
from ..tables.cells import DAY, MINOR_UNITS, WEEKDAYS
from . import score
from .hours import BOOKED_ARRIVAL, BOOKED_DEPARTURE, ROAD_MODES, Hours, open_slots, spelled

Row = dict[str, Any]

SEATS = {"self-driving": 5, "taxi": 4}
LIGHT_FARE = frozenset({"cafe", "café", "bakery", "tea", "desserts", "breakfast", "coffee", "brunch"})
ANY_DATE = "any"
OWN_LODGING = "Your own lodging"
NOT_A_JOURNEY = {
    "date": ANY_DATE,
    "departs": DAY,
    "arrives": 0,
    "minutes": 0,
    "drive_minutes": 0,
    "km": None,
    "number": "",
}


class Party(NamedTuple):
    """`point` is the money, in minor units for the whole party, that is worth one point of score.

    `rooms` is the fewest bookings that it wants for a night.
    """

    people: int
    point: int
    rooms: int = 1

    @classmethod
    def of(cls, people: int, catalogue: Catalogue, rooms: int | None = None) -> Party:
        return cls(people, people * catalogue.remembered("unit", lambda: _unit(catalogue)), rooms or 1)

    def pays(self, cost: int, points: float) -> Row:
        return {"cost": cost, "score": round(points - cost / self.point)}


def _unit(catalogue: Catalogue) -> int:
    """The power of ten that brings a usual meal's price to the size it has in dollars, so that yen work too."""
    prices = [one.price for listed in catalogue.restaurants.values() for one in listed if one.price] or [1]
    return MINOR_UNITS * 10 ** max(floor(log10(median(prices) / MINOR_UNITS / 12)), 0)


def place_id(place: Stay | Restaurant | Sight) -> str:
    return f"{label(place)}, {place.city}"


def _place(place: Stay | Restaurant | Sight) -> Row:
    return {
        **place.extras,
        "id": place_id(place),
        "name": place.name,
        "city": place.city,
        "price": place.price,
        "rating": None if place.rating is None else round(place.rating * 10),
        "description": place.description,
        "serves": (),
    }


def stay_row(stay: Stay, party: Party) -> Row:
    rooms = max(ceil(party.people / stay.occupancy), party.rooms)
    terms = {
        "room_type": stay.room_type,
        "forbids": stay.forbids,
        "minimum_nights": stay.minimum_nights,
        "rooms": rooms,
        "beds": stay.beds,
        "tags": stay.tags,
    }
    return _place(stay) | terms | party.pays(stay.price * rooms, score.stay_points(stay.rating))


def own_lodging_row(city: str, party: Party) -> Row:
    return stay_row(Stay(OWN_LODGING, city, 0, None, (), 1, party.people, None), party._replace(rooms=1))


def meal_row(restaurant: Restaurant, party: Party) -> Row:
    light = [cuisine.lower() in LIGHT_FARE for cuisine in restaurant.cuisines or ()]
    fare = {"cuisines": restaurant.cuisines, "for_breakfast": any(light), "light": bool(light) and all(light)}
    return _place(restaurant) | fare | party.pays(restaurant.price * party.people, score.meal_points(restaurant.rating))


def sight_row(sight: Sight, party: Party, rank: int = 0, area: int = 0, km_from_centre: float = 0) -> Row:
    terms = {"area": f"{sight.city} {area}", "closed": tuple(WEEKDAYS[day] for day in sight.closed), "tags": sight.tags}
    return (
        _place(sight)
        | terms
        | party.pays((sight.price or 0) * party.people, score.sight_points(sight.rating, rank, km_from_centre))
    )


def _journey(mode: str, start: str, end: str, departs: int, arrives: int, hours: Hours) -> Row:
    """Each slot's column holds the cities where it can take place that day."""
    cities = {(True, True): (start, end), (True, False): (start,), (False, True): (end,), (False, False): ()}
    slots = {slot: cities[before, after] for slot, before, after in open_slots(hours, mode, departs, arrives)}
    return {"mode": mode, "moves": True, "start": start, "end": end, "reaches": end, "arrival": end, **slots}


def service_row(service: Service, party: Party, hours: Hours) -> Row:
    mode, departs, arrives = service.mode, service.departs, service.arrives
    return {
        **service.extras,
        "id": f"{mode} {service.number} {service.start} to {service.end} {spelled(departs)}",
        "name": f"{mode} {service.number}".strip(),
        **NOT_A_JOURNEY,
        **_journey(mode, service.start, service.end, departs, arrives, hours),
        "date": service.date.isoformat() if service.date else ANY_DATE,
        "departs": departs,
        "arrives": arrives,
        "minutes": service.minutes,
        "number": service.number,
        **party.pays(service.fare * party.people, score.journey_points(mode, departs, arrives, service.minutes)),
    }


def road_fares(road: Road) -> list[tuple[str, int]]:
    return [
        (mode, fare) for mode, fare in zip(ROAD_MODES, (road.car_fare, road.taxi_fare), strict=True) if fare is not None
    ]


def road_row(road: Road, mode: str, fare: int, departs: int, party: Party, hours: Hours) -> Row:
    minutes = road.minutes_by(mode)
    arrives = departs + minutes
    return {
        "id": f"{mode} {road.start} to {road.end} {spelled(departs)}",
        "name": f"{mode} at {spelled(departs)}",
        **NOT_A_JOURNEY,
        **_journey(mode, road.start, road.end, departs, arrives, hours),
        "departs": departs,
        "arrives": arrives,
        "minutes": minutes,
        "drive_minutes": minutes,
        "km": None if road.km is None else scaled(road.km),
        **party.pays(fare * ceil(party.people / SEATS[mode]), score.journey_points(mode, departs, arrives, minutes)),
    }


def untimed_row(mode: str, start: str, end: str, hours: Hours, departs: int = 3 * DAY, arrives: int = 0) -> Row:
    """A move that costs nothing and whose times no rule reads: one already booked, or one that is not known."""
    journey = _journey(mode, start, end, departs, arrives, hours)
    return {"id": f"{mode} {start} to {end}", "name": mode, **NOT_A_JOURNEY, **journey, "cost": 0, "score": 0}


def booked_row(start: str, end: str, hours: Hours) -> Row:
    return untimed_row("booked", start, end, hours, BOOKED_DEPARTURE, BOOKED_ARRIVAL)


def staying_row(city: str, day: int, hours: Hours) -> Row:
    """`arrival` is the city only where a stop begins, so that no city is visited twice if all arrivals differ."""
    still = {"moves": False, "arrival": city if day == 1 else f"day {day}"} | dict.fromkeys(hours.windows, (city,))
    return untimed_row("stay", city, city, hours) | still


def day_trip_row(out: Row, back: Row, hours: Hours) -> Row:
    """A way out and a way back on one day, as one leg. A slot is open if both leave time for it."""
    city = out["end"]
    slots = {slot: (city,) if city in out[slot] and city in back[slot] else () for slot in hours.windows}
    summed = {column: out[column] + back[column] for column in ("cost", "score")}
    names = {column: f"{out[column]}, back by {back[column]}" for column in ("id", "name")}
    longest = max(out["drive_minutes"], back["drive_minutes"])
    return (
        out
        | slots
        | summed
        | names
        | {"end": back["end"], "arrives": back["arrives"], "drive_minutes": longest, "parts": (out, back)}
    )
