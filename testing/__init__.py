"""Hypothesis strategies and ready-made properties for testing constraint code, planners and checkers."""

from .cases import Case
from .counterexamples import Counterexample
from .disagreement import Disagreement
from .probing import assignments
from .problems import problems
from .properties import (
    Coverage,
    Example,
    assert_checker_is_right,
    assert_solver_is_right,
    boundary_examples,
    variations,
)
from .trip_properties import assert_checker_agrees, assert_planner_is_sound, disagreements
from .trips import RULES, boundary_plans, broken_plans, infeasible_requests, requests, valid_plans
from .worlds import catalogues

__all__ = [
    "RULES",
    "Case",
    "Counterexample",
    "Coverage",
    "Disagreement",
    "Example",
    "assert_checker_agrees",
    "assert_checker_is_right",
    "assert_planner_is_sound",
    "assert_solver_is_right",
    "assignments",
    "boundary_examples",
    "boundary_plans",
    "broken_plans",
    "catalogues",
    "disagreements",
    "infeasible_requests",
    "problems",
    "requests",
    "valid_plans",
    "variations",
]
