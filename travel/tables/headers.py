"""Headers as people write them: a name in words of their own, and a unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from . import currencies
from .cells import folded

MISSPELT = 82  # The likeness, out of 100, from which a header is taken for a known one.
OWN = "own"
FILLERS = frozenset({"of", "the", "on", "in", "no", "number"})
UNIT_BEGINS = re.compile(r"[(\[（/]|(?<=.)\b(?:per|for|in|each|pp|pppn|p\.p|out of)\b|(?<=\w)[,:]|(?<=\s)\d")
# Words that turn a header's meaning round. "No. of beds" and "train no" are numbers, and "(min)" is minutes.
NEGATING = re.compile(
    r"^no(?! of\b)(?= )|\b(?:non|not|never|except|excl\w*|avoid\w*|without)\b(?! (?:tax|taxes|vat)\b)"
)
BOUNDING = re.compile(r"\b(m(?:in|ax))(?:imum)?\b")


class Header(NamedTuple):
    """`name` and `unit` are folded. The currency is in neither."""

    name: str
    unit: str
    currency: str | None

    @property
    def is_own(self) -> bool:
        """Whether the user has marked the column as being for their own rules."""
        return self.unit == OWN


@lru_cache(1024)
def parsed(header: str) -> Header:
    text = header[:80].replace("_", " ")
    plain = currencies.without(text).casefold()
    begins = found.start() if (found := UNIT_BEGINS.search(plain)) else len(plain)
    unit = folded(plain[begins:].replace("/", " per ").replace("%", " percent ").replace("（", " ").replace("）", " "))
    return Header(folded(plain[:begins]), re.sub(r"^in\b ?", "", unit), currencies.named_in(text))


@dataclass(frozen=True)
class Columns:
    """The columns of one kind of table, each with the other headers that mean it.

    `words` gives, for a column, the words that name it and those that may stand beside them, in any order.
    """

    names: Mapping[str, Sequence[str]]
    required: Sequence[str]
    words: Mapping[str, tuple[frozenset[str], frozenset[str]]] = field(default_factory=dict)

    def match(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each known column in `header`. A closer match comes first."""
        spellings = {key(alias): name for name, aliases in self.names.items() for alias in (*aliases, name)}
        free = {at: parsed(cell) for at, cell in enumerate(header) if not parsed(cell).is_own}

        def itself(at: int) -> str | None:
            return next((name for name in self.names if key(name) in (key(header[at][:80]), key(free[at].name))), None)

        def alias(at: int) -> str | None:
            return spellings.get(key(header[at][:80])) or spellings.get(key(free[at].name))

        def reworded(at: int) -> str | None:
            said = set(free[at].name.split()) - FILLERS
            return next((name for name, (own, more) in self.words.items() if said & own and said <= own | more), None)

        def misspelt(at: int) -> str | None:
            near = process.extractOne(key(free[at].name), list(spellings), scorer=fuzz.ratio, score_cutoff=MISSPELT)
            return spellings[near[0]] if near and abs(len(near[0]) - len(key(free[at].name))) <= 2 else None

        def agrees(at: int, name: str) -> bool:
            known = " ".join(map(folded, (name, *self.names[name], *frozenset().union(*self.words.get(name, ())))))
            said = {*NEGATING.findall(folded(header[at][:80])), *BOUNDING.findall(free[at].name)}
            return said <= {*NEGATING.findall(known), *BOUNDING.findall(known)}

        found: dict[str, int] = {}
        for meaning in (itself, alias, reworded, misspelt):
            for at in list(free):
                if (name := meaning(at)) and agrees(at, name):
                    found.setdefault(name, at)
                    del free[at]
        return found


def key(header: str) -> str:
    return folded(header).replace(" ", "")
