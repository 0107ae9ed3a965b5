"""Find the rows that are one place under two spellings."""

from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from ..tables.cells import folded

SIMILARITY = 0.85
SAME_WORD = 80  # Out of 100: "theatre" and "theater" reach it; "art" and "air" do not.
SMALL_WORDS = frozenset({"the", "of", "and", "at", "a"})


def _words(name: str) -> list[str]:
    return [word for word in folded(name).split() if word not in SMALL_WORDS]


def _same_words(first: list[str], second: list[str]) -> bool:
    """Names that differ in a whole word are different places, however alike they look."""
    if "".join(first) == "".join(second):
        return True
    only_first, only_second = (
        [word for word in first if word not in second],
        [word for word in second if word not in first],
    )
    return len(only_first) == len(only_second) and all(
        fuzz.ratio(one, other) >= SAME_WORD and not one.isdigit()
        for one, other in zip(only_first, only_second, strict=True)
    )


def near_duplicates(names: Sequence[str], similarity: float = SIMILARITY) -> list[tuple[str, ...]]:
    """Groups of two or more names, of one city, that are at least `similarity` alike and differ only in spelling."""
    words = [_words(name) for name in names]
    keys = [" ".join(sorted(name)) for name in words]
    # Comparing all pairs takes seconds in a large city, and a misspelling seldom changes both ends of a word.
    blocks: dict[object, list[int]] = defaultdict(list)
    for at, name in enumerate(words):
        for block in ("".join(name), *((end, *sorted(word[end] for word in name)) for end in (0, -1))):
            blocks[block].append(at)
    pairs = set[tuple[int, int]]()
    for members in (members for members in blocks.values() if len(members) > 1):
        own = [keys[at] for at in members]
        alike = process.cdist(own, own, scorer=fuzz.ratio, score_cutoff=100 * similarity).nonzero()
        pairs |= {(members[one], members[other]) for one, other in zip(*alike, strict=True) if one < other}
    leaders, groups = list(range(len(names))), defaultdict(list)
    for first, second in sorted(pairs):
        leaders[second] = leaders[first] if _same_words(words[first], words[second]) else leaders[second]
    for name, leader in zip(names, leaders, strict=True):
        groups[leader].append(name)
    return [tuple(members) for _, members in sorted(groups.items()) if len(members) > 1]
