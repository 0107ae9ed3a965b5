"""The official query files as items to plan and judge, and stratified samples of them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from random import Random
from typing import Any, Protocol

from planloom.travel import Catalogue, Checker, InputError, Request, Trip
from planloom.travel.catalogues import read_reference
from planloom.travel.checking import Report
from planloom.travel.queries import Query


class Item(Protocol):
    name: str
    level: str
    text: str

    @property
    def request(self) -> Request: ...

    def catalogue(self, for_a_prompt: bool) -> Catalogue:
        """`for_a_prompt` asks for one small enough to show whole."""
        ...

    def judge(self, trip: Trip) -> tuple[Report, dict[str, Any]]:
        """The benchmark's own verdict, and further figures."""
        ...


class TravelPlannerItem:
    """The papers plan within a query's reference information. With `database`, the solver's help searches all of it."""

    def __init__(self, file: Path, query: Query, database: Catalogue | None) -> None:
        if query.fault:
            raise InputError(f"{file}: {query.fault}")
        self.name, self.level, self.text = f"{file.stem} {query.idx}", query.row.get("level") or "", query.text
        self._query, self._database = query, database

    @cached_property
    def request(self) -> Request:
        return Request.of(self._query.fields)

    @cached_property
    def _reference(self) -> Catalogue:
        if not (information := self._query.row.get("reference_information")):
            raise InputError(f"{self.name} has no reference information, which methods without the solver's help need.")
        return read_reference(information)

    def catalogue(self, for_a_prompt: bool) -> Catalogue:
        return self._database if self._database and not for_a_prompt else self._reference

    def judge(self, trip: Trip) -> tuple[Report, dict[str, Any]]:
        official, strict = (
            Checker(self.catalogue(False), rules).check(self.request, trip.plan) for rules in ("official", "strict")
        )
        return official, {"strict": strict.valid}


def stratified(items: Sequence[Item], size: int | None, seed: int) -> list[Item]:
    """The same number from each level and length, as far as they go. A smaller sample is the start of a larger one."""
    if size is None:
        return list(items)
    cells = defaultdict(list)
    for item in Random(seed).sample(items, len(items)):
        cells[item.level, item.request.days].append(item)
    return [item for turn in zip_longest(*(cells[key] for key in sorted(cells))) for item in turn if item][:size]
