"""Which of the cities named is the origin, which are stops, and in what order."""

import re
from collections.abc import Callable
from itertools import pairwise

from ..catalogues import Catalogue
from ..errors import UnclearRequest
from ..tables.cells import folded
from .lexicon import CALENDAR, FRAMING, MODES, NO_DATA, RELATIVES, any_of
from .names import Mention
from .text import READ, Match, Text

HOME = (
    r"\b(?:from|out of|outta|leav(?:e|es|ing)|depart\w*(?: (?:city|point))?"
    r"|(?:live|living|resid\w+|based|located)(?: now)? in"
    r"|home(?:town| base)?(?: is| in| to)?|origin(?:ating)?(?: in)?|back (?:home )?(?:to|in)|return\w* to)"
    r"(?: is)?:?(?: the)?(?: city of)?"
)
STARTS_FROM = r"\b(?:(?<!away )(?<!far )from|out of|(?:i|we)(?: \w+)? (?:live|living|based) in)"
MAYBE_HOME = (
    r"\b(?:(?:start|begin|commenc|kick|originat|embark)\w*(?: \w+){0,3} (?:in|at)|(?:am|are)(?: \w+)? in|(?:am"
    r"|are) an?(?: \w+){1,6},? in|(?:couple|family|friends|students?|retirees|adults|people) in|starting (?:point"
    r"|city)(?: is| being)?)"
)
AWAY = r"\b(?:to|towards?|into|visit\w*|see|seeing|explor\w+|tour\w*|for|in|destination(?: is)?:?)(?: the)?"
PRICE = r"\d|dollars|bucks|euros?|pounds|[$€£]"
IN_ORDER = (
    r"\b(?:in (?:that|this) order|then|followed by|before|after(?:wards)?|first|(?:finish"
    r"|end)\w*(?: up)? (?:in|with)|on to)\b"
)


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
    names = [one.name for one in mentions]
    homes = [
        one
        for one in mentions
        if names.count(one.name) == 1 and one.name in catalogue.cities and text.follows(STARTS_FROM, one.span)
    ]
    if len(homes) > 1 and not known_origin:
        options = [one.name for one in homes]
        raise UnclearRequest(f"The trip could start in {' or '.join(options)}. Which?", "org", options)
    mentions = [one for one in mentions if len(homes) < 2 or one not in homes]
    origin = _origin(text, catalogue, mentions, guess=needs_origin and not revising)
    if origin and text.fields.get("shape") == "already there" and len({one.name for one in mentions}) == 1:
        origin = None
    if origin:
        text.set("org", origin.name, origin.span)
    home = origin.name if origin else known_origin
    # A name can be both the origin and the region, as in "from New York to two cities in New York".
    away = [one for one in mentions if one is not origin and (one.name != home or _is_region(text, catalogue, one))]
    if not revising and len(away) > 1 and text.follows(r"\b(?:return\w*|back|home) to", away[-1].span):
        text.flag(text.around(away.pop().span), "a trip returns to where it started, or is one way")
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
    for match in text.find(r"\b(?:and|plus) (?:(\d+) (?:other|more)|another) cit(?:y|ies)\b") if not revising else ():
        text.set("visiting_city_number", len(stops) + int(match[1] or 1), match.span())
    count = text.fields.get("visiting_city_number", 1)
    regions = [one for one in regions if not text.follows(HOME, one.span)] or regions
    _refuse_a_choice(text, stops, regions if len(stops) < count else [])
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


def _refuse_a_choice(text: Text, stops: list[Mention], regions: list[Mention]) -> None:
    either = [pair for pair in pairwise(stops) if re.fullmatch(",? or ", text.plain[pair[0].span[1] : pair[1].span[0]])]
    if len(names := dict.fromkeys(one.name for one in (either[0] if either else regions))) > 1:
        raise UnclearRequest(
            f"The trip could go to {' or '.join(names)}. Name one, or every city to visit.", "dest", names
        )


def _origin(text: Text, catalogue: Catalogue, mentions: list[Mention], *, guess: bool) -> Mention | None:
    cities = [one for one in mentions if one.name in catalogue.cities and not text.precedes(r"state\b", one.span)]
    tests: list[Callable[[Mention], object]] = [
        lambda one: (
            text.follows(HOME, one.span)
            or text.precedes(
                r"(?:based|is home|native|resident|departure|is (?:my|our) (?:home|starting|base))", one.span
            )
        )
    ]
    if text.fields.get("shape") == "booked" and len(mentions) == 2:
        tests.append(
            lambda one: not text.follows(AWAY, one.span) and text.plain[one.span[1] : mentions[1].span[0]] == " to "
        )
    if guess:
        tests += [
            lambda one: len(mentions) > 1 and text.follows(MAYBE_HOME, one.span),
            lambda one: not text.follows(AWAY, one.span) and text.precedes(r"(?:, \w+ )?(?:to\b|-|/)", one.span),
            lambda one: (
                len(mentions) == 2
                and not text.follows(AWAY, one.span)
                and any(text.follows(r"\bto|\bvisit\w*", other.span) for other in mentions)
            ),
            lambda one: (
                len(mentions) == 2
                and one is mentions[0]
                and text.plain[one.span[1] : mentions[1].span[0]] in (" ", " to ")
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
        r"\b(?:any|either|whichever|whatever|no particular|no set) order|order (?:does not matter|is (?:up to"
        r"|flexible|not))|\b(?:which|whichever|either)(?: \w+){0,2} first|not (?:care|mind|fussed)(?: \w+){0,3} order",
        (0, len(text.plain)),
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


def _length_of_stop(text: Text, stop: Mention, several: bool) -> Match | None:
    """A match whose groups are the number and, if it is given, the unit."""
    before = r"\b(\d+|a) (?:(night|day)s? )?(?:in|at)", *[r"\b(\d+) (night)s?"] * several
    after = r"(?:for |\(|: ?)(\d+|a) (?:(night|day)s?\b|(?=[,.)]|and|then))", r"for (\d+)()(?=[,.]|$)"
    found = [text.follows(one, stop.span) for one in before] + [text.precedes(one, stop.span) for one in after]
    # In "$150 a night in Austin", the night is a price's.
    return next((one for one in found if one and not (one[1] == "a" and text.follows(PRICE, one.span()))), None)


def _read_nights(text: Text, stops: list[Mention]) -> None:
    names = {stop.name for stop in stops}
    stated = [(stop, match) for stop in stops if (match := _length_of_stop(text, stop, len(names) > 1))]
    nights, unit = {}, next((match[2] for _, match in stated if match[2]), "")
    # In "Austin and Dallas for 8 days", the length is the whole trip's.
    is_whole = len(stated) == 1 and len(names) > 1 and (unit == "day" or stated[0][1].start() >= stops[-1].span[1])
    is_whole = is_whole and not text.follows(r"\b(?:stop\w*|layover)(?: over| off)? (?:in|at)", stated[0][0].span)
    for stop, match in stated if unit and not is_whole else ():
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
            raise catalogue.unknown_place(text.words((start, start + len(" ".join(words)))), field)
