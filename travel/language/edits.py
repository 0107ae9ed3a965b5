"""Sentences about the earlier plan's own picks: "swap Tuesday's dinner", "keep the hotel"."""

from ..errors import UnclearRequest
from ..problem.choices import MEALS
from ..trip.stored import Item
from ..trip.trip import Trip
from .dates import NAMES, ORDINALS, WEEKDAY
from .names import Mention
from .text import Span, Text

SLOT_WORDS = {
    "bed": r"hotels?|rooms?|lodgings?|accommodations?|stay|airbnb|apartment|hostel|motel",
    "transport": r"flights?|drives?|trains?|transport\w*",
    "sight": r"sights?|attractions?|sightseeing|activit(?:y|ies)",
    "meal": r"meals?|restaurants?",
} | {meal: f"{meal}(?:e?s)?" for meal in MEALS}
SWAP = r"\b(?:swap|change|replace|switch|(?:a )?different|another|somewhere else for|new|not like|hate)"
KEEP = r"\b(?:keep\w*|(?:do )?not (?:change|touch)|leave|same|stick with|hold on to)"
WHICH = (
    rf"(?: (?:out|the|our|my|that|all|both|same|current|first|last|{'|'.join(ORDINALS)}|day \d+(?:'s)?"
    r"|day(?:'s)?|night(?:'s)?|\w+day(?:'?s)?|\x00+))*"
)


def read_edits(text: Text, earlier: Trip, cities: list[Mention]) -> list[Mention]:
    """Returns the cities that were not part of such a phrase."""
    nouns = "|".join(f"(?P<{slot}>{words})" for slot, words in SLOT_WORDS.items())
    when = (
        r"(?: (?:on|for|in|of) (?:the )?(?:day \d+|\w+day|(?:first|last"
        rf"|{'|'.join(ORDINALS)}) (?:day|night)|\x00+(?: \x00+)*))?"
    )
    for match in text.find(
        rf"(?:(?P<keep>{KEEP})|{SWAP}){WHICH} (?:{nouns})\b{when}(?! (?:under|below|to|at"
        r"|within|cheap|budget|bill|costs?|short))"
    ):
        slot, span = next(name for name in SLOT_WORDS if match[name]), match.span()
        named = [city for city in cities if span[0] <= city.span[0] < span[1]]
        cities = [city for city in cities if city not in named]
        items = [
            item
            for item in _on_day(text, span, earlier)
            if _is(item, slot) and (not named or item.city == named[0].name)
        ]
        if not items:
            raise UnclearRequest(f"The plan has nothing that matches “{text.words(span)}”.", "keep")
        if match["keep"]:
            text.set("keep", text.fields.get("keep", {}) | {item.choice: item.id for item in items}, span)
        elif slot == "transport":
            text.flag(span, "say what the journey should be, such as “no flights before 10am”")
        elif slot in MEALS and len(items) > 1 and not match[slot].endswith("s"):
            raise UnclearRequest(
                f"The plan has {len(items)} of those. Say which, as in “swap {slot} on day 2”.", "avoid_places"
            )
        else:
            for item in items:
                text.add("avoid_places", item.name, span)
    return cities


def _is(item: Item, slot: str) -> bool:
    return item.slot.startswith(slot) or (slot == "meal" and item.slot in MEALS)


def _on_day(text: Text, span: Span, earlier: Trip) -> list[Item]:
    days = earlier.itinerary
    if match := text.has(r"\bday (\d+)", span):
        days = [day for day in days if day.number == int(match[1])]
    elif match := text.has(WEEKDAY.replace(r")\b", r")(?:'?s)?\b"), span):
        days = [day for day in days if day.date.weekday() == NAMES.weekday(match["weekday"][:3])]
        if len(days) > 1:
            raise UnclearRequest(
                f"The trip has {len(days)} such weekdays. Give the day's number, as in “day {days[0].number}”.",
                "avoid_places",
            )
    elif match := text.has(rf"\b(last|{'|'.join(ORDINALS)}) (day|night)?", span):
        days = days[:-1] if match[2] == "night" else days
        days = days[-1:] if match[1] == "last" else days[ORDINALS.index(match[1]) :][:1]
    return [item for day in days for item in day.items]
