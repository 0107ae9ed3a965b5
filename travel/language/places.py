"""The places to see or to avoid, and the cities that a text names."""

import re

from ..catalogues import Catalogue
from .dates import MONTH, ORDINALS, WEEKDAY
from .lexicon import RELATIVES, any_of
from .names import Mention, cities_in, places_in
from .shapes import read_shape
from .text import Span, Text

SEEN = r"\b(?:been to|done|seen|did|visited)\b"
ON_A_DAY = (
    rf"(?:(?:\w+ ){{1,3}}be )?(?:on|for) (?:day \d+|(?:the|our|my) (?:last|{'|'.join(ORDINALS)}|\d+(?:st|nd|rd|th))\b"
    rf"|{WEEKDAY}|{MONTH} \d+)(?!\w| ?(?:-|to|through|until))"
)
RULED_OUT_TOGETHER = r"(?:(?:,| and| or) [a-z ]+?)?,? so (?:neither|none|not|skip)(?: of)? (?:those|them|there)\b"
CITY_COUNT = (
    r"\b(\d+) (?:(?!days?|nights?|people|other|more)[a-z]+ ){0,2}(?:cities|city|towns|stops|destinations)\b"
    r"(?! (?:break|trip|tour|view|a day|per day))(?!(?<=city) of)"
)


def read_places(text: Text, catalogue: Catalogue, visiting: tuple[str, ...] = ()) -> list[Mention]:
    """Read everything about places but which city is which; return the cities and regions that are left to sort."""
    cities = cities_in(text, catalogue)
    nearby = dict.fromkeys(
        (*visiting, *(city for one in cities for city in (one.name, *catalogue.regions.get(one.name, ()))))
    )
    places = places_in(text, catalogue, nearby)
    places = [one for one in places if not any(_inside(one.span, city.span) for city in cities)]
    unwanted = text.polarities([one.span for one in places], lambda span: _unwanted(text, span))
    for place, refused in zip(places, unwanted, strict=True):
        text.add("avoid_places" if refused else "must_see", place.name, place.span, text.around(place.span))
        if not refused and text.precedes(ON_A_DAY, place.span):
            text.not_enforced.append(f"{text.words(text.around(place.span))} (it is planned, but on any day)")
    cities = [city for city in cities if not any(_inside(city.span, one.span) for one in places)]
    cities = _without_qualifiers(text, catalogue, cities)
    for match in text.find(CITY_COUNT):
        if not any(_inside((match.end() - 4, match.end()), city.span) for city in cities):
            text.set("visiting_city_number", int(match[1]), match.span())
    read_shape(text, cities)
    for city in cities:
        text.take(city.span)
    cities = [city for city in cities if not _is_background(text, city.span)]
    wanted = []
    for city, refused in zip(
        cities, text.polarities([one.span for one in cities], lambda span: _avoided(text, span)), strict=True
    ):
        if not refused:
            wanted.append(city)
            continue
        for name in [city.name] if city.name in catalogue.cities else catalogue.regions[city.name]:
            text.add("avoid_cities", name, city.span, text.around(city.span))
    return wanted


def _is_background(text: Text, span: Span) -> bool:
    """A past trip, a birthplace or a person's name."""
    past = text.follows(r"\b(?:went to|visited|(?:was|were) in|last \w+,? (?:we|i) did)", span) and not text.has(
        r"\b(?:again|back|return\w*)\b", text.sentence(span)
    )
    is_person = text.follows(rf"\b(?:my|our) {any_of(RELATIVES)}", span) and text.precedes(r"(?:is|are|and)\b", span)
    native = (
        text.follows(r"\b(?:originally from|(?:born|grew up|raised) in)", span)
        or text.precedes("originally", span)
        or (
            text.follows(rf"\bmy {any_of(RELATIVES)} from", span) and text.precedes(r"(?:\w+ed|says|said|told)\b", span)
        )
    )
    if past or is_person or native:
        text.assumptions.append(f"“{text.words(span)}” is not part of this trip.")
    return bool(past or is_person or native)


def _inside(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _unwanted(text: Text, span: Span) -> bool:
    if text.precedes(r"a (?:miss|pass|skip)\b", span):
        return True
    if text.precedes(r"(?:is|are) (?:a must|non negotiable|essential)|yes\b", span):
        return False
    if text.has(
        r"\bmiss\w*\b|\bwithout (?:seeing|visiting)|\b(?:never|not)(?: yet)? (?:been|seen"
        r"|visited|done)|\bnot (?:skip|leave)",
        (text.around(span)[0], span[0]),
    ):
        return False
    return (
        text.negated(span)
        or bool(text.follows(r"\bleave(?: the)?", span) and text.precedes(r"(?:out|off)\b", span))
        or bool(re.search(SEEN, text.before(span)) and not re.search(r"\b(?:to|must|be) " + SEEN, text.before(span)))
    )


def _avoided(text: Text, span: Span) -> bool:
    """A negation counts against a city only from close by, since "no flights from Boston" refuses no city."""
    cue = (
        r"\b(?:not|no|skip\w*|avoid\w*|except|exclud\w+|(?:anywhere|anything|any|all) but|other than|leave out"
        r"|without|instead of|drop|minus|nowhere near|clear of|away from|rule out)"
    )
    filler = (
        r"(?: (?:want|wish|to|go|going|visit|visiting|see|stop|stopping|in|interested|include"
        r"|including|for|please|back|set foot))*"
    )
    return bool(
        text.follows(cue + filler, span)
        or text.precedes(r"(?:is (?:out|not|off)|should not|out\b(?! (?:of|to|on|from)))", span)
        or (
            text.follows(r"\b(?:been to|done|seen)", span)
            and not text.follows(r"\b(?:never|not) (?:\w+ )?(?:been to|done|seen)", span)
            and "visiting_city_number" in text.fields
        )
        or text.precedes(RULED_OUT_TOGETHER, span)
        or (text.follows(r"\b(?:leave|keep|rule)", span) and text.precedes(r"(?:out|off)\b(?! of (?!it|the)\w)", span))
    )


def _without_qualifiers(text: Text, catalogue: Catalogue, cities: list[Mention]) -> list[Mention]:
    """Drop the region in "Austin, Texas"."""
    kept: list[Mention] = []
    for one in cities:
        if (
            kept
            and one.name in catalogue.regions
            and re.fullmatch(r",? ?\(?| in ", text.plain[kept[-1].span[1] : one.span[0]])
            and kept[-1].name in catalogue.cities
        ) and (one.name not in catalogue.cities or kept[-1].name in catalogue.regions[one.name]):
            text.take(one.span)
            continue
        kept.append(one)
    return kept
