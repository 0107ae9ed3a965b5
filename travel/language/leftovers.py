"""What no pattern has read: a wish, a requirement that cannot be enforced, or background. None is passed over."""

import re
from collections.abc import Callable, Iterator

from ...llm import LanguageModel, Message, Prompt, ScoringModel
from ..request.request import MOST_WISHES
from .lexicon import (
    CHILDREN,
    DEMAND,
    DISLIKING,
    FOOD,
    FRAMING,
    LIKING,
    LODGING,
    NEGATION,
    NO_DATA,
    RELATIVES,
    TRANSPORT,
    YOUNG,
    any_of,
)
from .text import CLAUSE_END, READ, SENTENCE_END, Match, Span, Text

ModelSource = Callable[[], LanguageModel | None]

COMPANION = (
    r"\b(?:(?:bring\w*|taking|travell?ing with|with|and|plus) (?:our|my) (?:\w+ )?([a-z]{3,})(?= ?(?:[,.!]|$|along"
    r"|too|with))|(?:our|my|the) (?:\w+ )?([a-z]{3,}) (?:is|are|will be) (?:coming|joining|tagging))"
)
KINDS = (
    ("cat", "animal"),
    ("neighbor", "person"),
    ("guitar", "thing"),
    ("nanny", "person"),
    ("spaniel", "animal"),
    ("bikes", "thing"),
)
UNREMARKABLE = any_of(
    f"{RELATIVES}, {CHILDREN}, {YOUNG}, adults?, years?, old, age[ds]?, young, dollars?, weeks?, weekend, "
    "planes?, flights?"
)
MISSED = (
    r"[$€£]\d|\b\d\d?(?::\d\d)? ?[ap]m\b|\b\d(?:\.\d)? stars?\b|\b(?:no|not|never|only)\b[^\x00]*\b"
    r"(?:fly|flying|flights?|driv(?:e|ing)|taxis?)\b|\b(?:flights?|trains?) only\b"
    r"|\b(?:own|separate) rooms?\b|\bno hostels?\b|\bchange everything\b"
)
# A number of things that no reader took is most likely a rule, or more travellers.
A_COUNT = r"(?<![\w$.:/-])(?:(?:[2-9]|\d\d) (?:[a-z]{4,} )?(?!years|months|days|times|things)[a-z]{3,}s|1 room)\b"
PAST = any_of("was, were, spent, worked, used to, retired, ago, had, did, grew")
NO_SMALL_TALK = r"\d ?- ?\d|\b(?:before|after|until|by|make (?:that|it)) \d|\b(?:dropped out|cancell?ed|refus\w+)\b"
APART = CLAUSE_END.replace(
    "and|", "and(?= (?:i|we|he|she|it|the|my|our|no|not|please|hates?|loves?|needs?|wants?|must|would|ha(?:s|ve))\\b)|"
)


def read_leftovers(text: Text, model: ModelSource, *, revising: bool = False) -> None:
    _ask_about_companions(text, model)
    for sentence in _parts(text, (0, len(text.plain)), SENTENCE_END):
        untouched = not _holds_a_field(text, sentence) and not (
            READ in text.unread[sentence[0] : sentence[1]] and text.has(f"{NEGATION}|\\bstaying", sentence)
        )
        mixed = text.has(LIKING, sentence) and text.has(DISLIKING, sentence)
        for span in [sentence] if untouched and not mixed else _parts(text, sentence, APART):
            _classify(text, span, whole=untouched and not revising, revising=revising)


def _holds_a_field(text: Text, span: Span) -> bool:
    """Whether anything was read here, children apart: "the kids love zoos" is still a wish."""
    spans = (
        one
        for field, found in text.evidence.items()
        for one in found
        if not (field == "house_rule" and text.has(UNREMARKABLE, one))
    )
    return any(span[0] <= start < span[1] for start, _ in spans)


def _parts(text: Text, span: Span, boundary: str) -> Iterator[Span]:
    start = span[0]
    for match in re.compile(boundary).finditer(text.plain, *span):
        yield start, match.start()
        start = match.end()
    yield start, span[1]


