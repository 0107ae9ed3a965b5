"""How to plan, as plain data that can be sent to another process."""

from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import get_args

from ..encoders import Limit, SolverName
from ..engine import PLANNERS, PlannerName, Settings
from .catalogues.duplicates import SIMILARITY
from .errors import InputError
from .problem.choices import ASPECTS
from .search.space import Goal

ROUTES_COMPARED = 3


@dataclass(frozen=True)
class Options:
    """
    Attributes
    ----------
    data
        A catalogue's path; None is the built-in sample.
    planner
        None is "dppm" where a model has a wish to serve, and otherwise "exact".
    model
        A name, path or URL; "none" plans without one. None is the default model if the `llm` extra is installed.
    objective
        None is "best" or, in a revision, what the earlier trip had.
    time_limit
        Seconds for all stages of one request. Without it the limits are on work, and results are repeatable.
    similarity
        From how alike two names in one city may be spellings of one place.
    best_effort
        For an impossible request, also give the plan that breaks the fewest rules.
    strict
        Treat a requirement that cannot be enforced as an error.
    gpu_layers
        How many of the model's layers go on the GPU. None is as many as fit, and 0 leaves the GPU alone.
    """

    data: str | Path | None = None
    planner: PlannerName | None = None
    solver: SolverName = "cpsat"
    model: str | Path | None = None
    objective: Goal | None = None
    seed: int = 0
    time_limit: float | None = None
    similarity: float = SIMILARITY
    best_effort: bool = False
    strict: bool = False
    threads: int | None = None
    gpu_layers: int | None = None

    def __post_init__(self) -> None:
        for name, allowed in (
            ("planner", (*PLANNERS, None)),
            ("solver", get_args(SolverName)),
            ("objective", (*get_args(Goal), None)),
        ):
            if getattr(self, name) not in allowed:
                raise InputError(
                    f"Unknown {name} {getattr(self, name)!r}; choose from {', '.join(filter(None, allowed))}."
                )
        if not 0 < self.similarity <= 1 or not (self.time_limit is None or self.time_limit > 0):
            raise InputError("similarity must lie between 0 and 1, and time_limit must be above 0.")

    def settings(self, goal: Goal, cancel: Event | None = None) -> Settings:
        """For one request, whose time limit starts now."""
        limit = Limit.within(self.time_limit, cancel)
        return Settings(
            self.solver,
            self.seed,
            limit,
            ROUTES_COMPARED if goal == "best" else None,
            merge_order=tuple(ASPECTS.values()),
        )
