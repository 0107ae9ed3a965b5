"""The budget, and caps on a night, a meal or an aspect."""

import re
from decimal import Decimal

from ..errors import UnclearRequest
from ..phrases import SHARED_SIGNS
from .lexicon import FOOD, LODGING, PEOPLE, SIGHTS, TRANSPORT, any_of
from .text import CLAUSE_END, READ, SENTENCE_END, Match, Span, Text

CURRENCIES = {
    "USD": r"us ?\$|\$|usd|dollars?|bucks",
    "EUR": r"€|eur|euros?",
    "GBP": r"£|gbp|pounds?|quid",
    "JPY": r"¥|jpy|yen",
    "CNY": r"¥|cny|rmb|yuan",
    "INR": r"₹|inr|rupees?",
    "CHF": r"chf|francs?",
}
NO_LIMIT = (
    r"\bno (?:\w+ )?(?:budget|(?:spending |overall )?(?:limit|cap))\b|\b(?:money|cost|price|budget)(?: is|'s) "
    r"(?:no|not an?|no longer an?) (?:object|issue|concern|problem)|\bunlimited budget"
    r"|\b(?:forget|drop|remove|lift|ignore)"
    r"(?: about)? the budget"
)
EACH = (
    rf"(?:each|ea|apiece|pp|p/p|a head|(?:per|a|/|for each) ?(?:{PEOPLE}|head|adult|student|man"
    r"|pop|piece))\b(?! (?:night|day|meal)\b)"
)
ASPECT_CAPS = {"lodging_cap": LODGING, "food_cap": FOOD, "transport_cap": TRANSPORT, "sights_cap": SIGHTS}
ANY_ASPECT = "|".join(ASPECT_CAPS.values())
TOTAL = any_of("budget\\w*, total, overall, all in, altogether, everything, whole trip, the trip")
LINKS = any_of(
    "that, it, total, altogether, overall, combined, whole, entire, trip, most, tickets, max, or, less, "
    "under, tops, should, can, to, go, goes, going, towards?, must, be, spent, spend, is, a, per, each, day, "
    "daily, night, plate, person, head, pp, on, for, in, at, the, our, my, all, any, of"
)
NUMBERED = (
    r"\b(?:flight|train|bus|room|route|highway|apartment|unit)(?: no)?"
    r"|\b(?:zip|code|number|phone|reference|id)(?: is|:)?|#"
)
AT_LEAST = r"\b(?:at least|minimum(?: of)?|no less than)"
LEFT_OUT = (
    rf"(?<=[\d\x00]),? \(?(?:excl\w+|not (?:including|counting)|before|(?:aside|apart) from) (?:the )?(?:{ANY_ASPECT})"
)
FOR_A_PART = (
    rf"(?:a|per|each|/) ?(?:family|household|room|group)\b|(?!{EACH})per (?!(?:day|couple|trip|the|our|my)\b)[a-z\x00]"
)
ONE_MEAL = r"\b(?:the|1|our|my|that)(?: \w+)? (?:lunch|dinner|breakfast)\b(?! budget| cap| limit| allowance)"
NAMES_ANOTHER_FIELD = rf" (?:{LODGING}) {READ}"
SMALLEST_BARE = 100  # A smaller number with no currency beside it is not taken for money without other cues.


