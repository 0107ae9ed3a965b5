"""Where the trip starts and goes, its shape, and the places to see or to avoid."""

import re

from ..catalogues import Catalogue
from ..cells import folded
from ..errors import UnclearRequest
from .lexicon import CALENDAR, FRAMING, MODES, NO_DATA, RELATIVES, any_of
from .names import Mention, cities_in, places_in
from .text import READ, Span, Text

HOME = r"\b(?:from|out of|outta|leav(?:e|es|ing)|depart\w*(?: (?:city|point))?|(?:live|living|based|located) in|home(?:town| base)?(?: is| in| to)?|origin(?:ating)?(?: in)?|back (?:home )?(?:to|in)|return\w* to)(?: is)?:?(?: the)?(?: city of)?"
MAYBE_HOME = r"\b(?:(?:start|begin|commenc|kick|originat|embark)\w*(?: \w+){0,3} (?:in|at)|(?:am|are)(?: \w+)? in|(?:am|are) an?(?: \w+){1,6},? in|(?:couple|family|friends|students?|retirees|adults|people) in|starting (?:point|city)(?: is| being)?)"
AWAY = r"\b(?:to|towards?|into|visit\w*|see|seeing|explor\w+|tour\w*|for|in|destination(?: is)?:?)(?: the)?"
HOST = rf"(?:(?:my|our|his|her|a|some|the) )?(?:\w+ )?(?:{any_of(RELATIVES)}|family|relatives)"
SHAPES = {
    "one way": r"\b1 way\b|\bno return\b|\bnot (?:be )?(?:coming|going|flying|heading) (?:back|home)|\b(?:moving|relocating) (?:to|there)\b(?! \d+ \w* ?cities)|\bnot need a (?:return|way back)|\bnot returning\b",
    "booked": (
        r"\b(?:flights?|airfares?|(?:plane|train|air|airline) tickets|tickets|travel|transport\w*)(?:'s)? (?:(?:there|and|back|hotels?|to \w+(?: \w+)?|are|is|have|has|been|all|already|were) )*"
        r"(?:booked|sorted|paid|bought|purchased|covered|arranged|handled|taken care of|reserved)\b"
        r"|\b(?:booked|bought|purchased|paid for|sorted|already (?:have|got)|(?:have|got)(?= (?:my|our) \w+ ?\w* already)) (?:(?:my|our|the|own|round trip) )*(?:flights?|airfare|(?:plane|train|bus|airline) tickets)\b"
    ),
    "already there": (
        r"\b(?:am|are|be) (?:already|currently) (?:in|here|there)\b|\balready (?:here|there|in town)\b|\b(?:am|are) (?:here )?in (?:\w+ ){1,3}(?:already|right now|now|at the moment)\b"
        r"|\bjust (?:got|landed|arrived|pulled) (?:to|in|into|here)\b|\bstaycation\b|\b(?:am|are) here\b|\b(?:already|currently) in\b"
    ),
}
OWN_LODGING = (
    rf"\b(?:stay|crash|sleep|liv|bunk|lodg)\w* (?:over )?(?:with|at|on) {HOST}(?:'s?)?(?: (?:place|house|couch|apartment|home))?|\b(?:crash|sleep)\w* on (?:\w+ ){{1,2}}(?:couch|sofa|floor)"
    r"|\bputting (?:us|me) up\b|\bhosting (?:us|me)\b|\bno (?:hotel|lodging|accommodations?)(?: is)? (?:needed|required|necessary)"
    r"|\b(?:not need|no need for|skip)(?: an?| any| the)? (?:hotels?|lodging|accommodations?|place to (?:stay|sleep))\b(?! (?:with|that))|\b(?:have|got) (?:a|my own|our own|some) ?(?:place|where) to (?:stay|sleep|crash)"
    r"|\b(?:hotel|lodging|accommodations?|airbnb)(?:'s)? (?:(?:is|are|already|all) )+(?:booked|sorted|covered|arranged|taken care of)|\bso is (?:my|our|the) (?:hotel|room|lodging|accommodation)|\b(?:spare|guest) (?:bed)?room\b|\bhouse ?sitting\b|\bhave a bed\b"
)
BOTH_BOOKED = r"\b(?:hotels?|lodging|accommodations?) and (?:\w+ )?(?=flights? (?:are|have|already))|(?<=flights and )(?:the )?(?:hotels?|lodging)(?=(?: are| already| all| both)* (?:booked|sorted|paid|covered))"
SEEN = r"\b(?:been to|done|seen|did|visited)\b"
IN_ORDER = r"\b(?:in (?:that|this) order|then|followed by|before|after(?:wards)?|first|(?:finish|end)\w*(?: up)? (?:in|with)|on to)\b"


