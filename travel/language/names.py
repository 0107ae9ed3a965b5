"""Find the catalogue's cities, regions and places in a text, misspelt or not."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..catalogues import Catalogue
from .lexicon import CALENDAR, COMMON_CUISINES, FRAMING, NICKNAMES
from .text import Span, Text

LONGEST_NAME = 12  # words
PLACE_CUE = (
    r"\b(?:from|to|in|into|of|for|at|visit\w*|see|seeing|leav\w+|depart\w*|then|and|or|not"
    r"|but|skip|avoid|do|plan|thinking|is|hit)"
)
ROUTE_CUE = r"\b(?:from|to|in|out of|visit\w*|leav\w+|depart\w*)|^|origin:|destination:"
# City names that are also everyday words, and so need a capital letter or a cue.
EVERYDAY = frozenset(
    "mission bend la ca sac chi sd ny bos ord bath nice reading mobile split providence concord manhattan".split()
)
GENERIC = frozenset(
    "the of and museum park island state national center centre memorial monument garden gardens pool "
    "district marketplace market reserve preserve library cathedral observatory building bridge tower "
    "terminal beach collection plaza house mansion".split()
)
SIGHT_NICKNAMES = {
    "the met": "Metropolitan Museum",
    "moma": "Museum of Modern Art",
    "getty": "Getty Center",
    "midway": "USS Midway",
}
ONE_A_CITY = ("zoo", "aquarium", "planetarium", "capitol", "arboretum", "observatory")


class Mention(NamedTuple):
    name: str
    span: Span


def _key(text: str) -> str:
    return " ".join(
        re.findall(
            r"\w+",
            Text(text).plain.replace("'", "")
            if not text.replace(" ", "").isalpha() or not text.isascii()
            else _quick(text),
        )
    )


def _quick(text: str) -> str:
    """Most names hold no word that normalising would change."""
    return (
        Text(text).plain
        if re.search(r"(?i)\b(?:saint|ft|n|w|one|two|three|four|five|six|seven|eight|nine|ten)\b", text)
        else text.lower()
    )


def _runs(text: Text, longest: int) -> Iterator[tuple[str, Span]]:
    """Each run of words within a sentence, from each start the longest first."""
    words = list(re.finditer(r"\w+(?:'\w+)?", text.plain))
    for first in range(len(words)):
        run = words[first : first + longest]
        for count in range(len(run), 0, -1):
            span = run[0].start(), run[count - 1].end()
            if not re.search(r"[!?;\n]|\w\w\.", text.plain[span[0] : span[1]]):
                yield " ".join(word[0].replace("'", "") for word in run[:count]), span


def _scan(text: Text, known: Mapping[str, str], longest: int) -> Iterator[tuple[str, Mention]]:
    reached = 0
    for key, span in _runs(text, longest):
        if text.plain[span[0] : span[1]].endswith("'s") and key not in known:
            key = key[:-1]
        if span[0] >= reached and key in known:
            reached = span[1]
            yield key, Mention(known[key], span)


def gazetteer(catalogue: Catalogue) -> dict[str, str]:
    """Cities and regions by every spelling known."""

    def build() -> dict[str, str]:
        names = {*catalogue.cities, *catalogue.regions}
        nicknames = {nick: name for name, nicks in NICKNAMES.items() if name in names for nick in nicks.split(", ")}
        return nicknames | {_key(name): name for name in sorted(names)}

    return catalogue.remembered("gazetteer", build)


def cities_in(text: Text, catalogue: Catalogue) -> list[Mention]:
    found = []
    for key, mention in _scan(text, gazetteer(catalogue), 5):
        cued = text.follows(PLACE_CUE, mention.span) or text.precedes(r"(?:to|from|for|trip)\b", mention.span)
        words = text.words(mention.span)
        if key not in EVERYDAY or words.isupper() or (cued and (words[0].isupper() or text.original.islower())):
            found.append(mention)
    return sorted(found + list(_misspelt(text, catalogue, found)), key=lambda mention: mention.span)


def _misspelt(text: Text, catalogue: Catalogue, exact: list[Mention]) -> Iterator[Mention]:
    """A slip of one letter, or two in a long name, where only one city is that near."""
    known, taken = gazetteer(catalogue), [mention.span for mention in exact]
    for key, span in _runs(text, 3):
        first, last = key.split()[0], key.split()[-1]
        if (
            len(key) < 5
            or last in FRAMING
            or (first in FRAMING and first != "new")
            or any(start < span[1] and span[0] < end for start, end in taken)
        ):
            continue
        listed = any(re.fullmatch(r",? (?:and|then|and then) ", text.plain[end : span[0]]) for _, end in taken)
        if key.title() in (*COMMON_CUISINES, *catalogue.cuisines) or not (
            listed or text.follows(ROUTE_CUE, span) or text.precedes(r"(?:to|from)\b", span)
        ):
            continue
        near = process.extract(key, list(known), scorer=OSA.distance, score_cutoff=1 + (len(key) >= 9), limit=3)
        names = {
            known[name]
            for name, distance, _ in near
            if distance == near[0][1] and name[0] == key[0] and name not in EVERYDAY
        }
        everyday = (
            len(key) < 7
            and text.words(span).islower()
            and not text.follows(r"\b(?:from|to|in)", span)
            and not text.precedes(r"(?:to|from)\b", span)
        )
        if len(names) == 1 and not everyday:
            taken.append(span)
            text.assumptions.append(f"“{text.words(span)}” is taken for {min(names)}.")
            yield Mention(min(names), span)


def places_in(text: Text, catalogue: Catalogue, cities: Iterable[str]) -> list[Mention]:
    """Sights by their name or its telling part; restaurants and stays by a whole, capitalised name."""
    whole, short, generic = dict[str, str](), dict[str, str](), dict[str, list[str]]()
    for city in cities:
        names = catalogue.remembered(("spellings", city), lambda city=city: _spellings(catalogue, city))
        whole |= names[0]
        short |= names[1]
        for word, name in names[2]:
            generic.setdefault(f"the {word}", []).append(name)
    short |= {key: names[0] for key, names in generic.items() if len(names) == 1}
    cuisines = {cuisine.lower() for cuisine in (*COMMON_CUISINES, *catalogue.cuisines)}
    short = {
        key: name
        for key, name in short.items()
        if key not in gazetteer(catalogue) and key not in cuisines and not re.fullmatch(CALENDAR, key)
    }
    found = []
    for key, mention in _scan(text, short | whole, LONGEST_NAME):
        span = mention.span
        words = text.words(span).removeprefix("the ")
        capital = not words.islower() and not (
            " " not in key
            and text.follows(r"^|[.!?]", span)
            and key not in whole
            and words.istitle()
            and not text.precedes(r"(?:is|and)\b|,", span)
        )
        cued = text.follows(
            r"\b(?:see|seeing|visit\w*|skip\w*|miss\w*|do|hit|include|avoid|except|but|with|(?:go|going|been"
            r"|get) to|at|no|not)(?: the)?",
            span,
        )
        cued = cued or (found and re.fullmatch(r",? (?:and )?(?:the )?", text.plain[found[-1].span[1] : span[0]]))
        if (
            (key in whole and " " in key)
            or (key in generic and cued)
            or (key not in generic and (capital or (cued and (key in whole or " " in key or text.original.islower()))))
        ):
            found.append(mention)
    return found


def _spellings(catalogue: Catalogue, city: str) -> tuple[dict[str, str], dict[str, str], list[tuple[str, str]]]:
    whole, parts, generic = dict[str, str](), dict[str, list[str]](), list[tuple[str, str]]()
    local = set(_key(city).split())
    for sight in catalogue.sights.get(city, ()):
        words = _key(sight.name).removeprefix("the ").split()
        if set(words) - FRAMING - local:
            whole.setdefault(" ".join(words), sight.name)
        telling = " ".join(word for word in words if word not in GENERIC and word not in local)
        plain = " ".join(word for word in words if word not in ("national", "state", "historic"))
        acronym = "".join(word[0] for word in words)
        for part in {
            telling,
            plain,
            " ".join(words[1:]) if len(words) > 3 else "",
            " ".join(words[:-1]),
            " ".join(word for word in words if word not in local),
            "".join(words),
            acronym * (len(acronym) > 3),
        }:
            if len(part) > 3 and set(part.split()) - FRAMING - local - GENERIC - {
                *ONE_A_CITY,
                "art",
                "history",
                "science",
                "american",
                "japanese",
                "children",
                "childrens",
            }:
                parts.setdefault(part, []).append(sight.name)
        generic += [(word, sight.name) for word in ONE_A_CITY if word in words]
    parts |= {
        nick: [sight.name]
        for sight in catalogue.sights.get(city, ())
        for nick, start in SIGHT_NICKNAMES.items()
        if start in sight.name
    }
    short = {part: names[0] for part, names in parts.items() if len(set(names)) == 1}
    everyday = (
        FRAMING
        | local
        | {cuisine.lower() for cuisine in catalogue.cuisines}
        | {"private", "shared", "entire", "apartment", "fast", "pet"}
    )
    for place in (*catalogue.restaurants.get(city, ()), *catalogue.stays.get(city, ())):
        if set(words := re.findall(r"\w+", place.name.lower().replace("'", "").replace("&", "and"))) - everyday:
            short.setdefault(" ".join(words), place.name)
    return whole, short, generic
