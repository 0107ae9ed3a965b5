"""DPPM's merge: the best valid combination of one subplan an aspect, found without visiting them all."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, prod
from typing import Any

from ...constraints import Assignment, Problem, names_in
from ...encoders import check, loss
from ..result import Event
from ..settings import Settings


class Merge:
    """Adds one aspect at a time. A partial merge that cannot win or cannot be completed is dropped whole."""

    def __init__(self, problem: Problem, subplans: Sequence[Sequence[Assignment]], settings: Settings) -> None:
        self._problem, self._settings = problem, settings
        self._subplans = [sorted(group, key=self._loss) for group in subplans]
        self._least = [self._least_loss(group) for group in subplans]
        self.best: Assignment | None = None
        self._best_loss = inf
        self.visited = 0
        self.pruned = {"a bound": 0, "a rule": 0, "the solver": 0}
        self._extend({}, 0)

    def events(self) -> list[Event]:
        everything = prod(map(len, self._subplans))
        pruned = [
            Event("pruned", f"{count} combinations, by {cause}", count) for cause, count in self.pruned.items() if count
        ]
        return [*pruned, Event("visited", f"{self.visited} of {everything} combinations", self.visited)]

    def _loss(self, picks: Assignment) -> int:
        return loss(self._problem.objective, picks)

    def _least_loss(self, group: Sequence[Assignment]) -> float:
        """Without the preferences that reach other aspects, which each of them would pay for again."""
        objective, names = self._problem.objective, {name for subplan in group for name in subplan}
        own = tuple(one for one in objective.preferences if names.issuperset(names_in(one.constraint)))
        return min((loss(replace(objective, preferences=own), subplan) for subplan in group), default=inf)

    def _extend(self, picks: dict[str, Any], step: int) -> None:
        remaining = self._subplans[step:]
        if cause := self._reason_to_drop(picks, step):
            self.pruned[cause] += prod(map(len, remaining))
        elif remaining:
            for subplan in remaining[0]:
                self._extend(picks | dict(subplan), step + 1)
        else:
            self.visited += 1
            whole = self._settings.solve(self._problem, fixed=picks).picks if self._problem.integers else picks
            if whole is not None and self._loss(whole) < self._best_loss:
                self.best, self._best_loss = whole, self._loss(whole)

    def _reason_to_drop(self, picks: Assignment, step: int) -> str | None:
        # Penalties across aspects only add to this bound; integer variables could take from it.
        if not self._problem.integers and self._loss(picks) + sum(self._least[step:]) >= self._best_loss:
            return "a bound"
        rest = {name: [subplan[name] for subplan in group] for group in self._subplans[step:] for name in group[0]}
        verdict = check(self._problem.rules, picks, rest)
        if verdict.violations:
            return "a rule"
        if picks and verdict.undecided and step < len(self._subplans) - 1:
            completion = self._settings.solve(self._problem, fixed=picks, restricted=rest, optimise=False, quickly=True)
            return "the solver" if completion.status == "infeasible" else None
        return None
