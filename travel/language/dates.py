"""When the trip starts and ends."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta, weekday

from ..errors import UnclearRequest
from ..request.request import MOST_DAYS
from .lengths import read_length
from .lexicon import FOOD
from .text import READ, Match, Span, Text

NAMES = parserinfo()
MONTH_NAMES = sorted((name.lower() for names in NAMES.MONTHS for name in names), key=len, reverse=True)
MONTH = rf"(?P<month>{'|'.join(MONTH_NAMES)})\b"
WEEKDAY = (
    r"\b(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thur?s?|fri"
    r"|(?<!the )(?:sat|sun)(?=,? (?:the|to|\x00|\d|-)))\b"
)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
NOT_A_COUNT = (
    r"(?![\d%]|[.:]\d| ?(?:days?|nights?|weeks?|months?|people|persons?|adults?|kids|of us|cities"
    r"|friends|travell?ers|am|pm|dollars|stars?|hours?)\b)"
)
DAY = rf"(?<![\d$:./])(?P<day>\d\d?(?:st|nd|rd|th)?|{'|'.join(ORDINALS)})\b"
YEAR = r"(?:,? (?:of |in )?(?P<year>20[0-4]\d)\b(?! ?(?:dollars|bucks|usd|total|budget|max|each|all in|\$)))?"
UNTIL = r" ?(?:-|to|through|thru|until|till|til|and) ?(?:the )?"
RETURN = r"\b(?:return\w*|back|home|until|till|through|end\w*|conclud\w+)(?: \w+){0,3}"
COMING_BACK = (
    r"\b(?:(?:be|com|get|go|fly|head|driv)\w* (?:back|home)|return\w*|end\w*|finish\w*)(?: on| by| the trip| it)?"
)
PART_OF_A_DAY = rf"{FOOD}|\bfree\b|\bmove the (?!(?:whole )?(?:trip|dates?|start|departure|thing|holiday|vacation))"
CORRECTION = r"\b(?:make (?:that|it)|actually|i mean|scratch that|sorry|correction|no,? wait)[,:]?"
SETTING_OUT = r"\b(?:leav\w+|depart\w*|start\w*|begin\w*|arriv\w+|or)(?: \w+){0,2}"
HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "new year's eve": (12, 31),
    "new year's day": (1, 1),
    "valentine's day": (2, 14),
    "st patrick's day": (3, 17),
    "independence day": (7, 4),
    "halloween": (10, 31),
}


@dataclass
class _Date:
    span: Span
    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    nth: int = 1  # Which such weekday of the month; -1 is the last.


class _Calendar(NamedTuple):
    today: dt.date
    covered: tuple[dt.date, dt.date] | None
    known_start: dt.date | None


def read_dates(
    text: Text, today: dt.date, covered: tuple[dt.date, dt.date] | None, start: dt.date | None = None
) -> None:
    """Set `date` and `days`. `covered` is the timetable's span, and `start` a first day already known."""
    mentions = sorted(_mentions(text, today), key=lambda mention: mention.span)
    mentions = _without_asides(text, _without_others(text, mentions, revising=start is not None))
    if (
        len(mentions) > 1
        and text.follows(RETURN, mentions[0].span)
        and not any(text.follows(RETURN, one.span) for one in mentions[1:])
    ):
        mentions.append(mentions.pop(0))
    start = start and text.fields.get("date", start)
    only_the_end = bool(start and len(mentions) == 1 and text.follows(RETURN, mentions[0].span))
    dates: list[dt.date] = [start] if start and only_the_end else []
    for position, mention in enumerate(mentions):
        dates.append(
            _resolved(
                text, mention, dates[0] if dates else None, mentions[position + 1 :], _Calendar(today, covered, start)
            )
        )
    if mentions and not only_the_end:
        text.set("date", dates[0], mentions[0].span)
    if len(set(dates)) > 1:
        if min(dates) != dates[0] or (len(set(dates)) > 2 and max(dates) not in (dates[1], dates[-1])):
            raise UnclearRequest(
                f"The dates are unclear: {', '.join(map(str, dates))}. Give the first day and the last.", "date"
            )
        gaps = (text.plain[one.span[1] : other.span[0]].strip(" ,") for one, other in pairwise(mentions))
        if either := [date for gap, date in zip(gaps, dates[1:], strict=False) if gap == "or"]:
            options = str(dates[0]), str(either[0])
            raise UnclearRequest(f"The trip could start on {' or '.join(options)}. Which?", "date", options)
        arrivals = [one for one in mentions if text.follows(r"\barriv\w+(?: on)?", one.span)]
        if arrivals and arrivals[0] is not mentions[0] and not arrivals[0].day and len(mentions) > 2:
            raise UnclearRequest(
                f"Which date is “{text.words(arrivals[0].span)}”? Give the first day and the last.", "date"
            )
        text.set(
            "days",
            (max(dates) - dates[0]).days + 1,
            mentions[-1].span,
            (min(one.span[0] for one in mentions), max(one.span[1] for one in mentions)),
        )
    _start_a_day_sooner(text)
    for mention in mentions:
        if hours := text.follows(r"\b(?:morning|afternoon|evening) of", mention.span):
            text.flag((hours.start(), mention.span[1]), "the time of day of one journey cannot be required")
    read_length(text)
    if len(mentions) == 1 and not start and "days" in text.fields and text.follows(COMING_BACK, mentions[0].span):
        text.fields["date"] -= dt.timedelta(days=min(text.fields["days"], MOST_DAYS) - 1)


