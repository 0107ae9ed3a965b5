"""What makes one valid assignment better than another."""

from dataclasses import dataclass, replace
from typing import Self

from .primitives import Closed, Constraint, Term


@dataclass(frozen=True, slots=True)
class Preference(Closed):
    """A constraint that may be broken, at a price. Agents never break a `firm` one that the solver can keep."""

    constraint: Constraint
    penalty: int
    firm: bool = False


@dataclass(frozen=True, slots=True)
class Objective(Closed):
    """The loss to minimise: the sum of `terms`, plus the penalty of each preference broken.

    `tolerance` is how much loss the agents' taste may add to the solver's own plan, in all. `tie_break` orders the rows
    that this objective values alike when a plan is drafted. It is not optimised, and no status or bound refers to it.
    """

    terms: tuple[Term, ...] = ()
    preferences: tuple[Preference, ...] = ()
    tolerance: int = 0
    tie_break: Objective | None = None

    @classmethod
    def maximise(cls, terms: tuple[Term, ...], preferences: tuple[Preference, ...] = (), tolerance: int = 0) -> Self:
        """An objective whose loss is minus the sum of `terms`."""
        return cls(tuple(replace(term, weight=-term.weight) for term in terms), preferences, tolerance)
