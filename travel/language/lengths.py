"""How long the trip lasts, where that is said in days, nights or weeks."""

from ..errors import UnclearRequest
from .text import Span, Text

LENGTHS = {
    "long weekend": 3,
    "weekend": 2,
    "fortnight": 14,
    "overnight": 2,
    "day ?trip": 1,
    "(?:just )?for the day": 1,
    "same day": 1,
    "day out": 1,
    "(?:a|in a) single day": 1,
    "in a day": 1,
    "(?:home|back|return\\w*) (?:that|the same) (?:night|evening)": 1,
}
COUNTED_BY_THE_DAY = (
    "dollars|bucks|sights?|things|attractions?|stops?|hours?|driving|meals?|person|once|twice|per|activities|places"
)


def read_length(text: Text) -> None:
    counts: dict[str, list[tuple[int, Span]]] = {"day": [], "week": [], "night": [], "other": []}
    for match in text.find(
        r"(?<![$\d.])\b(\d+|an?)(?: (?:free|full|whole|relaxing|relaxed|quiet|fun))?"
        r" ?(day|night|week)s?(?: ?long)?\b(?! "
        r"(?:ago|each|old|later|earlier|more|longer|shorter|out))|\bweek ?long\b"
    ):
        size, unit = int(match[1]) if (match[1] or "").isdigit() else 1, match[2] or "week"
        rate = text.follows(rf"\d|\x00|{COUNTED_BY_THE_DAY}", match.span())
        if (match[1] or "").isdigit() or (
            not rate and (unit == "week" or text.follows(r"\bfor|\bjust|\bspend\w*", match.span()))
        ):
            counts[unit].append((size * 7 if unit == "week" else size + (unit == "night"), match.span()))
    for match in text.find(r"\bdays\b[^.]{0,20}(?:\bsay |, (?=\d+ to be))(\d+)\b|\b(?:days|duration|length): ?(\d+)\b"):
        counts["day"].append((int(match[1] or match[2]), match.span()))
    counts["other"] = [
        (days, match.span())
        for words, days in LENGTHS.items()
        for match in text.find(rf"\b{words}\b")
        if not (match[0].startswith("in a") and text.follows(COUNTED_BY_THE_DAY, match.span()))
    ]
    for match in text.find(r"\b(?:back|return\w*|home) (?:(\d+) (?:days|nights) later|the (?:next|following) day)"):
        counts["day"].append((int(match[1] or 1) + 1, match.span()))
    ranged, usual = text.fields.get("days"), text.fields.pop("usual_days", None)
    usual_words = text.evidence.pop("usual_days", [])
    nights = text.fields.get("nights")
    if nights and len(nights) == text.fields.get("visiting_city_number") and not ranged and not counts["day"]:
        counts["day"].append((sum(nights.values()) + 1, text.evidence["nights"][0]))
    stated = counts["day"] or counts["week"] or counts["night"] or counts["other"][:1]
    for _, span in (one for listed in counts.values() for one in listed):
        text.take(span)
    if not stated:
        if usual and not ranged:
            text.set("days", usual, usual_words[0])
        return
    days, span = max(stated)
    if not ranged:
        text.set("days", days, span)
        if stated[0] in counts["other"] and "weekend" in text.plain[span[0] : span[1]]:
            text.assumptions.append(f"“{text.words(span)}” is {days} days.")
    elif days != ranged and (counts["day"] or (counts["night"] and days > 2)):
        if abs(days - ranged) > 1:
            raise UnclearRequest(
                f"The dates span {ranged} days, but the request says “{text.words(span)}”. How many days?",
                "days",
                (str(ranged), str(days)),
            )
        text.assumptions.append(f"The dates span {ranged} days, which is taken over “{text.words(span)}”.")