def _start_a_day_sooner(text: Text) -> None:
    pattern = r"\b(?:arriv|fly|leav|travel|driv|get|com)\w*(?: \S+){0,4} (the (?:day|night|evening) before)\b"
    if "date" in text.fields and (match := next(text.find(pattern), None)):
        text.set("date", text.fields["date"] - dt.timedelta(days=1), match.span(1))
        if "days" in text.fields:
            text.fields["days"] += 1
        if after := text.precedes(r"and (?:\w+ ){1,2}the (?:day|morning) after\b", match.span()):
            text.set("days", text.fields.get("days", 2) + 1, after.span())


def _without_others(text: Text, mentions: list[_Date], *, revising: bool) -> list[_Date]:
    """Less the dates that are taken back and, in a revision, those that pick out a part of the trip."""
    kept = [one for one in mentions if not text.follows(r"\b(?:not|instead of|rather than)(?: on)?", one.span)]
    corrections = [at for at, one in enumerate(kept) if at and text.follows(CORRECTION, one.span)]
    # Only a whole new range replaces the old one; a single date could be either end.
    if corrections and len(kept) - corrections[-1] < corrections[-1]:
        words = text.words(kept[corrections[-1]].span)
        raise UnclearRequest(f"Which date does “{words}” replace? Give the first day and the last.", "date")
    kept = kept[corrections[-1] :] if corrections else kept
    if revising and len(kept) == 1 and not text.follows(RETURN, kept[0].span):
        start, end = clause = text.around(kept[0].span)
        if text.has(PART_OF_A_DAY, clause) or any(start <= at < end for at, _ in text.evidence.get("must_see", ())):
            text.flag(clause, "what happens on a given day cannot be required")
            return []
    return kept


def _without_asides(text: Text, mentions: list[_Date]) -> list[_Date]:
    """Once the first day and the last are given, another date counts only if it is said to start or end the trip."""
    ranges = [
        pair
        for pair in pairwise(mentions)
        if (pair[0].day or pair[1].day)
        and re.fullmatch(rf",?{UNTIL}(?:{WEEKDAY},? )?(?:the )?|", text.plain[pair[0].span[1] : pair[1].span[0]])
    ]
    cued = [one for one in mentions if text.follows(rf"{RETURN}|{SETTING_OUT}", one.span)]
    returns = [position for position, one in enumerate(mentions) if position and text.follows(RETURN, one.span)]
    ends = [one for pair in ranges for one in pair] or mentions[: returns[-1] + 1 if returns else None]
    if len(ends) == 3 and all(one.month and one.day for one in ends):  # An occasion may be named before the trip.
        occasion, first, last = ((one.month or 0, one.day or 0) for one in ends)
        ends = ends[1:] if first < occasion <= last else ends
    for aside in (one for one in mentions if one not in ends and one not in cued):
        text.assumptions.append(f"“{text.words(aside.span)}” neither starts nor ends the trip.")
    return [one for one in mentions if one in ends or one in cued]