def _classify(text: Text, span: Span, *, whole: bool, revising: bool) -> None:
    unread, words = text.unread[span[0] : span[1]], text.words(span)
    unknown = [
        word
        for word in re.findall(r"[^\W\d_]{3,}|\d+", re.sub(rf"{UNREMARKABLE}|'s", "", unread))
        if word not in FRAMING
    ]
    was_read = READ in unread and not whole
    # These words are common enough to pass as framing, yet unread they mean that a rule was missed.
    if re.search(MISSED, unread) and not (whole and re.search(LIKING, unread)):
        text.not_enforced.append(f"{words} (not understood)")
        return
    if re.search(A_COUNT, unread) and not (whole and re.search(f"{LIKING}|{DISLIKING}|{PAST}", unread)):
        text.not_enforced.append(f"{words} (its number was not understood)")
        return
    asks_for_a_change = re.search(r"\b(?:change|drop|add|instead|different|more|later|better|hotel)\b", unread)
    if (
        not unknown
        and not re.search(NO_DATA, unread)
        and not (revising and not was_read and asks_for_a_change and not text.fields)
    ):
        return
    booking = re.search(f"{LODGING}|{FOOD}|{TRANSPORT}|\\bplace\\b", unread)
    liked, disliked = re.search(LIKING, unread), re.search(DISLIKING, unread)
    subject = [word for word in unknown if not re.fullmatch(f"{LIKING}|{DISLIKING}|\\d+", word)]
    demanded = re.search(DEMAND, unread) and (booking or not was_read) and not (whole and liked and not booking)
    could_be_a_sight = whole and not booking and re.search(r"\b(?:pools?|lifts?|kitchens?|spas?)\b", unread)
    about_what_was_read = was_read and (booking or not _directly_about(unread, subject))
    insisted = booking or not whole or re.search(r"\b(?:must|requir\w+|needs?|essential|only)\b", unread)
    if not was_read and _names_a_place(text, span):
        text.not_enforced.append(f"{words} (the catalogue has no such place there)")
    elif re.search(NO_DATA, unread) and not could_be_a_sight:
        text.not_enforced.append(f"{words} (the catalogue has no data for it)")
    elif subject and (liked or disliked) and not (demanded and booking) and not about_what_was_read:
        _add_wish(text, "dislikes" if _is_a_dislike(liked, disliked) else "wishes", span)
    elif was_read:
        if (booking or demanded) and _asked_of_the_booking(unread, subject):
            text.not_enforced.append(f"{words} (not all of it was understood)")
    elif revising or (demanded and insisted):
        text.not_enforced.append(f"{words} (not understood)")
    elif subject and (whole or booking or re.search(r"\b(?:would like|want|prefer|hop\w+|looking for)\b", unread)):
        _add_wish(text, "wishes", span)
    elif re.search(r"\bcheap as\b|\bcheapest possible", unread):
        text.not_enforced.append(f"{words} (for the cheapest trip, choose the objective “cheapest”)")
    elif re.search(NO_SMALL_TALK, unread):
        text.not_enforced.append(f"{words} (not understood)")
    else:
        text.assumptions.append(f"“{words}” asks for nothing.")


def _names_a_place(text: Text, span: Span) -> bool:
    unread = text.unread[span[0] : span[1]]
    named = re.search(r"\b(?:see|visit|go to|eat at|stay at|include|skip|avoid)(?: the)? (\w)", unread)
    return bool(named and text.words((span[0] + named.start(1), span[0] + named.end(1))).isupper())


def _is_a_dislike(liked: Match | None, disliked: Match | None) -> bool:
    """The first cue decides, unless the liking is part of the dislike's own words."""
    if not liked or not disliked:
        return bool(disliked)
    return disliked.start() <= liked.start() or disliked.end() >= liked.end() > disliked.start()


def _asked_of_the_booking(unread: str, subject: list[str]) -> bool:
    """Such as "a quiet hotel" or "with a garden"."""
    asked = "|".join(subject) or "$^"
    before, after = rf"(?:\x00+ )*(?:{LODGING}|{FOOD})", r"(?:with|ha(?:s|ve)|near|by|close to|offers?)(?: an?| the)?"
    return bool(re.search(rf"\b(?:{asked}) {before}|\b{after} (?:{asked})\b", unread))


def _directly_about(unread: str, subject: list[str]) -> bool:
    return bool(
        re.search(
            rf"(?:{LIKING}|{DISLIKING})(?: \w+){{0,3}} (?:{'|'.join(subject)})\b|(?:{'|'.join(subject)}) (?:{LIKING})",
            unread,
        )
    )


def _add_wish(text: Text, field: str, span: Span) -> None:
    if READ in text.unread[span[0] : span[1]] and (cue := text.has(f"{LIKING}|{DISLIKING}", span)):
        span = max(text.unread.rfind(READ, span[0], cue.start()) + 1, span[0]), span[1]
    words = text.words(span)
    if len(text.fields.get(field, ())) >= MOST_WISHES or len(words) > 300:
        text.not_enforced.append(f"{words} (over the limit of {MOST_WISHES} wishes of 300 characters)")
    else:
        text.add(field, words, span)


def _ask_about_companions(text: Text, source: ModelSource) -> None:
    """No list holds every breed, so the model is asked what an unknown companion is."""
    for match in text.find(COMPANION):
        word = match[1] or match[2]
        if word in FRAMING or re.fullmatch(UNREMARKABLE, word) or text.negated(match.span()):
            continue
        model = source()
        if not isinstance(model, ScoringModel):
            text.flag(text.around(match.span()), "not understood")
            continue
        examples = "".join(f"my {thing}: {kind}\n" for thing, kind in KINDS)
        prompt = Prompt((Message("user", "Is each an animal, a person or a thing?"),), f"{examples}my {word}:")
        animal, *others = model.score(prompt, [" animal", " person", " thing"])
        if animal > max(others):
            text.add("house_rule", "pets", match.span(), text.around(match.span()))
            text.assumptions.append(f"The model takes “{word}” for a pet.")
        else:
            text.assumptions.append(f"“{text.words(match.span())}” is not counted in the party.")
