"""A trip as an iCalendar file. Its times have no zone, so that each shows as the local time that it is."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import groupby

from icalendar import Calendar, Event

from ...phrases import money, one_line
from ...tables.cells import clock
from ..stored import Item, StoredTrip
from . import summary


def _moment(date: dt.date, time: str) -> dt.datetime:
    hours, _, later = time.partition("+")
    return dt.datetime.combine(date, dt.time()) + dt.timedelta(days=int(later or 0), minutes=clock(hours))


def _spans(trip: StoredTrip) -> Iterator[tuple[Item, dt.date, dt.date]]:
    """Each visit and journey at its times, and each stay over its dates."""
    for day in trip.itinerary:
        for item in (item for item in day.items if item.starts):
            starts, ends = _moment(day.date, item.starts), _moment(day.date, item.ends)
            # A short flight westwards can land before it left, by the clocks.
            yield item, starts, ends if ends > starts else starts + dt.timedelta(minutes=item.minutes or 60)
    nights = [(day.date, item) for day in trip.itinerary for item in day.items if item.slot == "bed"]
    for _, stay in groupby(nights, lambda night: night[1].id):
        (first, item), *later = stay
        yield (
            item.model_copy(update={"cost": item.cost * (len(later) + 1)}),
            first,
            first + dt.timedelta(days=len(later) + 1),
        )


def render(trips: Sequence[StoredTrip]) -> str:
    """The first trip only, since a calendar cannot hold alternatives."""
    trip, calendar = trips[0], Calendar()
    calendar.add("prodid", "-//Planloom//Planloom//EN")
    calendar.add("version", "2.0")
    lineage = trip.lineage  # Importing a revision updates these events.
    for item, starts, ends in _spans(trip):
        event = Event()
        notes = (item.detail, money(item.cost, trip.currency) if item.cost else "", item.why, trip.notice)
        fields = {
            "uid": f"{lineage}-{item.choice}@planloom",
            "dtstamp": dt.datetime.now(dt.UTC),
            "dtstart": starts,
            "dtend": ends,
            "summary": one_line(item.name if item.slot == "transport" else f"{summary.slot_title(item)}: {item.name}"),
            "location": one_line(item.city if item.slot == "transport" else item.id),
            "description": "\n".join(map(one_line, filter(None, notes))),
        } | ({"geo": item.position} if item.position else {})
        for name, value in fields.items():
            event.add(name, value)
        calendar.add_component(event)
    return calendar.to_ical().decode()