def _mentions(text: Text, today: dt.date) -> Iterator[_Date]:
    found = list(_calendar_dates(text))
    has_length = len(list(text.find(r"\b(?:\d+|a) (?:day|night|week)s?\b|weekend"))) > 1
    relative = (
        r"\b(?:(?P<count>\d+|a) (?P<unit>day|week)s? from (?:today|now|tomorrow)|in (?P<count2>\d+"
        r"|a) (?P<unit2>day|week)s?(?:'? time)?)\b"
    )
    for match in text.find(relative) if has_length and not found else ():
        count, today = match["count"] or match["count2"], today + dt.timedelta(days="tomorrow" in match[0])
        found.append(
            _exactly(
                text,
                match,
                today
                + dt.timedelta(days=(1 if count == "a" else min(int(count), 9999)) * (7 if "week" in match[0] else 1)),
            )
        )
    for match in text.find(r"\b(?:day after tomorrow|tomorrow|today|tonight)\b"):
        found.append(_exactly(text, match, today + dt.timedelta(days=("tomorrow" in match[0]) + ("after" in match[0]))))
    for match in text.find(rf"(?:\b(?:this coming|this|next|coming|that|the following) )?{WEEKDAY}(?!'s)"):
        text.take(match.span())
        number = NAMES.weekday(match["weekday"][:3])
        if text.precedes(rf"(?:to|-|through) ?{WEEKDAY}", match.span()) and found and found[0].day:
            continue  # In "the week of May 3, Monday to Friday", the first weekday repeats the date.
        beside = (
            one
            for one in found
            if one.day
            and text.plain[min(one.span[1], match.end()) : max(one.span[0], match.start())].strip(" ,(") in ("", "the")
        )
        if dated := next(beside, None):
            dated.weekday = number
        else:
            found.append(_Date(match.span(), weekday=number))
    for match in text.find(r"\b(?:this|next)(?: coming)?(?= weekend)") if not found else ():
        found.append(_exactly(text, match, today + relativedelta(days=int(match[0] == "next"), weekday=weekday(5))))
    yield from found


def _exactly(text: Text, match: Match, date: dt.date) -> _Date:
    text.take(match.span())
    return _Date(match.span(), date.day, date.month, date.year)


def _calendar_dates(text: Text) -> Iterator[_Date]:
    def day(words: str) -> int:
        return ORDINALS.index(words) + 1 if words in ORDINALS else int(words.rstrip("stndrh"))

    def taken(match: Match, day: int | None, month: int | None = None) -> _Date:
        text.take(match.span())
        year = int(match.groupdict().get("year") or 0)
        return _Date(match.span(), day, month, year + 2000 * (year < 100) if year else None)

    for match in text.find(
        rf"\b(?P<nth>{'|'.join(ORDINALS[:4])}|[1-4](?:st|nd|rd|th)|last) (?:{WEEKDAY}"
        rf"|(?=weekend))(?:weekend)? (?:in|of) {MONTH}{YEAR}"
    ):
        mention = taken(match, None, NAMES.month(match["month"]))
        mention.weekday, mention.nth = (
            NAMES.weekday((match["weekday"] or "sat")[:3]),
            -1 if match["nth"] == "last" else day(match["nth"]),
        )
        if not match["weekday"]:
            text.set("usual_days", 2, match.span())
        yield mention
    for match in text.find(rf"\b(first|last) day of {MONTH}{YEAR}"):
        mention = taken(match, None, NAMES.month(match["month"]))
        mention.nth = 1 if match[1] == "first" else -1
        yield mention
    for match in text.find(r"\b(?P<year>\d{4})[-/](\d\d?)[-/](\d\d?)\b"):
        yield taken(match, int(match[3]), int(match[2]))
    for match in text.find(r"(?<![\d$.])(\d\d?)\.(\d\d?)\.(?P<year>\d{4})\b"):
        yield taken(match, int(match[1]), int(match[2]))
    slashed = [
        match
        for match in text.find(r"(?<![\d$./])(\d\d?)/(\d\d?)(?:/(?P<year>\d{4}|\d\d))?\b(?! ?(?:stars?|or\b))")
        if match[0] != "24/7" and not text.follows(r"rat\w+(?: \w+){0,2}", match.span())
    ]
    day_first = any(int(match[1]) > 12 for match in slashed)
    found = [taken(match, int(match[2 - day_first]), int(match[1 + day_first])) for match in slashed]
    # "12 March" comes first where the day is not the end of "March 10-12", or of another number's phrase.
    for match in text.find(rf"\b{MONTH} ?(?:the )?{DAY}{NOT_A_COUNT}{YEAR}"):
        if not (
            text.follows(r"(?<![\d$/-])\b\d\d?(?:st|nd|rd|th)?(?: of)?", match.span())
            and not text.follows(rf"(?:for|of|are) \d\d?|{MONTH} \d\d?\w*", match.span())
        ):
            found.append(taken(match, day(match["day"]), NAMES.month(match["month"])))
    for match in text.find(rf"{DAY} ?(?:of )?{MONTH}{YEAR}"):
        found.append(taken(match, day(match["day"]), NAMES.month(match["month"])))
        earlier = text.follows(rf"{DAY}{UNTIL}", match.span())
        is_a_count = earlier and "-" not in earlier[0] and text.follows(r"for|of|are", earlier.span())
        if earlier and text.unread[earlier.start()] != READ and not is_a_count:
            text.take(earlier.span())
            yield _Date(earlier.span("day"), day(earlier["day"]))
    for one in found:
        later = text.precedes(rf"{UNTIL}{DAY}{NOT_A_COUNT}(?!/){YEAR}", one.span)
        if later and text.unread[later.start("day")] != READ:
            yield taken(later, day(later["day"]))
    yield from found
    for match in text.find(
        r"\b(?:the|on|until|back|returning) (?P<day>\d\d?(?:st|nd|rd|th))\b(?! (?:floor|time|birthday"
        rf"|anniversary|wedding|day|night|century)){YEAR}"
    ):
        month = None if found else next(text.find(rf"\b(?:in|this|next|of) {MONTH}"), None)
        yield taken(match, day(match["day"]), month and NAMES.month(month["month"]))
    for match in text.find(rf"\b(?:back|returning|until)(?: on)? the (?P<day>{'|'.join(ORDINALS)})\b(?! day| night)"):
        yield taken(match, day(match["day"]))
    for name, (month, number) in HOLIDAYS.items() if not found else ():
        yield from (taken(match, number, month) for match in text.find(name.replace("'", "'?")))


