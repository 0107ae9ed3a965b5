"""Skeletons: the parts into which a domain divides its search, best first."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import inf

from ...constraints import Problem
from ..settings import Settings


@dataclass(frozen=True)
class Skeleton:
    """The problem with its tables restricted to one outline of the plan.

    No valid plan in it has a loss under `bound`, and none in it or in any later skeleton has one under `floor`.
    Together, a domain's skeletons hold every valid plan.
    """

    label: str
    problem: Callable[[], Problem]
    bound: float = -inf
    floor: float = -inf


class SearchLimit(Exception):
    """Raised by an iterator of skeletons that stops before it has offered them all."""


class Walk:
    """Go through the skeletons that could beat `best`, and keep account of what that proves."""

    def __init__(self, skeletons: Iterable[Skeleton], settings: Settings) -> None:
        self._skeletons, self._settings = skeletons, settings
        self.best = inf
        self.unexplored = inf  # No plan that was not seen has a loss under this.
        self.stopped = "search complete"

    def leave_open(self, bound: float, reason: str) -> None:
        if bound < self.best:
            self.unexplored, self.stopped = min(self.unexplored, bound), reason

    def __iter__(self) -> Iterator[Skeleton]:
        floor, tried = -inf, 0
        try:
            for skeleton in self._skeletons:
                floor = skeleton.floor
                if floor >= self.best:
                    return
                if self._settings.limit.reached or tried == self._settings.most_skeletons:
                    return self.leave_open(floor, self._settings.limit.reached or "skeleton limit")
                if skeleton.bound < self.best:
                    tried += 1
                    yield skeleton
                if floor >= self.best:  # Asking for another skeleton can be the dearest step.
                    return
        except SearchLimit:
            self.leave_open(floor, "skeleton limit")
