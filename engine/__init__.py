"""Planners, proposers and explanations, for any problem of picking rows under rules."""

from ..encoders import Status
from .api import Explanation, check, explain, solutions, solve
from .conflicts import minimal_conflict, smallest_relaxations
from .menus import Slot
from .monitor import Monitor
from .planners import PLANNERS, PlannerName, run_planner
from .proposers import HeuristicProposer, ModelProposer, RandomProposer
from .questions import Answer, Feedback, Proposer, Question
from .result import Event, Result, Share
from .revision import closest
from .settings import PUBLISHED, Method, Settings
from .skeletons import SearchLimit, Skeleton
from .tasks import Part, Task
from .wording import PlainWording, Wording

__all__ = [
    "PLANNERS",
    "PUBLISHED",
    "Answer",
    "Event",
    "Explanation",
    "Feedback",
    "HeuristicProposer",
    "Method",
    "ModelProposer",
    "Monitor",
    "Part",
    "PlainWording",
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
    "Status",
    "Task",
    "Wording",
    "check",
    "closest",
    "explain",
    "minimal_conflict",
    "run_planner",
    "smallest_relaxations",
    "solutions",
    "solve",
]