def read_places(text: Text, catalogue: Catalogue, visiting: tuple[str, ...] = ()) -> list[Mention]:
    """Read everything about places but which city is which; return the cities and regions that are left to sort."""
    cities = cities_in(text, catalogue)
    nearby = dict.fromkeys(
        (*visiting, *(city for one in cities for city in (one.name, *catalogue.regions.get(one.name, ()))))
    )
    places = [
        one for one in places_in(text, catalogue, nearby) if not any(_inside(one.span, city.span) for city in cities)
    ]
    for place, refused in zip(
        places, text.polarities([one.span for one in places], lambda span: _unwanted(text, span)), strict=True
    ):
        text.add("avoid_places" if refused else "must_see", place.name, place.span, text.around(place.span))
    cities = _without_qualifiers(
        text, catalogue, [city for city in cities if not any(_inside(city.span, one.span) for one in places)]
    )
    for match in text.find(
        r"\b(\d+|a|a single) (?:(?!days?|nights?|people)[a-z]+ ){0,2}(?:cities|city|towns|stops|destinations)\b(?! (?:break|trip|tour|of|view))"
    ):
        if match[1].isdigit() and not any(_inside((match.end() - 4, match.end()), city.span) for city in cities):
            text.set("visiting_city_number", int(match[1]), match.span())
    for shape, pattern in SHAPES.items():
        for match in text.find(pattern):
            if (
                shape == "already there"
                and any(text.follows(r"\b(?:to|visit|see)", city.span) for city in cities[1:])
                and not text.has("already|here", match.span())
            ):
                continue  # "I am currently in Boston and want to go to Austin"
            if (
                "shape" not in text.fields
                and (match[0].startswith("no") or not text.negated((match.start(), match.start())) or shape == "one way")
                and not (
                    match[0].startswith("moving")
                    and text.has(
                        r"\b(?:from|start\w*|back|return\w*)\b.*moving|\bcities\b", text.sentence(match.span())
                    )
                )
            ):
                text.set("shape", shape, _outside(match.span(), cities), match.span())
    for match in [*re.finditer(BOTH_BOOKED, text.plain), *text.find(OWN_LODGING)]:
        if not text.follows(r"\b(?:dogs?|cats?|kids|children|pets?|baby)(?: \w+){1,2}|\bnot(?: be)?", match.span()):
            text.set("own_lodging", True, match.span())
    for city in cities:
        text.take(city.span)
    wanted = []
    for city, refused in zip(
        cities, text.polarities([one.span for one in cities], lambda span: _avoided(text, span)), strict=True
    ):
        if refused and city.name in catalogue.cities:
            text.add("avoid_cities", city.name, city.span, text.around(city.span))
        else:
            wanted.append(city)
    return wanted


