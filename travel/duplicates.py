"""Find the rows that are one place under two spellings."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from .cells import folded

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
    alike = process.cdist(keys, keys, scorer=fuzz.ratio, score_cutoff=100 * similarity)
    group = list(range(len(names)))
    for first, second in zip(*alike.nonzero(), strict=True):
        if first < second and _same_words(words[first], words[second]):
            group[second] = group[first]
    grouped = (
        tuple(name for name, leader in zip(names, group, strict=True) if leader == one) for one in sorted(set(group))
    )
    return [members for members in grouped if len(members) > 1]
