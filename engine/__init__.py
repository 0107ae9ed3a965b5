"""Planners, proposers and explanations, for any problem of picking rows under rules."""

from .agents import Answer, Feedback, Proposer, Question
from .explain import least_total, minimal_conflict, smallest_relaxations
from .menus import Slot
from .monitor import Monitor
from .planners import PLANNERS, PlannerName, solve
from .proposers import HeuristicProposer, ModelProposer, RandomProposer, Wording
from .result import Event, Result, Share
from .revision import closest
from .settings import Settings
from .skeletons import SearchLimit, Skeleton
from .tasks import Task

__all__ = [
    "PLANNERS",
    "Answer",
    "Event",
    "Feedback",
    "HeuristicProposer",
    "ModelProposer",
    "Monitor",
    "PlannerName",
    "Proposer",
    "Question",
    "RandomProposer",
    "Result",
    "SearchLimit",
    "Settings",
    "Share",
    "Skeleton",
    "Slot",
    "Task",
    "Wording",
    "closest",
    "least_total",
    "minimal_conflict",
    "smallest_relaxations",
    "solve",
]
