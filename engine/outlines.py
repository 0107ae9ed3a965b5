"""Where DPPM and HiMAP start: from the solver's valid plans or, with pruning off, from bare frames."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from ..constraints import Problem
from ..encoders import Status, breaches
from .exact import Candidate, search, solve_within
from .result import Result
from .settings import Settings
from .skeletons import SearchLimit, Skeleton

FRAMES_OFFERED = 3


def starting_points(skeletons: Iterable[Skeleton], settings: Settings) -> tuple[Result, list[Candidate]]:
    """What is known before any agent runs, and the candidates to start from, best first."""
    if settings.method.pruning:
        return search(skeletons, settings)
    candidates = list[Candidate]()
    with suppress(SearchLimit):
        for skeleton in islice(skeletons, FRAMES_OFFERED):
            if (picks := frame(problem := skeleton.problem())) is not None:
                candidates.append(Candidate(skeleton.label, problem, picks, 0, valid=False))
    if settings.method.solver_allocation:
        candidates = [one for candidate in candidates if (one := _solved(candidate, settings))] or candidates
    return Result(Status.NOT_FOUND, stopped="no skeleton has rows for every choice"), candidates


def frame(problem: Problem) -> dict[str, Any] | None:
    """The plan's form: a placeholder in each choice that must be filled, and None in the rest."""
    forced = {
        one.name: one.table.rows[0]
        for one in problem.choices
        if len(problem.domains[one.name]) == 1 and not one.optional
    }
    picks: dict[str, Any] = dict.fromkeys(problem.choice)
    for name, choice in problem.choice.items():
        if not choice.optional or any(breaches(one, forced | {name: None}) for one in problem.constraints_on[name]):
            if not choice.table.rows:
                return None
            picks[name] = choice.table.rows[0]
    return picks


def _solved(candidate: Candidate, settings: Settings) -> Candidate | None:
    """The frame as the solver would fill it, which is what an optimised allocation rests on."""
    problem = candidate.problem.with_fixed({name: None for name, pick in candidate.picks.items() if pick is None})
    picks = solve_within(problem, settings).picks
    return None if picks is None else Candidate(candidate.label, problem, picks, 0)