def _resolved(text: Text, one: _Date, first: dt.date | None, later: list[_Date], calendar: _Calendar) -> dt.date:
    """A date's missing parts come from the first date, else from a later one, else from the calendar."""
    words, since = text.words(one.span), first or calendar.known_start or calendar.today
    if one.day is None and one.month is None:
        if first is None and (anchor := next((other for other in later if other.day and other.month), None)):
            return _resolved(text, anchor, None, [], calendar) + relativedelta(
                days=-1, weekday=weekday(one.weekday or 0, -1)
            )
        return since + relativedelta(days=1, weekday=weekday(one.weekday or 0))
    try:
        if one.month is None:
            if first is None and (anchor := next((other for other in later if other.month and other.day), None)):
                end = _resolved(text, anchor, None, later, calendar)
                return (end - relativedelta(months=(one.day or 0) > end.day)).replace(day=one.day or 1)
            date = (since + relativedelta(months=(one.day or 0) < since.day)).replace(day=one.day or 1)
            # A revision's "the 11th" is the one nearest to the day that it replaces.
            sooner = date - relativedelta(months=1)
            is_nearer = not first and calendar.known_start and since - sooner < date - since and sooner.day == one.day
            return sooner if is_nearer else date
        date = _in_a_year(text, one, first, later, calendar)
    except ValueError, OverflowError:
        raise UnclearRequest(f"“{words}” is not a date on the calendar.", "date") from None
    if one.day and one.weekday is not None and date.weekday() != one.weekday:
        raise UnclearRequest(
            f"“{words}” is a {date:%A} in {date.year}, not a {NAMES.WEEKDAYS[one.weekday][1]}. Which day is meant?",
            "date",
        )
    return date


def _in_a_year(text: Text, one: _Date, first: dt.date | None, later: list[_Date], calendar: _Calendar) -> dt.date:
    today, covered, known = calendar

    def on(year: int) -> dt.date:
        if one.day is not None:
            return dt.date(year, one.month or 0, one.day)
        return dt.date(year, one.month or 0, 1) + relativedelta(
            day=31 if one.nth < 0 else 1, weekday=None if one.weekday is None else weekday(one.weekday, one.nth)
        )

    def next_from(since: dt.date) -> dt.date:
        return on(since.year + ((one.month, one.day or 31) < (since.month, since.day)))

    if one.year:
        return on(one.year)
    if first:
        # An end a few days before the start is a slip, which is reported, not a trip of nearly a year.
        return on(first.year) if one.month == first.month else next_from(first)
    if dated := next((other for other in later if other.year), None):
        return on((dated.year or 0) - ((one.month or 0) > (dated.month or 12)))
    if stated := next(text.find(r"\b(?:in|of|year) (20[0-4]\d)\b"), None):
        text.take(stated.span())
        return on(int(stated[1]))
    date = next_from(min(today, known.replace(month=1, day=1)) if known and known < today else today)
    if (
        covered
        and not covered[0] <= date <= covered[1]
        and (inside := next_from(covered[0] - dt.timedelta(days=14))) <= covered[1]
    ):
        date = inside
    text.assumptions.append(f"The year is {date.year}.")
    return date
