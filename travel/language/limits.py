"""Limits with a number in them: ratings, clock times, hours of driving, rooms and sights a day."""

import re

from ..problem.choices import PLANNED_SIGHTS
from ..problem.hours import spelled
from .lexicon import FOOD, LODGING, MODES, any_of
from .text import CLAUSE_END, Match, Span, Text

TIME = (
    r"(?:(?<![\d$.:/])(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>am|pm|in the morning|in the (?:evening"
    r"|afternoon)|at night|o'?clock)?\b(?![/.]\d| ?(?:days?|nights?|hours?|people|stars?|sights?))"
    r"|(?P<name>noon|midday|midnight))"
)
WHEN = (
    r"\b(?P<when>before|earlier than|after|later than|past|by|until|till|from"
    r"|earliest(?: \w+){0,2}|latest(?: \w+){0,2}|at):? "
)
LEAVING = any_of(
    "depart\\w*, leav\\w+, take ?off, set\\w* off, start\\w*, head\\w* out, early, mornings?, "
    "wake, up, flights?, fly, travel\\w*, road"
)
ARRIVING = any_of(
    "arriv\\w+, land\\w*, get\\w* (?:in|there|back|home), be (?:in|there|back|home), "
    "reach\\w*, check\\w* in, home, back"
)
THINGS = (
    r"(?:big |major |main )?(?:sights?|attractions?|landmarks?|things?|activit(?:y|ies)"
    r"|stops?|places?|outings?|museums?|sites?)"
)
RELAXED = (
    r"\b(?:relax\w+|leisurely|slow\w*|easy\w*|gentle|chill\w*|laid back|lazy|unhurried|low key|mellow|light)"
    r"(?:,? \w+)? (?:pace|days|schedule|itinerary|tempo)\b"
    r"|\b(?:take|taking|keep) (?:it|things|the (?:pace|days|schedule)) (?:\w+ )?(?:easy|slow\w*|relaxed|light"
    r"|chill|gentle|leisurely)\b|\bpace(?::| is| should be) (?:\w+ )?(?:relaxed|slow|easy)"
    r"|\b(?:not|no) (?:want to |like to |be |too |feel )*(?:rush\w*|over ?(?:pack|schedul)\w*)|\bslow paced\b"
)
PACKED = (
    r"\b(?:jam |action )?(?:packed|busy|full on|intense|fast|hectic|ambitious) (?:pace|paced|days|schedule"
    r"|itinerary)\b|\b(?:cram|pack|squeeze|fit|see)\w* (?:in )?as (?:much|many)|\bcram\w* (?:it|everything"
    r"|a lot) in"
    r"|\b(?:pack|fill) (?:it in|the days|our days|my days|every day)|\bkeep (?:us|me) busy"
    r"|\bpace(?::| is) (?:packed|fast)|\bdays (?:\w+ ){0,2}packed"
)
DRIVING = rf"{MODES['self-driving']}|\broad\b"
SCHEDULED = "|".join(MODES[mode] for mode in ("flight", "train", "bus", "ferry"))
AT_MOST = r"\b(?:under|below|than|over|max\w*|most|up to|within|exceed\w*)"
ONE_JOURNEY = r"\b(?:return\w*|way (?:back|home|there|out)|(?:com|fly|head|go)\w* (?:back|home)|outbound|last day)\b"


def read_limits(text: Text) -> None:
    _read_ratings(text)
    _read_times(text)
    for match in text.find(r"\b(\d+(?:\.\d+)?|an?)( and a half)? ?(hours?|h|minutes|mins?)\b"):
        clause = text.around(match.span())
        if text.has(SCHEDULED, clause) and not text.has(DRIVING, clause) and text.follows(AT_MOST, match.span()):
            text.flag(clause, "only the length of a drive can be limited")
        elif text.has(DRIVING, text.sentence(match.span())):
            size = (1 if match[1][0] == "a" else float(match[1])) + 0.5 * bool(match[2])
            text.limit("longest_drive", size / 60 if match[3].startswith("m") else size, match.span(), clause, max)
            _take_clause_words(text, match.span(), DRIVING)
    for match in text.find(r"(?<!or )(?<![\d$-])\b(\d+) (?:separate |hotel )?rooms\b(?! or)"):
        if not text.negated(match.span()):
            text.set("rooms", int(match[1]), match.span())
    _read_pace(text)