def _inside(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _outside(span: Span, cities: list[Mention]) -> Span:
    return span[0], min([span[1], *(city.span[0] for city in cities if _inside(city.span, span))])


def _unwanted(text: Text, span: Span) -> bool:
    if text.has(
        r"\bmiss\w*\b|\bwithout (?:seeing|visiting)|\bnever (?:been|seen)|\bnot (?:skip|leave)",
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
    cue = r"\b(?:not|no|skip\w*|avoid\w*|except|exclud\w+|(?:anywhere|anything|any|all) but|other than|leave out|without|instead of|drop|minus|nowhere near|clear of|away from|rule out)"
    filler = r"(?: (?:want|wish|to|go|going|visit|visiting|see|stop|stopping|in|interested|include|including|for|please|back|set foot))*"
    return bool(
        text.follows(cue + filler, span)
        or text.precedes(r"(?:is (?:out|not|off)|should not|out\b(?! (?:of|to|on|from)))", span)
        or text.follows(r"\b(?:already (?:been to|done|seen)|(?:been to|done|seen)(?= ))", span)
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


def sort_cities(
    text: Text,
    catalogue: Catalogue,
    mentions: list[Mention],
    *,
    known_origin: str | None = None,
    revising: bool = False,
) -> None:
    """Settle the origin, the destination and the named stops."""
    needs_origin = text.fields.get("shape") not in ("already there", "booked") and not known_origin
    origin = _origin(text, catalogue, mentions, guess=needs_origin and not revising)
    if origin and text.fields.get("shape") == "already there" and len({one.name for one in mentions}) == 1:
        origin = None
    if origin:
        text.set("org", origin.name, origin.span)
    home = origin.name if origin else known_origin
    # A name can be both the origin and the region, as in "from New York to two cities in New York".
    away = [one for one in mentions if one is not origin and (one.name != home or _is_region(text, catalogue, one))]
    regions = [one for one in away if _is_region(text, catalogue, one)]
    stops = list({one.name: one for one in reversed(away) if one not in regions}.values())[::-1]
    stops.sort(key=lambda stop: min(one.span for one in away if one.name == stop.name))
    _refuse_unknown(
        text,
        catalogue,
        away,
        origin_missing=needs_origin and not origin and not revising,
        dest_missing=not away and not revising,
    )
    count = text.fields.get("visiting_city_number", 1)
    if len(stops) == 1 and count == 1 and not revising:
        text.set("dest", stops[0].name, stops[0].span)
        return
    for stop in _in_order(text, stops, away):
        text.add("cities", stop.name, stop.span)
    if regions:
        name = regions[0].name
        text.set(
            "dest",
            f"{name} state" if name in catalogue.cities and max(count, len(stops)) == 1 else name,
            regions[0].span,
        )
    elif stops and not revising:
        shared = {catalogue.region_of.get(stop.name) for stop in stops}
        text.set(
            "dest",
            shared.pop() if len(shared) == 1 and None not in shared else ", ".join(text.fields["cities"]),
            stops[0].span,
        )
    if len(stops) > count and not revising:
        text.set("visiting_city_number", len(stops), stops[-1].span, (stops[0].span[0], stops[-1].span[1]))
    _read_nights(text, [one for one in away if one not in regions])


def _origin(text: Text, catalogue: Catalogue, mentions: list[Mention], *, guess: bool) -> Mention | None:
    cities = [one for one in mentions if one.name in catalogue.cities and not text.precedes(r"state\b", one.span)]
    tests = [lambda one: text.follows(HOME, one.span) or text.precedes(r"(?:based|is home|native|resident)", one.span)]
    if guess:
        tests += [
            lambda one: len(mentions) > 1 and text.follows(MAYBE_HOME, one.span),
            lambda one: not text.follows(AWAY, one.span) and text.precedes(r"(?:, \w+ )?(?:to\b|-|/)", one.span),
            lambda one: (
                len(mentions) == 2 and one is mentions[0] and text.plain[one.span[1] : mentions[1].span[0]] == " "
            ),
        ]
    return next((one for test in tests for one in cities if test(one)), None)


def _is_region(text: Text, catalogue: Catalogue, one: Mention) -> bool:
    if one.name not in catalogue.regions or one.name not in catalogue.cities:
        return one.name in catalogue.regions
    if text.precedes(r"state\b", one.span) or text.follows(
        r"\b(?:state of|upstate|cities (?:\w+ ){0,2}(?:in|of|across|within|around|throughout))", one.span
    ):
        return True
    return (
        text.fields.get("visiting_city_number", 1) > 1
        and folded(text.words(one.span)) == folded(one.name)
        and not text.follows(HOME, one.span)
    )


def _in_order(text: Text, stops: list[Mention], mentions: list[Mention]) -> list[Mention]:
    if len(stops) < 2:
        return stops
    span = text.sentence(mentions[0].span)[0], text.sentence(mentions[-1].span)[1]
    between = stops[0].span[1], stops[-1].span[0]
    chained = all(text.follows(r"\bto", stop.span) for stop in stops) and not text.has(r"\band\b", between)
    cue = (
        text.has(IN_ORDER, between)
        or text.has(r"\bin (?:that|this) order|\bfirst\b(?! (?:time|day))|\blast\b", span)
        or (chained and text.has("to", between))
    )
    if not cue or text.has(
        r"\b(?:any|either|whichever|whatever|no particular) order|order does not matter", (0, len(text.plain))
    ):
        return stops
    text.set("cities_in_order", True, cue.span(), (stops[0].span[0], max(cue.end(), stops[-1].span[1])))

    def turn(stop: Mention) -> int:
        spans = [one.span for one in mentions if one.name == stop.name]
        first = any(
            text.precedes(r"first\b", one) or text.follows(r"\b(?:start|begin)\w* (?:in|with)|(?<!then )\bafter", one)
            for one in spans
        )
        return (
            -1
            if first
            else any(
                text.precedes(r"last\b", one) or text.follows(r"\b(?:finish|end)\w*(?: up)? (?:in|with)", one)
                for one in spans
            )
        )

    return sorted(stops, key=turn)


def _read_nights(text: Text, stops: list[Mention]) -> None:
    nights, unit = {}, ""
    for stop in stops:
        match = text.follows(r"\b(\d+|a) (?:(night|day)s? )?(?:in|at)", stop.span) or text.precedes(
            r"(?:for |\(|: ?)(\d+|a) (?:(night|day)s?\b|(?=[,.)]|and|then))", stop.span
        )
        match = match or text.precedes(r"for (\d+)()(?=[,.]|$)", stop.span)
        if match and (unit := match[2] or unit):
            nights[stop.name] = 1 if match[1] == "a" else int(match[1])
            text.set("nights", nights, match.span(), (min(match.start(), stop.span[0]), max(match.end(), stop.span[1])))
    for match in text.find(r"\b(\d+) (night)s? (?:in )?each\b"):
        nights, unit = dict.fromkeys((stop.name for stop in stops), int(match[1])), "night"
        text.set("nights", nights, match.span())
    if nights and unit == "day" and len(nights) == len({stop.name for stop in stops}):
        last = list(nights)[-1]
        nights[last] = max(nights[last] - 1, 1)
        text.assumptions.append(f"The last of the days in {last} is the day of leaving.")


def _refuse_unknown(
    text: Text, catalogue: Catalogue, away: list[Mention], *, origin_missing: bool, dest_missing: bool
) -> None:
    """Raise if words that stand where a city would are none of the catalogue's."""
    name = r"((?:(?:new|st|fort) )?[^\W\d]+(?: [^\W\d]+){0,2})"
    wanted = [("org", rf"{HOME} {name}"), ("org", rf"(?:^|[.,] ){name} to\b")] * origin_missing
    wanted += [
        ("dest", rf"\b(?:to|in|visit|visiting|see|destination:?) (?={name})"),
        ("dest", rf"^{name} from\b"),
    ] * dest_missing
    candidates = [(field, match.span(1)) for field, pattern in wanted for match in text.find(pattern)]
    listed = (text.precedes(rf"(?:, then|,? and(?: then)?|then) {name}", one.span) for one in away)
    candidates += [("cities", match.span(1)) for match in listed if match and text.words(match.span(1))[0].isupper()]
    for field, (start, end) in sorted(candidates, key=lambda candidate: not text.words(candidate[1])[:1].isupper()):
        words = []
        for word in text.unread[start:end].split():
            if (
                READ in word
                or (word in FRAMING and word != "new")
                or re.match("|".join((*MODES.values(), NO_DATA, any_of(RELATIVES), CALENDAR)), word)
            ):
                break
            words.append(word)
        if (
            words
            and words != ["new"]
            and (field != "cities" or folded(words[0]) not in map(folded, catalogue.cuisines))
        ):
            error: UnclearRequest = catalogue.unknown_place(text.words((start, start + len(" ".join(words)))), field)
            raise error
