"""A problem as a fast check, as CP-SAT and as Z3. Importing this loads no solver."""

from .checker import breaches, check, loss
from .solving import Limit, Solution, SolverName, Status, solve_problem

__all__ = ["Limit", "Solution", "SolverName", "Status", "breaches", "check", "loss", "solve_problem"]