def read_money(text: Text, currency: str, people: int, days: int, before: float | None = None) -> None:
    """`before` is the budget that a revision may raise or lower."""
    own = CURRENCIES.get(currency, re.escape(currency.lower())) + (
        r"|\$|dollars?" if currency in SHARED_SIGNS["$"] else ""
    )
    own = own or "|".join(CURRENCIES.values())  # A catalogue that names no currency is taken to be in the request's.
    sign = rf"(?:{'|'.join((own, *CURRENCIES.values()))})"
    number = r"\d+(?:[.,]\d\d?\b|(?:[. ]\d{3})+\b)?"
    amount = (
        rf"(?P<before>(?<![a-z]){sign} ?)?(?<![\d.])(?:{number} ?(?:-|to) ?{sign}?"
        rf"(?=\d{{3}}))?(?P<number>{number})(?!\d|st\b|nd\b|rd\b|th\b)(?P<after> ?{sign}(?![a-z\d]))?"
    )
    totals: list[tuple[float, Span]] = []
    for match in text.find(amount):
        symbol, span = (match["before"] or match["after"] or "").strip(), match.span()
        value = _value(match)
        rate = text.precedes(r"(?:a|per|/) ?(?:night|meal|day|person|head)|each|pp", span) or text.follows(
            r"\bbudget(?: is| of|:)?", span
        )
        if not symbol and (
            text.precedes(r"(?:miles|km|min|hours?|years?|%|people)", span)
            or (not rate and (value < SMALLEST_BARE or text.follows(NUMBERED, span)))
        ):
            continue
        if symbol and not re.fullmatch(own, symbol):
            raise UnclearRequest(
                f"“{text.words(span)}” is not in the catalogue's currency, {currency}. "
                f"What is the budget in {currency}?",
                "budget",
            )
        field, total, quote = _meaning(text, span, value, people, days)
        superseded = r"\b(?:between|instead of|rather than|(?:down|up) from)" + r"|\b(?:not|was)" * (field == "budget")
        if text.follows(superseded, span) or (text.follows(r"\bfrom", span) and text.precedes("to", span)):
            text.take(span)
        elif text.follows(AT_LEAST if field != "budget" else rf"\bspend\w* {AT_LEAST}", span):
            text.flag(text.around(span), "only the most to spend can be required")
        elif text.precedes(r"(?:each|a|per) (?:way|leg|flight|ticket)\b", span) or (
            field == "transport_cap"
            and text.has(r"\b(?:outbound|inbound|the return|flight (?:there|back|home))\b", quote)
        ):
            text.flag(text.around(span), "give the most for all transport together")
        elif field == "budget" and text.precedes(FOR_A_PART, span):
            words = text.words(text.around(span))
            raise UnclearRequest(
                f"“{words}” is not for everyone and the whole trip. What is the budget in all?", "budget"
            )
        elif field == "food_cap" and text.has(ONE_MEAL, quote):
            text.flag(text.around(span), "a limit would hold for every meal")
        elif field == "sights_cap" and text.precedes(rf"(?:a|per|each|/) ?{SIGHTS}", span):
            text.flag(text.around(span), "give the most for all sights together")
        elif field != "budget":
            text.limit(field, total, span, quote, max)
            text.take(quote)
        elif before is not None and (direction := _direction(text, span)):
            totals.append((max(before + direction * total, 0), quote))
        else:
            totals.append((total, quote if total != value else span))
    if len({total for total, _ in totals}) > 1:
        named = [one for one in totals if text.has(TOTAL, text.around(one[1]))]
        if {total for total, _ in named} != {max(totals)[0]}:
            options = [f"{total:g}" for total, _ in totals]
            raise UnclearRequest(f"The budget could be {' or '.join(options)}. What is it in all?", "budget", options)
        for span in (span for total, span in totals if total != named[0][0]):
            text.flag(text.around(span), "not understood")
        totals = named
    for total, span in totals:
        text.set("budget", total, span)
    for match in text.find(LEFT_OUT) if totals else ():
        text.flag(match.span(), "the budget covers the whole trip")
    for match in text.find(NO_LIMIT) if not totals else ():
        text.set("budget", None, match.span())


def _value(match: Match) -> float:
    digits = re.sub(r"[. ](?=\d{3})", "", match["number"]).replace(",", ".")
    return float(Decimal(digits[:18]))


def _direction(text: Text, span: Span) -> int:
    if text.precedes(r"(?:less|cheaper|lower|off)\b", span) or text.follows(
        r"\b(?:cut|lower|reduce|drop|decrease|trim)\w*(?: \w+){0,3} by|\b(?:cut|save|shave)", span
    ):
        return -1
    return bool(
        text.precedes(r"(?:more|extra|higher)\b", span)
        or text.follows(r"\b(?:rais|increas|up)\w*(?: \w+){0,3} by|\b(?:add|another|extra)", span)
    )


