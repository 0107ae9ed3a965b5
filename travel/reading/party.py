"""How many travel, and whether young children are among them."""

import re
from itertools import pairwise
from typing import NamedTuple

from ..errors import UnclearRequest
from .lexicon import CHILDREN, FRAMING, PEOPLE, RELATIVES, YOUNG, any_of
from .text import READ, Match, Span, Text

ADULTS = (
    r"(?:adults?(?! (?:sons?|daughters?|child|kids?))|grown ?ups?|seniors?|retirees?"
    r"|students?|women|men|dudes|bros|mates(?! of)|ladies|guys|couples|(?<=2 )(?:dads|moms|mums))"
)
ADJECTIVES = (
    r"\b(?:(?!(?:my|our|his|her|their|an?|me|i|plus|taking|bring\w*|visit\w*|see|at|no)\b|and\b|with\b|to\b|in\b"
    r"|for\b|from\b|days?\b|nights?\b|cities\b|of\b|is\b|are\b|the\b)(?:[a-z]+|\d+ (?:year|month) old) ){0,2}?"
)
NOT_PEOPLE = (
    r"(?![\d/]|[.:]\d| ?(?:\w+ )?(?:days?|nights?|weeks?|cities|hours?|stars?|sights?|meals?|am|pm|months?|years?"
    rf"|dollars|families|{ADULTS}|{any_of(f'{CHILDREN}, {YOUNG}')})\b| ?{READ})"
)
TOTALS = (
    r"\b(?:group|party|family|team|crew|gang|choir|band|class|total|household) of (\d+)\b(?! ?(?:days?"
    rf"|nights?|\w* ?cities|dollars)\b| {ADULTS} (?:and|with|plus))",
    rf"\b(\d+) (?:of us|of me)\b|(?<!other )\b(\d+) ?(?:adult )?{PEOPLE}\b(?! (?:and|plus|with) \d+ (?:kid"
    r"|child))|(?<![$\d.])\b(\d\d?) (?!days|nights|dollars|bucks|usd|hours|rooms|cities|sights)[a-z]+ (?:in )?total\b",
    rf"\b(?:{PEOPLE}|party(?: size)?|group(?: size)?|headcount)(?: is|:) ?(\d+)\b{NOT_PEOPLE}",
    r"\b(?:just|only|it is) us (\d+)\b|\b(?:me|myself) (?:plus|and) (\d+)\b"
    r"(?: (?:others|more))?(?= ?[,.!]| from| to|$)",
    rf"\b(?:we are|we will be|there (?:are|will be)|makes?(?: it| us)?) (?:now |only |just )?(\d+)\b{NOT_PEOPLE}",
)
LOOSE_TOTAL = rf"\bfor (\d\d?)\b{NOT_PEOPLE}"
ALONE = (
    r"\b(?:solo|alone|by myself|on my own|(?:just|only) (?:me|myself)(?! and|, my| plus| with)|(?:single|lone|sole"
    r"|an?) (?:person|travell?er|individual|adult)(?! (?:who|with))|myself only)\b"
)
TWO = (
    r"\b(?:a (?:married |retired |young )?couple(?! of)|a pair|a duo|honeymoon\w*|newlyweds|both of us|couple's"
    r"|couples (?:trip|getaway)|(?:retired|married|young|older) couple|s?he and i|me and (?:him|her))\b"
    r"|(?<=, )couple(?=,)|(?:^|(?<=\. ))couple(?=[.,]| from| in)|(?<=[.,] )plus 1(?=[.,]|$)"
)
MEMBER = (
    r"(?:\b(?P<owner>my|our|the|his|her|their|a|an) )?(?:\b(?P<count>\d+) (?!(?:year|month)s? old)(?:of (?:my"
    rf"|our) )?)?(?P<traits>{ADJECTIVES})(?P<who>{any_of(f'{RELATIVES}, {CHILDREN}, {YOUNG}')}|\b{ADULTS}\b"
    r"|\b\d+ (?:year|month) olds?\b(?! (?:twins|triplets|son|daughter|boy|girl|kid|child|grand|step|nie|neph)))"
)
KNOWN_SIZES = {"parents": 2, "grandparents": 2, "in laws": 2, "folks": 2, "twins": 2, "triplets": 3}
ELSEWHERE = (
    r"\b(?:visit\w*|see|seeing|meet\w*|without|leaving(?: the \w+ with)?|at|from|no"
    r"|not (?:bringing|taking|travell?ing with)"
    r"|suitable for|allow\w*|accept\w*|permit\w*|welcom\w+|accommodate)(?: any)?"
)
SPEAKER_NOT_ADDED = (
    r"\bi am not (?:going|coming|travell?ing)\b(?! (?:to|by))|, not (?:for )?me\b"
    r"|\b(?:including|counting) (?:me|myself)\b(?! and|, my)|\b(?:me|myself) included"
)
AND = ",? (?:and|plus) "
JOINED = r"\b(?:and|with|plus|taking|take|bring\w*|for|accompanied by)|[,(:]"
STAYS_HOME = (
    r"'s\b|' |(?:is|are|will be) (?:staying|not coming|at\b|away|with)|will (?:stay|not)"
    r"|can not (?:come|make)|(?:,? who )?lives?\b|(?:at|stays?) home"
)


