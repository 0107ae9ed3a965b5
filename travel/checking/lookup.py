"""Find the catalogue row that a plan's words mean, as models really write them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from ..catalogues import Catalogue
from ..cells import folded

# What models add after a name: "(Texas)", "; Cost: 14", ", Price: $67".
REMARK = re.compile(
    r"\s*\([^()]*\)\s*$|\s*[,;-]?\s*\(?(?:(?:average |total )?(?:cost|price)|cuisines?|(?:review |aggregate )?rat(?:e|ing))\s*:.*$|[,;]\s*\$?\d+(?:\.\d+)?$",
    re.IGNORECASE | re.DOTALL,
)
LONGEST_NAME = 500


class Lookup:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._by_name = cache(self._index)
        self._by_folded_name = cache(self._folded_index)
        self.city = cache(self._city)

    def _index(self, kind: str, city: str) -> dict[str, Any]:
        """Of rows with one name, the first counts."""
        return {place.name: place for place in reversed(self._catalogue.places(kind).get(city, ()))}

    def _folded_index(self, kind: str, city: str) -> dict[str, Any]:
        return {f" {folded(name)} ": place for name, place in self._by_name(kind, city).items()}

    def _city(self, text: str) -> str | None:
        """The city in "Austin", "austin (Texas)" or "Austin, Texas"."""
        known = self._catalogue.city_named
        return known.get(folded(text)) or known.get(folded(re.split(r"[(,;]", text)[0]))

    def place(self, kind: str, text: str, cities: tuple[str, ...]) -> Any | str:
        """The one row that fits, or why there is none. A name without a city is looked for in `cities`."""
        name, _, city = text.rpartition(", ")
        if place := self._by_name(kind, city).get(name):
            return place
        readings = list(self._readings(text[:LONGEST_NAME], cities))
        for exact in (True, False):
            for name, among in readings:
                key = f" {folded(name)} "
                indexes = [self._by_folded_name(kind, city) for city in among] if key.strip() else []
                found = (
                    [index[key] for index in indexes if key in index]
                    if exact
                    else [row for index in indexes for other, row in index.items() if key in other]
                )
                if len(found) == 1:
                    return found[0]
                if found:
                    return f"could be {' or '.join(f'{row.name}, {row.city}' for row in found[:3])}"
        return "is not in the catalogue"

    def _readings(self, text: str, cities: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each way to split the text into a name and where to look for it."""
        for comma in reversed([match.start() for match in re.finditer(",", text)]):
            if city := self.city(text[comma + 1 :]) or self.city(REMARK.sub("", text[comma + 1 :]).rstrip(". ")):
                yield text[:comma], (city,)
                yield from [(bare, (city,))] if (bare := REMARK.sub("", text[:comma])) != text[:comma] else ()
                return
        bare = REMARK.sub("", text)
        named = re.fullmatch(r"(.+?)\s*(?: in |\()([^()]+)\)?", text, re.DOTALL)
        yield text, cities
        yield from (
            [(named[1], (city,))] if named and (city := self.city(named[2])) else [(bare, cities)] * (bare != text)
        )
