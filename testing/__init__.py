"""Hypothesis strategies and ready-made properties for testing constraint code, planners and checkers."""

from .cases import Case
from .problems import assignments, problems
from .properties import Disagreement, assert_checker_agrees, assert_planner_is_sound, disagreements
from .trips import RULES, boundary_plans, broken_plans, infeasible_requests, requests, valid_plans
from .worlds import catalogues

__all__ = [
    "RULES",
    "Case",
    "Disagreement",
    "assert_checker_agrees",
    "assert_planner_is_sound",
    "assignments",
    "boundary_plans",
    "broken_plans",
    "catalogues",
    "disagreements",
    "infeasible_requests",
    "problems",
    "requests",
    "valid_plans",
]
