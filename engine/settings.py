"""How hard, and with what, the planners work."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..constraints import Problem
from ..encoders import Limit, Solution, SolverName, solve_problem

Report = Callable[[Solution], None]


@dataclass(frozen=True)
class Method:
    """The parts of DPPM and HiMAP that can be switched off. docs/experiments.md says what happens without each."""

    # The solver's help.
    pruning: bool = True
    repair: bool = True
    solver_merge: bool = True
    solver_allocation: bool = True
    # DPPM's own parts.
    global_instruction: bool = True
    verification: bool = True
    product: bool = True
    # HiMAP's own parts.
    coordinator: bool = True
    monitor: bool = True
    bargaining: bool = True


PUBLISHED = Method(pruning=False, repair=False, solver_merge=False, solver_allocation=False)


@dataclass(frozen=True)
class Settings:
    """
    Attributes
    ----------
    limit
        For each solver call; its deadline covers all stages.
    compare
        None searches until the optimum is proved. A number takes the best of that many solvable skeletons.
    most_skeletons
        How many skeletons may be solved before the search gives up.
    subplans, rounds, temperature
        DPPM: subplans an aspect, and refinements a subplan. The first subplan is sampled at temperature 0.
    merge_order
        DPPM: aspects to merge first; the rest follow in the problem's order.
    retries, reserve, together
        HiMAP: retries an executor, the share of a limit held back, and how many executors are decoded at once.
    on_solution
        Given each valid plan that the exact search meets.
    """

    solver: SolverName = "cpsat"
    seed: int = 0
    limit: Limit = field(default_factory=Limit)
    compare: int | None = None
    most_skeletons: int = 1000
    subplans: int = 3
    rounds: int = 10
    temperature: float = 0.6
    merge_order: tuple[str, ...] = ()
    retries: int = 2
    reserve: float = 0.1
    together: int = 8
    method: Method = field(default_factory=Method)
    on_solution: Report | None = None

    def solve(self, problem: Problem, *, quickly: bool = False, **how: Any) -> Solution:
        """`solve_problem` with these settings."""
        limit = self.limit.brief() if quickly else self.limit
        return solve_problem(problem, solver=self.solver, limit=limit, seed=self.seed, **how)
