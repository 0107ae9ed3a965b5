"""What a check of an assignment finds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from .primitives import Constraint


class Outcome(StrEnum):
    SATISFIED = "satisfied"
    VIOLATED = "violated"
    UNDECIDED = "undecided"


class Breach(NamedTuple):
    """One way in which a primitive fails: who is to blame, by how much, and the value at issue."""

    constraint: Constraint
    culprits: tuple[str, ...]
    amount: int = 1
    subject: object = None


class Violation(NamedTuple):
    rule: str
    breach: Breach

    def __str__(self) -> str:
        breach = self.breach
        subject = "" if breach.subject is None else f" ({breach.subject})"
        return (
            f"{self.rule}: {breach.constraint.kind}{subject} fails by {breach.amount} at {', '.join(breach.culprits)}"
        )


@dataclass(frozen=True, slots=True)
class Verdict:
    """The violations of an assignment, and the rules that its open choices have yet to decide."""

    violations: tuple[Violation, ...]
    undecided: tuple[str, ...]

    @property
    def outcome(self) -> Outcome:
        if self.violations:
            return Outcome.VIOLATED
        return Outcome.UNDECIDED if self.undecided else Outcome.SATISFIED
