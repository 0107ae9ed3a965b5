"""A problem as a fast check, as CP-SAT and as Z3. Importing this loads no solver."""

from .checker import breaches, check, is_valid, loss
from .limit import Limit, OutOfTime
from .pools import pools
from .solving import Solution, SolverName, Status, load_solver, solve_problem

__all__ = [
    "Limit",
    "OutOfTime",
    "Solution",
    "SolverName",
    "Status",
    "breaches",
    "check",
    "is_valid",
    "load_solver",
    "loss",
    "pools",
    "solve_problem",
]