class _Member(NamedTuple):
    who: str
    size: int | None
    span: Span


def read_party(text: Text, before: int | None = None) -> None:
    """Set `people_number`. `before` is the size of the party that a revision may add to."""
    children = _read_children(text)
    totals = [
        match
        for pattern in TOTALS
        for match in text.find(pattern)
        if not text.follows(r"\bper|\$|\bthan|\bfor every", match.span())
        and not (match[0].endswith("of us") and _is_a_part(text, match))
        and not text.precedes(r"(?:people )?(?:there|invited|attending)\b", match.span())
    ]
    for match in totals:
        text.take(match.span())
    members = _members(text)
    if totals:
        sizes = {_first_number(match) for match in totals}
        largest = max(totals, key=_first_number)
        extra = text.follows(r"\b(?:me|myself|i) (?:and|plus)", largest.span()) or largest[0].startswith(
            ("me", "myself")
        )
        if len(sizes) > 1 and not any(
            text.precedes(r"(?:is|are|has|have|do|does|can|will|want|need|like|love)s?\b", match.span())
            for match in totals
        ):
            raise UnclearRequest(
                f"The party could be {' or '.join(map(str, sorted(sizes)))} people. How many travel?",
                "people_number",
                map(str, sorted(sizes)),
            )
        joining = _joined_to(text, largest, members)
        _refuse_uncounted(text, joining)
        size = _first_number(largest) + bool(extra) + sum(one.size or 0 for one in joining)
        text.set(
            "people_number",
            size,
            largest.span(),
            (largest.start(), (joining[-1].span if joining else largest.span())[1]),
        )
    elif before is not None and (change := _change(text, members)):
        text.set("people_number", max(before + change[0], 1), change[1])
    elif (loose := next(text.find(LOOSE_TOTAL), None)) and not any(re.fullmatch(ADULTS, one.who) for one in members):
        text.set("people_number", int(loose[1]), loose.span())
    elif members and (before is None or text.has(r"\b(?:just|only|it is|we are)\b", text.sentence(members[0].span))):
        text.set("people_number", _count(text, members), members[0].span, (members[0].span[0], members[-1].span[1]))
    elif match := next(text.find(TWO), None):
        text.set("people_number", 2, match.span())
    elif match := next(
        (one for one in text.find(ALONE) if not text.follows(r"\d|\x00|dollars|bucks|leave", one.span())), None
    ):
        text.set("people_number", 1, match.span())
    for span in children + [match.span() for match in text.find(f"{ALONE}|{TWO}")]:
        text.take(span)


def _is_a_part(text: Text, some_of_us: Match) -> bool:
    """Such as "one of us is vegan" or "two of us smoke"."""
    return _first_number(some_of_us) == 1 or bool(
        text.precedes(
            r"(?:are (?:vegan|vegetarian|gluten|allergic|not coming)|dropped|smoke|use|eat|do not|can not)",
            some_of_us.span(),
        )
    )


def _first_number(match: Match) -> int:
    return int(next(filter(None, match.groups())))


