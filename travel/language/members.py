"""The people whom a request names as coming: relatives, children and friends."""

import re
from typing import NamedTuple

from .lexicon import CHILDREN, COMMON_CUISINES, FRAMING, RELATIVES, YOUNG, any_of
from .text import Span, Text

ADULTS = (
    r"(?:adults?(?! (?:sons?|daughters?|child|kids?))|grown ?ups?|seniors?|retirees?"
    r"|students?|high schoolers|women|men|dudes|bros|mates(?! of)|ladies|guys|couples|(?<=2 )(?:dads|moms|mums))"
)
ADJECTIVES = (
    r"\b(?:(?!(?:my|our|his|her|their|an?|me|i|plus|taking|bring\w*|visit\w*|see|at|no|per)\b|and\b|with\b|to\b|in\b"
    r"|for\b|from\b|days?\b|nights?\b|cities\b|of\b|is\b|are\b|the\b)(?:[a-z]+|\d+ (?:year|month) old) ){0,2}?"
)
MEMBER = (
    r"(?:\b(?P<owner>my|our|the|his|her|their|a|an) )?(?:(?<!\$)\b(?P<count>\d+) (?!(?:year|month)s? old)(?:of (?:my"
    rf"|our) )?)?(?P<traits>{ADJECTIVES})(?P<who>{any_of(f'{RELATIVES}, {CHILDREN}, {YOUNG}')}|\b{ADULTS}\b"
    r"|\b\d+ (?:year|month) olds?\b(?! (?:twins|triplets|son|daughter|boy|girl|kid|child|grand|step|nie|neph)))"
)
KNOWN_SIZES = {"parents": 2, "grandparents": 2, "in laws": 2, "folks": 2, "twins": 2, "triplets": 3}
ELSEWHERE = (
    r"\b(?:visit\w*|see|seeing|meet\w*|without|leaving(?: the \w+ with)?|at|from|no"
    r"|not (?:bringing|taking|travell?ing with)"
    r"|suitable for|allow\w*|accept\w*|permit\w*|welcom\w+|accommodate)(?: any)?"
)
BY_NAME = (
    r"\b(?:me|myself)(?:(?:, | and )[a-z]+)*,? and [a-z]+\b"
    r"|(?:^|(?<=[.,:!] ))[a-z]+(?:(?:, | and )[a-z]+){0,9},? and (?:i|me)\b"
)
JOINED = r"\b(?:and|with|plus|taking|take|bring\w*|for|accompanied by)|[,(:]"
STAYS_HOME = (
    r"'s\b|' |(?:is|are|will be) (?:staying|not coming|at\b|away|with)|will (?:stay|not)"
    r"|can not (?:come|make)|(?:,? who )?lives?\b|(?:at|stays?) home"
)


class Member(NamedTuple):
    who: str
    size: int | None
    span: Span


def members_in(text: Text) -> list[Member]:
    """Everyone who is said to come, each once."""
    found: dict[str, Member] = {}
    for match in text.find(r"\b\d+(?:(?:, |,? and )\d+)+ year olds\b"):
        found["children"] = Member("kids", len(re.findall(r"\d+", match[0])), match.span())
        text.take(match.span())
    for match in text.find(r"(?:(?<=and )|(?<=plus ))another couple\b"):
        found["couple"] = Member("friends", 2, match.span())
        text.take(match.span())
    for match in text.find(MEMBER):
        who, has_lead = match["who"], match["owner"] or match["count"]
        span = match.span() if has_lead else match.span("who")
        if (
            text.follows(ELSEWHERE, span)
            or text.follows(r"\b(?:staying|eating|stay|home) with", span)
            or (match["owner"] == "a" and text.follows(r"\$\d+|dollars", span))
            or text.precedes(STAYS_HOME, span)
            or (not match["count"] and text.precedes(r"'? ?(?:friendly|trip|getaway|weekend|under \d)", span))
        ):
            continue
        listed = text.follows(rf"(?:{JOINED})(?: \d+ \w+ old)?", span) or text.precedes(
            r"(?:\([^)]*\) )?(?:and|plus|with)\b|,|(?:is|are|will be) (?:\w+ )?(?:coming|joining|tagging)", span
        )
        if not (match["count"] or listed) or (
            text.follows(r",|\band", span)
            and not match["count"]
            and text.precedes(
                r"(?:is|was|has|loves?|likes?|hates?|needs?|wants?|gets?|uses?|can)\b(?! (?:\w+ )?(?:coming|joining))",
                span,
            )
        ):
            continue
        plural = who == "children" or who.endswith("ren") or (who.endswith("s") and who not in ("boss", "missus"))
        spelled = text.precedes(
            r"\((\d+) of them|\((?:ages? |aged )?(\d+(?:(?:, | and |, and )\d+)+)"
            r"|(?:,? (?:ages?|aged)|,(?=(?: \d\d?,?)+ and \d\d?[.,])) (\d+(?:(?:, | and |, and )\d+)+)",
            span,
        )
        ages = spelled and (int(spelled[1]) if spelled[1] else len(re.findall(r"\d+", spelled[2] or spelled[3])))
        count = (
            int(match["count"]) * (1 + (who == "couples"))
            if match["count"]
            else KNOWN_SIZES.get(who) or (ages if plural else 1)
        )
        if (
            text.follows(r"\b(?:am|as)(?: an?)?(?: \w+)?|\bsingle", span)
            and not plural
            and match["owner"] not in ("my", "our")
        ):
            continue  # "I am a single mom" names the speaker.
        key = (
            "baby"
            if who in ("baby", "newborn", "infant", "little 1") or who.endswith("month old")
            else "children"
            if plural and re.fullmatch(any_of(CHILDREN), who)
            else who
            + (match["traits"] if not plural and who.startswith(("friend", "son", "daughter")) and has_lead else "")
        )
        if who in ("mom", "mum", "dad", "mother", "father") and "parents" in found and not match["owner"]:
            continue
        if count is None and who in ("boys", "girls", "teens", "teenagers") and found:
            continue  # Another word for children who have been counted.
        if key not in found or found[key].size is None:
            found[key] = Member("other" if "other" in match["traits"] else who, count, span)
        text.take(span)
    return sorted(found.values(), key=lambda member: member.span) or _named_companions(text)


def _named_companions(text: Text) -> list[Member]:
    """Such as "me, Jess and Marco"."""
    for match in text.find(BY_NAME):
        words = re.compile(r"\b(?!(?:i|me|myself|and)\b)[a-z]+").finditer(text.plain, *match.span())
        names = {word.span(): text.words(word.span()) for word in words}
        if not text.precedes(r"[, (]*(?:my|our|the|an?) ", match.span()) and all(  # Not "Biscuit, my corgi".
            name.istitle() and name.lower() not in FRAMING and name not in COMMON_CUISINES for name in names.values()
        ):
            for span, name in names.items():
                text.take(span)
                text.assumptions.append(f"{name} is a person, and is counted in the party.")
            return [Member("friend", 1, span) for span in names]
    return []
