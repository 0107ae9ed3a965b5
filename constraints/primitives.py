"""The primitives from which every rule is built. They refer to choices and columns by name."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from .arguments import Closed, at_least, each, instance, names, one_or_more, optional, pair, text, whole
from .table import ProblemError, Row
from .terms import OPERATORS, Operator, Term, Test, a_sum, a_test, cell_value, known_operator
from .time import Capacity, During, NoOverlap, Tour

a_constraint = instance(lambda: Constraint, "constraints, such as Linear or Filter")
some_constraints = one_or_more(a_constraint)
_limit = optional(whole)


@dataclass(frozen=True, slots=True)
class Filled(Closed):
    """None of these choices is left empty.

    >>> holds(Filled(["lunch"]), lunch=None)
    False
    """

    _readers: ClassVar = {"choices": names}

    choices: tuple[str, ...]
    kind: Literal["filled"] = "filled"


@dataclass(frozen=True, slots=True)
class Filter(Closed):
    """Every row chosen passes the test.

    >>> holds(Filter(["lunch"], Test("price", "<=", 10)), lunch={"price": 9})
    True
    """

    _readers: ClassVar = {"choices": names, "test": a_test}

    choices: tuple[str, ...]
    test: Test
    kind: Literal["filter"] = "filter"


@dataclass(frozen=True, slots=True)
class Linear(Closed):
    """The sum of the terms lies between the limits, both included.

    >>> holds(Linear(total(["lunch", "dinner"], "price"), at_most=30), lunch={"price": 9}, dinner={"price": 22})
    False
    """

    _readers: ClassVar = {"terms": a_sum, "at_least": _limit, "at_most": _limit}

    terms: tuple[Term, ...]
    at_least: int | None = None
    at_most: int | None = None
    kind: Literal["linear"] = "linear"


@dataclass(frozen=True, slots=True)
class Window(Closed):
    """The sum of every `length` terms in a row lies between the limits. Fewer terms than that are free.

    >>> holds(Window(total("abc", "work"), length=2, at_most=1), a={"work": 1}, b={"work": 0}, c={"work": 1})
    True
    """

    _readers: ClassVar = {"terms": a_sum, "length": at_least(1), "at_least": _limit, "at_most": _limit}

    terms: tuple[Term, ...]
    length: int
    at_least: int | None = None
    at_most: int | None = None
    kind: Literal["window"] = "window"

    def sums(self) -> list[Linear]:
        firsts = range(len(self.terms) - self.length + 1)
        return [Linear(self.terms[first : first + self.length], self.at_least, self.at_most) for first in firsts]


def _by_group(given: Any) -> tuple[tuple[Any, int], ...]:
    if isinstance(given, int):
        raise ProblemError(f"PerGroup: `at_least` takes a limit for each group, as dict.fromkeys(groups, {given}).")
    return each(pair(cell_value, whole))(given.items() if isinstance(given, Mapping) else given)


@dataclass(frozen=True, slots=True)
class PerGroup(Closed):
    """For each value of `column`, the number of choices that take it lies between that group's limits.

    Limits are mappings from values; `at_most` may also be one number for all. With `sizes`, one for each choice, the
    sizes are added up instead of counted.

    >>> holds(PerGroup(["a", "b"], "bin", at_most=10, sizes=[6, 5]), a={"bin": 1}, b={"bin": 1})
    False
    >>> holds(PerGroup(["a", "b"], "shift", at_least={"night": 1}), a={"shift": "day"}, b={"shift": "night"})
    True
    """

    _readers: ClassVar = {
        "choices": names,
        "column": text,
        "at_least": _by_group,
        "at_most": lambda given: _by_group(given) if isinstance(given, Iterable) else at_least(0)(given),
        "sizes": optional(each(at_least(0))),
    }

    choices: tuple[str, ...]
    column: str
    at_least: tuple[tuple[int | str, int], ...] = ()
    at_most: int | tuple[tuple[int | str, int], ...] = ()
    sizes: tuple[int, ...] | None = None
    kind: Literal["per_group"] = "per_group"

    def __post_init__(self) -> None:
        Closed.__post_init__(self)
        if self.sizes is not None and len(self.sizes) != len(self.choices):
            raise ProblemError(f"PerGroup: `sizes` has {len(self.sizes)} numbers for {len(self.choices)} choices.")

    @property
    def sized(self) -> Iterable[tuple[str, int]]:
        return zip(self.choices, self.sizes or (1,) * len(self.choices), strict=True)

    def limits(self, groups: Iterable[Any]) -> dict[Any, tuple[int | None, int | None]]:
        """The least and the most, for those of `groups` and of the named ones that have either."""
        least = dict(self.at_least)
        most = dict.fromkeys((*groups, *least), self.at_most) if isinstance(self.at_most, int) else dict(self.at_most)
        return {group: (least.get(group), most.get(group)) for group in least | most}

    def sums(self, groups: Iterable[Any]) -> list[Linear]:
        def members(test: Test) -> tuple[Term, ...]:
            return tuple(Term(name, None, size, test) for name, size in self.sized)

        return [Linear(members(Test(self.column, "==", group)), *ends) for group, ends in self.limits(groups).items()]


@dataclass(frozen=True, slots=True)
class AllDifferent(Closed):
    """No two rows chosen have the same value in `column`.

    >>> holds(AllDifferent(["early", "late"], "name"), early={"name": "A"}, late={"name": "A"})
    False
    """

    _readers: ClassVar = {"choices": names, "column": text}

    choices: tuple[str, ...]
    column: str
    kind: Literal["all_different"] = "all_different"


@dataclass(frozen=True, slots=True)
class Cover(Closed):
    """Each of `values` is, or is in, the `column` of some row chosen.

    >>> holds(Cover(["a", "b"], "skills", ["first aid"]), a={"skills": ()}, b={"skills": ("driving", "first aid")})
    True
    """

    _readers: ClassVar = {"choices": names, "column": text, "values": each(cell_value, str)}

    choices: tuple[str, ...]
    column: str
    values: tuple[int | str, ...]
    kind: Literal["cover"] = "cover"

    def covered_by(self, row: Row | None) -> tuple[int | str, ...]:
        cell = row[self.column] if row else None
        held = cell if isinstance(cell, tuple) else (cell,)
        return tuple(value for value in self.values if value in held)


@dataclass(frozen=True, slots=True)
class RunLength(Closed):
    """Each unbroken run of choices with the same `key` is at least as long as its first row's `minimum`.

    >>> holds(RunLength(["mon", "tue"], "name", "least"), mon={"name": "A", "least": 2}, tue={"name": "B", "least": 1})
    False
    """

    _readers: ClassVar = {"choices": names, "key": text, "minimum": text}

    choices: tuple[str, ...]
    key: str
    minimum: str
    kind: Literal["run_length"] = "run_length"


@dataclass(frozen=True, slots=True)
class Relation(Closed):
    """`left.left_column op right.right_column + offset`, whenever both choices are filled.

    >>> holds(Relation("intro", "slot", "<", "sequel", "slot"), intro={"slot": 1}, sequel={"slot": 4})
    True
    """

    _readers: ClassVar = dict.fromkeys(("left", "left_column", "right", "right_column"), text) | {
        "op": known_operator,
        "offset": whole,
    }

    left: str
    left_column: str
    op: Operator
    right: str
    right_column: str
    offset: int = 0
    kind: Literal["relation"] = "relation"

    def relates(self, left: Any, right: Any) -> bool:
        if left is None or right is None:
            return False
        return OPERATORS[self.op](left, right + self.offset if self.offset else right)


@dataclass(frozen=True, slots=True)
class Guard(Closed):
    """If `choice` is filled with a row that passes `test` (any row, without one), all of `then` hold.

    >>> night, off = Test("name", "==", "night"), Test("name", "==", "off")
    >>> holds(Guard("mon", night, Filter(["tue"], off)), mon={"name": "night"}, tue={"name": "early"})
    False
    """

    _readers: ClassVar = {"choice": text, "test": optional(a_test), "then": some_constraints}

    choice: str
    test: Test | None
    then: tuple[Constraint, ...]
    kind: Literal["guard"] = "guard"

    def triggered_by(self, row: Row | None) -> bool:
        return row is not None and (self.test is None or self.test.passes(row))


@dataclass(frozen=True, slots=True)
class Either(Closed):
    """At least one of the `options` holds. An option is a constraint, or several that must hold together.

    >>> holds(Either([Linear(Term("order"), at_most=0), Linear(Term("order"), at_least=50)]), order=20)
    False
    """

    _readers: ClassVar = {"options": each(some_constraints)}

    options: tuple[tuple[Constraint, ...], ...]
    kind: Literal["either"] = "either"


Constraint = (
    Filled
    | Filter
    | Linear
    | Window
    | PerGroup
    | AllDifferent
    | Cover
    | RunLength
    | Relation
    | Guard
    | Either
    | During
    | NoOverlap
    | Capacity
    | Tour
)


@dataclass(frozen=True, slots=True)
class Rule(Closed):
    """A named requirement, which holds when all of its constraints do. They may be one, or any nesting of iterables.

    >>> len(Rule("fed", (Filled([meal]) for meal in ("lunch", "dinner"))).constraints)
    2
    """

    _readers: ClassVar = {"name": text, "constraints": some_constraints}

    name: str
    constraints: tuple[Constraint, ...]


def parts_of(constraint: Constraint) -> tuple[Constraint, ...]:
    """The constraints that this one holds."""
    if isinstance(constraint, Either):
        return tuple(part for option in constraint.options for part in option)
    return constraint.then if isinstance(constraint, Guard) else ()


def flattened(constraints: Iterable[Constraint]) -> Iterator[Constraint]:
    """The constraints, and all that they hold."""
    for constraint in constraints:
        yield constraint
        yield from flattened(parts_of(constraint))


def names_in(constraint: Constraint) -> tuple[str, ...]:
    """The choices and integers that a constraint touches."""
    match constraint:
        case Relation():
            return constraint.left, constraint.right
        case Linear() | Window():
            return tuple(dict.fromkeys([term.name for term in constraint.terms]))
        case Guard() | Either():
            own = [constraint.choice] if isinstance(constraint, Guard) else []
            return tuple(dict.fromkeys(own + [name for part in parts_of(constraint) for name in names_in(part)]))
        case During():
            return constraint.visit.names
        case NoOverlap() | Capacity() | Tour():
            limit = getattr(constraint, "at_most", None) or getattr(constraint, "closes", None)
            touched = [name for visit in constraint.visits for name in visit.names]
            return tuple(dict.fromkeys(touched + ([limit] if isinstance(limit, str) else [])))
        case _:
            return constraint.choices


def as_sums(during: During) -> Constraint:
    """The same constraint, in primitives that know nothing of time."""
    visit = during.visit

    def inside(opens: int | str, closes: int | str) -> tuple[Linear, Linear]:
        (early, lead), (late, lag) = visit.plus((opens, -1)), visit.plus((visit.length, 1), (closes, -1))
        return Linear(early, at_least=-lead), Linear(late, at_most=-lag)

    within = Either(tuple(inside(*window) for window in during.windows))
    return within if visit.choice is None else Guard(visit.choice, visit.where, (within,))