def _members(text: Text) -> list[_Member]:
    """Everyone who is said to come, each once."""
    found: dict[str, _Member] = {}
    for match in text.find(r"\b\d+(?:(?:, |,? and )\d+)+ year olds\b"):
        found["children"] = _Member("kids", len(re.findall(r"\d+", match[0])), match.span())
        text.take(match.span())
    for match in text.find(r"(?<=and |lus |ith )another couple\b"):
        found["couple"] = _Member("friends", 2, match.span())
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
            r"|,? (?:ages?|aged) (\d+(?:(?:, | and |, and )\d+)+)",
            span,
        )
        ages = spelled and (int(spelled[1]) if spelled[1] else len(re.findall(r"\d+", spelled[2] or spelled[3])))
        count = (
            int(match["count"]) * (1 + (who == "couples"))
            if match["count"]
            else KNOWN_SIZES.get(who) or ages or (None if plural else 1)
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
            found[key] = _Member("other" if "other" in match["traits"] else who, count, span)
        text.take(span)
    return sorted(found.values(), key=lambda member: member.span) or _named_companions(text)


def _named_companions(text: Text) -> list[_Member]:
    """Such as "me, Jess and Marco"."""
    name, link = r"[a-z]{2,}", r"(?:,? and |, )"
    for match in text.find(
        rf"\b(?:me|myself)(?:{link}{name})*,? and {name}\b|\b(?:{name}{link})*{name} and (?:i|me)\b"
    ):
        words = [(word[0], word.span()) for word in re.compile(name).finditer(text.plain, *match.span())]
        others = [(word, span) for word, span in words if word not in ("me", "myself", "and")]
        described = text.precedes(r",? (?:my|our|the|an?) ", match.span())  # "Biscuit, my corgi"
        if not described and all(text.words(span).istitle() and word not in FRAMING for word, span in others):
            for _, span in others:
                text.take(span)
            return [_Member("friend", 1, span) for _, span in others]
    return []


def _joined_to(text: Text, total: Match, members: list[_Member]) -> list[_Member]:
    """Those who come on top of a total, as in "two of us plus my parents"."""
    joined, end = list[_Member](), total.end()
    for one in members:
        link = rf"{AND}|, " if joined else rf"{AND}| with " if total[0] == "2 of us" else AND
        if one.span[0] > end and re.fullmatch(link, text.plain[end : one.span[0]]):
            joined.append(one)
            end = one.span[1]
    return joined


def _refuse_uncounted(text: Text, members: list[_Member]) -> None:
    if unknown := [one for one in members if one.size is None]:
        raise UnclearRequest(
            f"The request does not say how many “{text.words(unknown[0].span)}” are. How many travel in all?",
            "people_number",
        )


def _count(text: Text, members: list[_Member]) -> int:
    _refuse_uncounted(text, members)
    everything = 0, len(text.plain)
    counted = sum(one.size or 0 for one in members)
    young = any_of(
        f"{CHILDREN}, {YOUNG}, sons?, daughters?, twins, triplets, teens?, teenagers?, boys?, girls?, .* olds?"
    )
    adults = [
        one
        for one in members
        if re.fullmatch(ADULTS, one.who) or (one.who == "parents" and text.plain[one.span[0]].isdigit())
    ]
    if adults:  # They include the speaker and whichever adults are named, unless those are added with "and".
        apart = [one for one in members if one in adults or re.fullmatch(young, one.who)]
        for earlier, one in pairwise(members):
            if earlier in apart and one not in apart and re.fullmatch(AND, text.plain[earlier.span[1] : one.span[0]]):
                apart.append(one)
        counted = sum(one.size or 0 for one in apart)
        return counted + bool(text.follows(r"\b(?:me|myself|i) (?:and|plus|with)", adults[0].span))
    first = members[0].span
    speaker = text.has(r"\b(?:and|with|plus) (?:i|me|myself)\b|\b(?:i|me|myself)(?:,| and| plus| with)", everything)
    if not speaker and (
        (re.match(r"\d", text.plain[first[0] :]) and not text.follows(r"\bwith|\btaking|\bbringing|\bmy|\band", first))
        or text.precedes(r"(?:and \w+ )?here\b", first)
    ):
        return counted  # "three friends", of whom the speaker is one
    if text.has(SPEAKER_NOT_ADDED, everything):
        return counted
    if not speaker and text.follows(r"\bfor", first):
        text.assumptions.append(f"You travel too, with “{text.words(first)}”.")
    both_parents = (
        not speaker and all(re.fullmatch(young, one.who) for one in members) and text.has(r"\bour\b", everything)
    )
    return counted + 1 + bool(both_parents)


def _change(text: Text, members: list[_Member]) -> tuple[int, Span] | None:
    if match := next(
        text.find(rf"\b(\d+) (more|extra|fewer|less) (?:{PEOPLE}|{ADULTS})|\b(?:add|plus) (\d+) (?:{PEOPLE}|{ADULTS})"),
        None,
    ):
        return int(match[1] or match[3]) * (-1 if match[2] in ("fewer", "less") else 1), match.span()
    if match := next(
        text.find(r"\b(?:1|(\d+)) of us (?:dropped out|can not (?:come|make it)|(?:is|are) not coming)"), None
    ):
        return -int(match[1] or 1), match.span()
    if match := next(text.find(r"\banother couple\b"), None):
        return 2, match.span()
    if match := re.search(
        rf"{MEMBER} (?:is not coming|are not coming|can not (?:come|make it)|dropped out|cancell?ed)", text.unread
    ):
        return -int(match["count"] or KNOWN_SIZES.get(match["who"], 1)), match.span()
    joining = [
        one
        for one in members
        if text.has(r"\b(?:coming|joining|join|add|adding|bring\w*|tagging|too|also)\b", text.sentence(one.span))
    ]
    if joining and all(one.size for one in joining):
        return sum(one.size or 0 for one in joining), joining[0].span
    if joining:
        text.assumptions.append(f"“{text.words(joining[0].span)}” are already counted in the party.")
    return None


def _read_children(text: Text) -> list[Span]:
    """Children are taken to be under 10 unless their ages say otherwise. The words stay unread, to be counted."""
    ages_pattern = (
        r"\b(\d+(?:(?:, |,? and )\d+)*(?= years? olds)|\d+) years? olds?\b|\b(?:son|daughter|kids?|child"
        r"|children|grand\w+|twins|boys?|girls?|niece|nephew)\b,? ?\(?(?:\d of them, )?(?:s?he is |they are "
        r"|are |is |aged? |ages |who (?:are|is) |(?:who )?(?:just )?turned |of (?=\d+ years)|,)*"
        rf"(\d\d?(?:(?:, | and |, and )\d\d?)*)\b(?: years\b(?! old)|{NOT_PEOPLE})"
    )
    aged = [
        (int(age), match.span())
        for match in text.find(ages_pattern)
        for age in re.findall(r"\d+", match[1] or match[2])
    ]
    spans = [
        match.span()
        for match in text.find(
            rf"{any_of(YOUNG)}|\b\d+ months? old|\bunder (?:the age of |age )?(?:10|[1-9])s?\b"
            r"(?! ?(?:hours?|stars?|am|pm|dollars|days?|\.\d))"
        )
    ]
    spans += [span for age, span in aged if age < 10]
    children = rf"{any_of(CHILDREN)}|(?<=\bour )(?:\d )?(?:boys|girls)\b"
    unsure = [match.span() for match in text.find(children)] if not spans and not aged else []
    unsure = [
        span
        for span in unsure
        if not text.follows(r"\b(?:teen\w*|grown(?: up)?|adult|older|as a|was a)", span)
        and not text.has(r"\bteen", text.sentence(span))
    ]
    for span in spans + unsure:
        away = text.precedes(
            r"(?:is|are|will be) (?:staying|not coming|at\b|away|off|grown|with)|will (?:stay"
            r"|not)|(?:at|stays?) home|free\b",
            span,
        ) or text.follows(r"\b(?:leav\w+|pregnant with|expecting) (?:the|our|my|a)(?: first| second)?", span)
        if (
            away
            or (
                text.negated(span)
                and not text.follows(r"\b(?:my|our|the)(?: \w+)?", span)
                and not text.precedes(r"(?:is|are|do|does|can|will)\b", span)
            )
            or text.follows(r"\bwithout (?:the|our|my)", span)
        ):
            text.withdrawn.append(("house_rule", "children under 10"))
            text.take(span)
            continue
        unread = text.unread
        text.add("house_rule", "children under 10", span, text.around(span))
        text.unread = unread
        if span in unsure and "The children are under 10." not in text.assumptions:
            text.assumptions.append("The children are under 10.")
    return spans + [span for _, span in aged]
