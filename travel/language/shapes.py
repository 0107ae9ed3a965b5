"""Trips that are not a plain round trip with lodging to find."""

import re

from .lexicon import RELATIVES, any_of
from .names import Mention
from .text import Match, Text

HOST = rf"(?:(?:my|our|his|her|a|some|the) )?(?:\w+ )?(?:{any_of(RELATIVES)}|family|relatives)"
SHAPES = {
    "one way": r"\b1 way\b|\bno return\b|\bnot (?:be )?(?:coming|going|flying|heading) (?:back|home)"
    r"|\b(?:moving|relocating) (?:to|there)\b(?! \d+ \w* ?cities)|\bnot need a (?:return|way back)"
    r"|\bnot returning\b|\bno (?:trip|journey|leg|flight|ticket) (?:back|home)|\boutbound only"
    r"|\bstaying for good|\b(?:without|skip) (?:a|the) return",
    "booked": (
        r"\b(?:flights?|airfares?|(?:plane|train|air|airline) tickets|tickets|travel|transport\w*)(?:'s)? "
        r"(?:(?:there|and|back|hotels?|to \w+(?: \w+)?|are|is|have|has|been|all|already|were) )*"
        r"(?:booked|sorted|paid|bought|purchased|covered|arranged|handled|taken care of|reserved)\b"
        r"|\b(?:booked|bought|purchased|paid for|sorted|already (?:have|got)|(?:have|got)(?= [\w ]{7,35} already))"
        r" (?:(?:my|our|the|own|round trip) )*(?:flights?|airfare|(?:plane|train|bus"
        r"|airline) tickets)\b"
    ),
    "already there": (
        r"\b(?:am|are|be) (?:already|currently) (?:in|here|there)\b|\balready (?:here|there|in town)\b"
        r"|\b(?:am|are) (?:here )?in (?:\w+ ){1,3}(?:already|right now|now|at the moment)\b"
        r"|\b(?:just got|got|just arrived|landed|arrived|pulled) (?:to|in|into|here)\b(?! (?:be|go|see|do|get"
        r"|have|visit|stay|keep|leave|eat|try|spend|make)\b)|\bstaycation\b|\b(?:am|are) here\b"
        r"|\b(?:already|currently|here|stuck) in\b|\b(?:am|are) (?:a )?locals?\b|\bno (?:travel|transport\w*"
        r"|journey) (?:is )?(?:needed|required)"
    ),
}
OWN_LODGING = (
    rf"\b(?:stay|crash|sleep|liv|bunk|lodg)\w* (?:over )?(?:with|at|on) {HOST}(?:'s?)?(?: (?:place|house|couch"
    rf"|apartment|home))?|\b(?:crash|sleep)\w* on (?:\w+ ){{1,2}}(?:couch|sofa|floor)"
    r"|\b(?:stay|crash|sleep)\w* at (?:(?:his|her|their) (?:place|house|home|apartment)|hers|theirs)\b"
    r"|\bputting (?:us|me) up\b|\bhosting (?:us|me)\b|\bno (?:hotel|lodging|accommodations?)"
    r"(?: or \w+)?(?: is)? (?:needed|required|necessary)"
    r"|\b(?:not need|no need for|skip)(?: an?| any| the)? (?:hotels?|lodging|accommodations?|place to (?:stay"
    r"|sleep))\b(?! (?:with|that))|\b(?:have|got) (?:a|my own|our own|some) ?(?:place|where) to (?:stay|sleep"
    r"|crash)"
    r"|\b(?:hotel|lodging|accommodations?|airbnb)(?:'s| is| are| already| all)+ (?:booked|sorted|covered"
    r"|arranged|taken care of)|\bso is (?:my|our|the) (?:hotel|room|lodging|accommodation)"
    r"|\b(?:spare|guest) (?:bed)?room\b|\bhouse ?sitting\b|\bhave a bed\b"
    r"|\bleave (?:out (?:the )?(?:lodging|hotel)|(?:the )?(?:lodging|hotel) out)\b"
)
BOTH_BOOKED = (
    r"\b(?:hotels?|lodging|accommodations?) and (?:\w+ )?(?=flights? (?:are|have|already))"
    r"|(?<=flights and )(?:the )?(?:hotels?|lodging)(?=(?: are| already| all| both)* (?:booked|sorted|paid"
    r"|covered))"
)


def read_shape(text: Text, cities: list[Mention]) -> None:
    for shape, pattern in SHAPES.items():
        for match in text.find(pattern):
            if "shape" not in text.fields and _is_meant(text, shape, match, cities):
                # A city inside the phrase is left to be read as a city.
                end = min(
                    [match.end(), *(city.span[0] for city in cities if match.start() <= city.span[0] < match.end())]
                )
                text.set("shape", shape, (match.start(), end), match.span())
    for match in [*re.finditer(BOTH_BOOKED, text.plain), *text.find(OWN_LODGING)]:
        if not text.follows(r"\b(?:dogs?|cats?|kids|children|pets?|baby)(?: \w+){1,2}|\bnot(?: be)?", match.span()):
            text.set("own_lodging", True, match.span())


def _is_meant(text: Text, shape: str, match: Match, cities: list[Mention]) -> bool:
    if shape == "one way":  # "Moving to" may also be from one stop to the next.
        touring = r"\b(?:from|start\w*|back|return\w*)\b.*moving|\bcities\b"
        return not (match[0].startswith("moving") and text.has(touring, text.sentence(match.span())))
    onward = any(text.follows(r"\b(?:to|visit|see)", city.span) for city in cities[1:])
    if shape == "already there" and onward and not text.has("already", match.span()):
        return False  # "I am currently in Boston and want to go to Austin"
    return match[0].startswith("no") or not text.negated((match.start(), match.start()))
