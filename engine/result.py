"""What a planner returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..constraints import Assignment, Problem
from ..encoders import Status, breaches, loss


class Event(NamedTuple):
    """One step of a planner's trace. `size` is the number of things that it stands for."""

    kind: str
    text: str
    size: int = 1


class Share(NamedTuple):
    """One group's part of a shared limit."""

    rule: str
    group: str
    allocated: int
    spent: int


@dataclass(frozen=True)
class Result:
    """What a planner found, and what it has shown.

    Attributes
    ----------
    picks, problem
        A checked assignment, and the problem (one skeleton's, if there were several) that it solves.
    bound
        No valid plan has a lower loss. None if nothing is known.
    stopped
        Why the search ended.
    credit
        For each choice that had three or more options, whether it stands as the proposer picked it.
    changes
        With `keep`, the names whose picks differ from the kept ones.
    attempt
        With repair off, the agents' best effort, which breaks a rule.
    """

    status: Status
    picks: Assignment | None = None
    problem: Problem | None = field(default=None, repr=False)
    loss: int | None = None
    bound: int | None = None
    stopped: str = ""
    credit: Mapping[str, bool] = field(default_factory=dict, repr=False)
    shares: tuple[Share, ...] = ()
    trace: tuple[Event, ...] = field(default=(), repr=False)
    attempt: Assignment | None = field(default=None, repr=False)
    changes: tuple[str, ...] | None = None

    @property
    def losses(self) -> tuple[int, ...]:
        """The loss of each of the objective's priorities; `loss` is the first."""
        goals = self.problem.objective.priorities if self.problem else ()
        return () if self.picks is None else tuple(loss(goal, self.picks) for goal in goals)

    @property
    def unmet(self) -> tuple[str, ...]:
        """The named preferences, soft rules and wishes among them, that the plan breaks."""
        goals = self.problem.objective.priorities if self.problem and self.picks is not None else ()
        named = (one for goal in goals for one in goal.preferences if one.name)
        return tuple(dict.fromkeys(one.name for one in named if breaches(one.constraint, self.picks or {})))

    @property
    def proposer_share(self) -> float:
        """Of the choices that had three or more options, the share that stands as the proposer picked it."""
        return sum(self.credit.values()) / len(self.credit) if self.credit else 0.0

    @property
    def valid(self) -> bool:
        """Whether there is a plan."""
        return self.picks is not None

    def count(self, kind: str) -> int:
        """How many things of this kind the trace holds."""
        return sum(event.size for event in self.trace if event.kind == kind)
