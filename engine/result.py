"""What a planner returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..constraints import Assignment, Problem
from ..encoders import Status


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
    """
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

    @property
    def proposer_share(self) -> float:
        return sum(self.credit.values()) / len(self.credit) if self.credit else 0.0

    @property
    def valid(self) -> bool:
        return self.picks is not None

    def count(self, kind: str) -> int:
        return sum(event.size for event in self.trace if event.kind == kind)
