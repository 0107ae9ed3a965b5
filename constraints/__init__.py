"""What a problem is: tables, choices, named rules and an objective. All of it is plain data."""

from .objective import Objective, Preference
from .primitives import (
    AllDifferent,
    Constraint,
    Cover,
    Filled,
    Filter,
    Guard,
    Linear,
    Relation,
    Rule,
    RunLength,
    Term,
    Test,
    names_in,
    total,
)
from .problem import Assignment, Choice, Domains, Integer, Pick, Problem
from .table import ProblemError, Row, Table, Value, scaled
from .verdict import Breach, Outcome, Verdict, Violation

__all__ = [
    "AllDifferent",
    "Assignment",
    "Breach",
    "Choice",
    "Constraint",
    "Cover",
    "Domains",
    "Filled",
    "Filter",
    "Guard",
    "Integer",
    "Linear",
    "Objective",
    "Outcome",
    "Pick",
    "Preference",
    "Problem",
    "ProblemError",
    "Relation",
    "Row",
    "Rule",
    "RunLength",
    "Table",
    "Term",
    "Test",
    "Value",
    "Verdict",
    "Violation",
    "names_in",
    "scaled",
    "total",
]
