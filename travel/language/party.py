"""How many travel, and whether young children are among them."""

import re
from itertools import pairwise

from ..errors import UnclearRequest
from .lexicon import CHILDREN, PEOPLE, YOUNG, any_of
from .members import ADULTS, KNOWN_SIZES, MEMBER, Member, members_in
from .text import READ, Match, Span, Text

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
SPEAKER = (
    r"\b(?:and|with|plus) (?:i|me|myself)\b|\b(?:i|me|myself)(?:,| and| plus| with)|\bsingle (?:m[ou]m|dad|parent)"
)
SPEAKER_NOT_ADDED = (
    r"\bi am not (?:going|coming|travell?ing)\b(?! (?:to|by))"
    r"|\b(?:including|counting) (?:me|myself)\b(?! and|, my)|\b(?:me|myself) included"
)
AND = ",? (?:and|plus) "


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
    members = members_in(text)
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


def _joined_to(text: Text, total: Match, members: list[Member]) -> list[Member]:
    """Those who come on top of a total, as in "two of us plus my parents"."""
    joined, end = list[Member](), total.end()
    for one in members:
        link = rf"{AND}|, " if joined else rf"{AND}| with " if total[0] == "2 of us" else AND
        if one.span[0] > end and re.fullmatch(link, text.plain[end : one.span[0]]):
            joined.append(one)
            end = one.span[1]
    return joined


def _refuse_uncounted(text: Text, members: list[Member]) -> None:
    if unknown := [one for one in members if one.size is None]:
        raise UnclearRequest(
            f"The request does not say how many “{text.words(unknown[0].span)}” are. How many travel in all?",
            "people_number",
        )


def _count(text: Text, members: list[Member]) -> int:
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
    speaker = text.has(SPEAKER, everything)
    if not speaker and (
        (re.match(r"\d", text.plain[first[0] :]) and not text.follows(r"\bwith|\btaking|\bbringing|\bmy|\band", first))
        or text.precedes(r"(?:and \w+ )?here\b", first)
    ):
        return counted  # "three friends", of whom the speaker is one
    if text.has(SPEAKER_NOT_ADDED, everything) or text.precedes(r", not (?:for )?me\b", first):
        return counted
    if not speaker and text.follows(r"\bfor", first):
        text.assumptions.append(f"You travel too, with “{text.words(first)}”.")
    both_parents = (
        not speaker and all(re.fullmatch(young, one.who) for one in members) and text.has(r"\bour\b", everything)
    )
    return counted + 1 + bool(both_parents)


def _change(text: Text, members: list[Member]) -> tuple[int, Span] | None:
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
        r"|are |is |aged? |ages |who (?:are|is) |(?:who )?(?:just )?turned |(?:of|with) (?=\d+ years)|,)*"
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
