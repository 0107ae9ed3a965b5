"""What makes one valid assignment better than another."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from .arguments import Closed, at_least, instance, one_or_more, optional, read, text
from .primitives import Constraint, Filled, Filter, Linear, PerGroup, Rule, Window, a_constraint
from .table import ProblemError
from .terms import Term, a_sum, negated


@dataclass(frozen=True, slots=True)
class Preference(Closed):
    """A constraint that may be broken, at a price. Agents never break a `firm` one that the solver can keep.

    With `per_unit`, the price is for each unit by which sums miss their limits, or for each choice that fails a
    `Filter` or a `Filled`. A result lists the broken ones that have a `name`.

    >>> Preference(Linear(Term("hours"), at_most=40), penalty=5, per_unit=True).penalty
    5
    """

    _readers: ClassVar = {"constraint": a_constraint, "penalty": at_least(0), "name": text}

    constraint: Constraint
    penalty: int
    firm: bool = False
    per_unit: bool = False
    name: str = ""

    def __post_init__(self) -> None:
        Closed.__post_init__(self)
        if self.per_unit and not isinstance(self.constraint, Linear | Window | PerGroup | Filter | Filled):
            raise ProblemError("Preference: `per_unit` applies to Linear, Window, PerGroup, Filter and Filled.")


def soft(rule: Rule, penalty: int, *, per_unit: bool = False) -> tuple[Preference, ...]:
    """A rule as preferences under its name, with `penalty` for each of its constraints that is broken.

    >>> [one.name for one in soft(Rule("fed", Filled(["lunch"])), penalty=10)]
    ['fed']
    """
    rule = read("soft", "rule", rule, instance(Rule, "a Rule"))
    return tuple(Preference(one, penalty, per_unit=per_unit, name=rule.name) for one in rule.constraints)


_an_objective = optional(instance(lambda: Objective, "an Objective"))


@dataclass(frozen=True, slots=True)
class Objective(Closed):
    """The loss to minimise: the sum of `terms`, plus the penalty of each preference broken.

    `then` is the next priority, which is optimised among the best plans for this one. `tolerance` is how much loss the
    agents' taste may add to the solver's own plan, in all. `tie_break` orders the rows that this objective values
    alike when a plan is drafted; it is not optimised, and no status or bound refers to it.

    >>> len(Objective(Term("late"), then=Objective.maximise(Term("rest"))).priorities)
    2
    """

    _readers: ClassVar = {
        "terms": a_sum,
        "preferences": one_or_more(instance(Preference, "preferences")),
        "tolerance": at_least(0),
        "tie_break": _an_objective,
        "then": _an_objective,
    }

    terms: tuple[Term, ...] = ()
    preferences: tuple[Preference, ...] = ()
    tolerance: int = 0
    tie_break: Objective | None = None
    then: Objective | None = None

    @classmethod
    def maximise(
        cls,
        terms: Iterable[Term],
        preferences: tuple[Preference, ...] = (),
        tolerance: int = 0,
        then: Objective | None = None,
    ) -> Self:
        """An objective whose loss is minus the sum of `terms`."""
        return cls(negated(read("Objective.maximise", "terms", terms, a_sum)), preferences, tolerance, then=then)

    @property
    def priorities(self) -> tuple[Objective, ...]:
        """Each priority by itself, the highest first."""
        return (self,) if self.then is None else (replace(self, then=None), *self.then.priorities)