def read_a_room_each(text: Text, people: int) -> None:
    each = r"\b(?:each|everyone)(?: \w+){1,4} own rooms?\b|\b(?:a|1|own) rooms? (?:each|per person)\b"
    for match in re.finditer(each + r"|\bseparate rooms\b" * (people == 2), text.plain):
        if not text.negated(match.span()):
            text.set("rooms", people // 2 if "couple" in match[0] else people, match.span())


def _take_clause_words(text: Text, span: Span, pattern: str) -> None:
    start, end = text.around(span)
    for match in text.find(pattern):
        if start <= match.start() < end:
            text.take(match.span())


def _read_ratings(text: Text) -> None:
    stars = r"(?<![\d$.])([1-5](?:\.\d)?)"
    pattern = (
        rf"{stars}(?:\+| or (?:more|higher|better))? ?(?:stars?\b|\*|★|/5|out of 5|(?:\+ )?rat(?:ed|ings?)\b)"
        rf"|\b(?:rat(?:ed|ings?)|reviews?|scor\w+)(?: [a-z]+){{0,5}}:? {stars}(?![\d]|\.\d)(?: ?stars?|/5"
        r"| out of 5)?\+?"
    )
    for match in [
        *text.find(pattern),
        *text.find(r"(?<![\d$.])([1-4]\.\d)()(?: or (?:more|higher|better|above)|\+| and (?:up|above))"),
    ]:
        if not text.unread[match.start() : match.end()].strip("\x00 ."):
            continue
        span, rating = match.span(), float(match[1] or match[2])
        if _is_a_ceiling(text, match):
            text.flag(text.around(span), "only a lowest rating can be required")
            continue
        both = text.has(
            rf"(?:{LODGING}) (?:and|or) (?:the )?(?:{FOOD})|(?:{FOOD}) (?:and"
            rf"|or) (?:the )?(?:{LODGING})|\beverything\b",
            text.sentence(span),
        )
        for scope in (text.around(span), text.sentence(span)):
            kinds = [
                field
                for field, words in (("restaurant_rating", FOOD), ("stay_rating", LODGING))
                if both or text.has(words, scope)
            ]
            if kinds:
                break
        else:
            kinds = ["stay_rating"]
            text.assumptions.append(f"“{text.words(span)}” is about the lodging.")
        for field in kinds:
            text.limit(field, rating, span, text.around(span), min)


def _is_a_ceiling(text: Text, rating: Match) -> bool:
    """Such as "at most 3 stars" or "no 5 star hotels", against "nothing under 4 stars"."""
    number = rating.span(1 if rating[1] else 2)
    if text.follows(r"\b(?:under|below|beneath|(?:less|lower|fewer|worse) than)(?: an?)?", number) or text.precedes(
        r"(?:or|and) (?:less|lower|fewer|below|under)\b", rating.span()
    ):
        return not text.negated(number)
    if text.follows(r"\b(?:over|above|(?:more|higher|better) than)", number):
        return bool(text.follows(r"\b(?:no|not|nothing|never)(?: \w+){1,4}", number))
    return bool(text.follows(r"\b(?:at most|max\w*|up to|no|avoid\w*|not (?:want|need|like)(?: an?| any)?)", number))


def _read_times(text: Text) -> None:
    for match in [
        *text.find(WHEN + TIME),
        *text.find(rf"{TIME} (?P<when>or later|or earlier|at the earliest|at the latest)"),
    ]:
        span, when = match.span(), match["when"]
        clause = text.around(span)
        if not (match["half"] or match["minute"] or match["name"]) and not (
            when in ("before", "after", "by", "earlier than", "later than")
            and text.has(f"{LEAVING}|{ARRIVING}", clause)
        ):
            continue
        hour = {"noon": 12, "midday": 12, "midnight": 24}.get(match["name"]) or int(match["hour"])
        # In "don't leave before 7 or arrive after 10", each time has its own verb but both have the one negation.
        part = text.around(span, rf"{CLAUSE_END}|\b(?:or|nor)\b(?! later| earlier)")
        refused = text.negated(span) or bool(text.has(r"\b(?:no|not|none|nothing|never)\b", (clause[0], span[0])))
        lower = bool(re.match("after|later|past|from|earliest|or later|at the earliest", when)) != (
            refused and not re.search("liest|test|^or", when)
        )
        arriving = text.has(ARRIVING, part)
        half = match["half"] or ""
        if not match["name"] and hour <= 12:
            evening = bool(re.search("pm|evening|afternoon|night", half)) or (
                not re.search("am|morning", half) and not lower and hour < 12
            )
            hour = hour % 12 + 12 * (evening or (hour == 12 and not half))
        minutes = hour * 60 + int(match["minute"] or 0)
        # A latest departure, an earliest arrival or a meal's time is none of our fields, and stays unread.
        if (
            minutes > 24 * 60
            or when == "at"
            or text.has(FOOD, clause)
            or (lower and arriving)
            or (not lower and not arriving and text.has(r"\b(?:depart|leav)\w+", part))
        ):
            continue
        if lower and text.has(ONE_JOURNEY, part):
            text.flag(clause, "a limit on departures would hold for every journey")
            continue
        field, looser = ("earliest_departure", min) if lower else ("latest_arrival", max)
        text.limit(field, "24:00" if minutes == 24 * 60 else spelled(minutes), span, clause, looser)
        if not text.has(r"\bonly\b", clause):
            _take_clause_words(text, span, "|".join((*MODES.values(), r"\bearl\w+|\blat\w+|\bland\w*")))


def _read_pace(text: Text) -> None:
    for match in text.find(
        rf"\b(?:(\d+) ?(?:-|or|to|and) ?)?(\d+|a single) (?:or (more|fewer|less) )?{THINGS}(?: to (?:see|do|visit))?"
        r"(?: (?:max|tops|at most|minimum))? ?(?:(?:a|per|each|every|in a|on any|/) ?(?:full )?day|daily)\b"
    ):
        count, clause = 1 if match[2] == "a single" else int(match[2]), text.around(match.span())
        fewest = text.has(r"\bat least\b|\bminimum\b|\bor more\b|\bno (?:fewer|less) than\b|\bmin\b", clause)
        if fewest and count > PLANNED_SIGHTS:
            text.not_enforced.append(f"{text.words(clause)} (a day holds at most {PLANNED_SIGHTS} sights)")
        if match[1] and 1 < int(match[1]) <= PLANNED_SIGHTS and text.follows(r"\bbetween", match.span()):
            text.set("fewest_sights", int(match[1]), match.span(), clause)
        if count:
            text.set(
                "fewest_sights" if fewest else "most_sights",
                min(count, PLANNED_SIGHTS) if fewest else count,
                match.span(),
                clause,
            )
    for pattern, relaxed in (RELAXED, True), (PACKED, False):
        for match in text.find(pattern):
            turned = not re.match("no", match[0]) and bool(
                re.search(r"\b(?:no|not|nothing|avoid)\b", text.before(match.span()))
            )
            if "most_sights" in text.fields or "fewest_sights" in text.fields or (turned and relaxed):
                text.take(match.span())
            else:
                text.set(
                    *(("most_sights", 2) if relaxed != turned else ("fewest_sights", PLANNED_SIGHTS)), match.span()
                )
