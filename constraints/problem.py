"""A whole problem: choices over tables, integers, rules and an objective."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from .arguments import Closed, instance, one_or_more
from .objective import Objective
from .primitives import Constraint, Linear, Rule, names_in
from .table import Row, Table
from .terms import Term
from .validation import validated_ranges
from .variables import Choice, Derived, Integer

Pick = Row | int | None
"""A choice's row, None for an optional choice left empty, or an integer variable's value."""

Assignment = Mapping[str, Any]
"""Picks by name. A name that is absent is still open."""

Domains = Mapping[str, Sequence[Any]]
"""The picks allowed, by name."""


@dataclass(frozen=True)
class Problem(Closed):
    """Plain data, checked when built. No answer is stored on it, so threads may share one.

    `choices`, `rules` and `integers` may each be one, or any nesting of iterables.

    >>> dishes = Table.from_records("dishes", [{"name": "soup", "price": 6}, {"name": "stew", "price": 9}])
    >>> problem = Problem(Choice("lunch", dishes), objective=Objective(Term("lunch", "price")))
    >>> Problem.from_json(problem.to_json()) == problem
    True
    """

    _readers: ClassVar = {
        "choices": one_or_more(instance(Choice, "choices")),
        "rules": one_or_more(instance(Rule, "rules, as Rule(name, constraints)")),
        "objective": instance(Objective, "an Objective"),
        "integers": one_or_more(instance(lambda: Integer | Derived, "integers, such as Integer or Maximum")),
    }

    choices: tuple[Choice, ...]
    rules: tuple[Rule, ...] = ()
    objective: Objective = field(default_factory=Objective)
    integers: tuple[Integer | Derived, ...] = ()

    def __post_init__(self) -> None:
        Closed.__post_init__(self)
        self.ranges  # noqa: B018 (working them out checks the problem)

    @cached_property
    def ranges(self) -> dict[str, range]:
        """The values that each integer could take."""
        return validated_ranges(self.choices, self.integers, self.rules, self.objective)

    @cached_property
    def choice(self) -> dict[str, Choice]:
        """The choices by name."""
        return {choice.name: choice for choice in self.choices}

    @cached_property
    def derived(self) -> tuple[Derived, ...]:
        """The integers that follow from other picks."""
        return tuple(one for one in self.integers if not isinstance(one, Integer))

    @cached_property
    def domains(self) -> dict[str, Sequence[Any]]:
        """Every pick that each choice and integer could take."""
        or_none = {id(one.table): one.table for one in self.choices if one.optional}
        listed = {key: (*table.rows, None) for key, table in or_none.items()}
        rows: dict[str, Sequence[Any]] = {
            one.name: listed[id(one.table)] if one.optional else one.table.rows for one in self.choices
        }
        return rows | self.ranges

    @cached_property
    def constraints_on(self) -> dict[str, list[Constraint]]:
        """The rules' constraints that touch each name."""
        touching: dict[str, list[Constraint]] = defaultdict(list, {name: [] for name in self.domains})
        for rule in self.rules:
            for constraint in rule.constraints:
                for name in names_in(constraint):
                    touching[name].append(constraint)
        return touching

    def completed(self, picks: Assignment) -> dict[str, Any]:
        """The picks, with the value of each derived integer that they settle."""
        whole = dict(picks)
        for one in self.derived:
            if all(map(whole.__contains__, one.reads)):
                whole[one.name] = one.value(whole)
        return whole

    def with_rules(self, *rules: Rule) -> Self:
        """The problem with these rules too."""
        return replace(self, rules=self.rules + rules)

    def without_rules(self, *names: str) -> Self:
        """The problem without the rules of these names."""
        return self.reduced(tuple(rule for rule in self.rules if rule.name not in names), self.objective)

    def reduced(self, rules: tuple[Rule, ...], objective: Objective) -> Self:
        """The problem with some of its own rules, and its own objective or an empty one. That needs no new check."""
        less = object.__new__(type(self))
        less.__dict__.update(self.__dict__, rules=rules, objective=objective)
        less.__dict__.pop("constraints_on", None)
        return less

    def with_fixed(self, picks: Assignment) -> Self:
        """The problem in which these picks are the only ones that their choices and integers have."""

        def narrowed(choice: Choice) -> Choice:
            row = picks[choice.name]
            return replace(
                choice, table=Table(choice.table.name, () if row is None else (dict(row),)), optional=row is None
            )

        choices = (narrowed(one) if one.name in picks else one for one in self.choices)
        integers = (
            Integer(one.name, picks[one.name], picks[one.name])
            if one.name in picks and isinstance(one, Integer)
            else one
            for one in self.integers
        )
        pinned = (
            Rule(f"{name} is fixed", (Linear((Term(name),), picks[name], picks[name]),))
            for name in (one.name for one in self.derived if one.name in picks)
        )
        return replace(self, choices=tuple(choices), integers=tuple(integers), rules=(*self.rules, *pinned))

    def to_json(self) -> str:
        """As versioned JSON, which every later release reads."""
        from .serialise import StoredProblem

        return StoredProblem.of(self.choices, self.rules, self.objective, self.integers).model_dump_json()

    @staticmethod
    def from_json(text: str | bytes) -> Problem:
        """The problem that `to_json` wrote."""
        from .serialise import StoredProblem

        return Problem(*StoredProblem.read(text).parts())