def _meaning(text: Text, span: Span, value: float, people: int, days: int) -> tuple[str, float, Span]:
    """The field that an amount sets, its value in that field's terms, and its words."""
    clause = text.around(span, CLAUSE_END.replace("[,():]", "[,()]"))
    others = [
        one.span() for one in re.finditer(r"[$€£]\d+|\b\d{3,}\b", text.plain) if not span[0] <= one.start() < span[1]
    ]
    start = max([clause[0], *(end for _, end in others if end <= span[0])])
    end = min([clause[1], *(begin for begin, _ in others if begin >= span[1])])
    # What an amount is for stands near it; further off, the clause may be about something else.
    before = " ".join(text.unread[start : span[0]].split()[-9:])
    # In "$900 hotel 4 stars", the hotel belongs to what was read after it.
    after = re.match(rf"(?!{NAMES_ANOTHER_FIELD})(?: ?(?:{ANY_ASPECT}|{LINKS}|/))*", text.unread[span[1] : end])
    tail = after[0] if after else ""
    near, quote = f"{before} {tail}", (start, span[1] + len(tail.rstrip()))
    each = bool(
        re.search(rf"^ ?(?:(?:a|per|/) ?(?:day|night) ?)?{EACH}", text.plain[span[1] : end])
        or re.search(r"\b(?:each|everyone|everybody|per person|per head)\b(?! (?:night|day|meal))", before)
    )
    aspects = _aspects(text, span, (start, end), before, tail)
    if re.search(r"(?:\b(?:a|per|each|every|any|1)|/) ?(?:hotel )?night\b|\bnightly\b", near):
        return "night_cap", value * (people if each else 1), quote
    if re.search(
        r"(?:\b(?:a|per|each|every|any|no|single)|/) ?(?:\w+ )?(?:meal|dinner|lunch|plate|restaurant)\b", near
    ) or (
        aspects == ["food_cap"]
        and re.search(r"\b(?:meals?|restaurants|dinners)\b", near)
        and not re.search(r"\b(?:total|all|day|daily|on|overall|combined|budget)\b", near)
        and (each or value < SMALLEST_BARE)
    ):
        return "meal_cap", value, quote
    if text.precedes(r"(?:a|per|each|/) ?couple", span):
        value *= max(people // 2, 1)
    daily = bool(
        re.search(r"(?:\b(?:a|per|each)|/) ?day\b", text.plain[span[1] : end][:30])
        or re.search(r"\b(?:daily|per day)\b", near)
    )
    field = aspects[0] if len(aspects) == 1 else "budget"
    return (
        field,
        value * (people if each else 1) * (days if daily else 1),
        quote if field != "budget" else (span[0], quote[1]),
    )


def _aspects(text: Text, span: Span, clause: Span, before: str, tail: str) -> list[str]:
    """The caps that the words `before` an amount, or in its `tail`, point to; none if it is for the whole trip."""
    rest_of_sentence = text.plain[span[1] + len(tail.rstrip()) : text.around(span, SENTENCE_END)[1]]
    starts_a_list = re.search(r"\b(?:for|on)\b", tail) and re.match(
        rf"(?:,| and|, and) (?:{ANY_ASPECT})(?:,|\.| and|$| for)", rest_of_sentence
    )
    is_the_budget = (
        re.search(r"\bbudget\w*", before)
        and not re.search(rf"(?:{ANY_ASPECT}) budget|budget (?:for|on) (?:the |our |my )?(?:{ANY_ASPECT})", before)
        and not re.search(r"\b(?:for|on) (?!the stay|our stay)", tail)
    )
    if starts_a_list or is_the_budget or re.search(r"\b(?:includ|cover)\w*", text.plain[span[1] : clause[1]]):
        return []
    after, ahead = (
        [field for field, words in ASPECT_CAPS.items() if re.search(words, part)] for part in (tail, before)
    )
    stay_is_a_verb = re.search(r"\b(?:to|should|must|can|total) stay (?:under|within|below)", before)
    ends_a_list = text.follows(rf"(?:{ANY_ASPECT}),? and", (clause[0], clause[0])) and re.match(
        rf"(?:(?:the|our|my|all) )*(?:{ANY_ASPECT})", before
    )
    if not after and (stay_is_a_verb or ends_a_list):
        return [one for one in ahead if one != "lodging_cap" and "stay" in before]
    return after or ahead
