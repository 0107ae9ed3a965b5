"""Planners, proposers and explanations, for any problem of picking rows under rules."""

from ..encoders import Status
from .agents.menus import Slot
from .agents.monitor import Monitor
from .agents.proposers import HeuristicProposer, ModelProposer, RandomProposer
from .agents.questions import Answer, Feedback, Proposer, Question
from .agents.tasks import Part, Task
from .agents.wording import PlainWording, Wording
from .api import check, explain, solutions, solve
from .planners import PLANNERS, PlannerName, run_planner
from .result import Event, Result, Share
from .search.conflicts import minimal_conflict, smallest_relaxations
from .search.explanation import Explanation
from .search.loosening import Loosening
from .search.revision import closest
from .search.skeletons import SearchLimit, Skeleton
from .settings import PUBLISHED, Method, Settings
from .wishes import Wish, with_wishes

__all__ = [
    "PLANNERS",
    "PUBLISHED",
    "Answer",
    "Event",
    "Explanation",
    "Feedback",
    "HeuristicProposer",
    "Loosening",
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
    "Wish",
    "Wording",
    "check",
    "closest",
    "explain",
    "minimal_conflict",
    "run_planner",
    "smallest_relaxations",
    "solutions",
    "solve",
    "with_wishes",
]
