"""Refuse an ill-formed problem when it is built, so that no encoder meets one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from .objective import Objective
from .primitives import (
    AllDifferent,
    Constraint,
    Cover,
    Either,
    Filled,
    Filter,
    Guard,
    Linear,
    PerGroup,
    Relation,
    Rule,
    RunLength,
    Window,
    parts_of,
)
from .table import KINDS, Column, ProblemError, Table, kinds_of
from .terms import Term, Test
from .time import Capacity, During, NoOverlap, Tour, Visit
from .variables import Choice, Derived, Distinct, Integer, Maximum, Minimum, Product

LARGEST_SUM = 2**60
LARGEST_TIME = 2**40  # So that a length times a demand, summed, still fits.
MOST_LISTED = 12  # names in a message


def validated_ranges(
    choices: Sequence[Choice], integers: Sequence[Integer | Derived], rules: Sequence[Rule], objective: Objective
) -> dict[str, range]:
    """The values that each integer of a well-formed problem could take."""
    names = [variable.name for variable in (*choices, *integers)]
    for what, listed in ("choices or integers", names), ("rules", [rule.name for rule in rules]):
        if len(set(listed)) < len(listed):
            raise ProblemError(f"Two {what} are named {Counter(listed).most_common(1)[0][0]!r}.")
    validator, subject = _Validator(choices), ""
    try:
        for integer in integers:
            subject = f"Integer {integer.name!r}"
            validator.declare(integer)
        for rule in rules:
            subject = f"Rule {rule.name!r}"
            for constraint in rule.constraints:
                validator.constraint(constraint)
        subject = "The objective"
        validator.objective(objective)
    except ProblemError as error:
        raise ProblemError(f"{subject}: {error}.") from None
    if sum(max(-low, high, high - low) for low, high in validator.ends.values()) > 4 * LARGEST_SUM:
        raise ProblemError("The integers' ranges are too wide together for the solvers' 64 bits.")
    return {name: range(low, high + 1) for name, (low, high) in validator.ends.items()}


class _Validator:
    def __init__(self, choices: Sequence[Choice]) -> None:
        self._tables = {choice.name: choice.table for choice in choices}
        self.ends: dict[str, tuple[int, int]] = {}
        self._reaches: dict[tuple[int, str | None, int], int] = {}
        self._tested: set[tuple[int, Test]] = set()

    def declare(self, integer: Integer | Derived) -> None:
        low, high = self.ends[integer.name] = self._ends_of(integer)
        if not -LARGEST_SUM <= low <= high <= LARGEST_SUM:
            raise ProblemError(f"it cannot run from {low} to {high}")

    def _ends_of(self, integer: Integer | Derived) -> tuple[int, int]:
        match integer:
            case Integer():
                return integer.low, integer.high
            case Distinct():
                for name in integer.choices:
                    _known(self._table(name), integer.column)
                return 0, len(integer.choices)
            case Product():
                self._table(integer.term.name)
                corners = [one * other for one in self._span((integer.term,)) for other in self._integer(integer.times)]
                return min(corners), max(corners)
        spans = [[end + offset for end in self._span(terms)] for terms, offset in integer.shifted]
        lows, highs = zip(*spans, strict=True)
        if isinstance(integer, Maximum):
            return max(lows), max(highs)
        return (min(lows), min(highs)) if isinstance(integer, Minimum) else (0, max(highs) - min(lows))

    def _span(self, terms: tuple[Term, ...]) -> tuple[int, int]:
        """Values that a sum lies between."""
        self._sum(terms, 0)
        low = high = 0
        for term in terms:
            column = term.column and self._tables[term.name].column(term.column)
            ends = self.ends.get(term.name) or ((min(column.lowest, 0), max(column.highest, 0)) if column else (0, 1))
            first, last = ends[0] * term.weight, ends[1] * term.weight
            low, high = low + min(first, last), high + max(first, last)
        return low, high

    def objective(self, objective: Objective) -> None:
        reach = 0
        for preference in objective.preferences:
            self.constraint(one := preference.constraint)
            reach += preference.penalty * (self._most_units(one) if preference.per_unit else 1)
        self._sum(objective.terms, reach)
        for other in (objective.tie_break, objective.then):
            if other:
                self.objective(other)

    def _most_units(self, constraint: Any) -> int:
        """More than a constraint can be missed by."""
        if isinstance(constraint, Linear | Window):
            limits = abs(constraint.at_least or 0) + abs(constraint.at_most or 0)
            return self._sum(constraint.terms, limits) * (len(constraint.terms) + 1)
        floors = sum(least for _, least in getattr(constraint, "at_least", ()))
        return sum(getattr(constraint, "sizes", None) or [len(constraint.choices)]) + floors

    def constraint(self, constraint: Constraint) -> None:
        match constraint:
            case Relation():
                left = self._table(constraint.left).column(constraint.left_column).kind
                right = self._table(constraint.right).column(constraint.right_column).kind
                _comparable(constraint.left_column, left, constraint.op, right)
                if constraint.offset and right not in ("number", None):
                    raise ProblemError(f"an offset needs numbers, and {constraint.right_column!r} holds {right}")
            case Linear() | Window():
                self._sum(constraint.terms, max(abs(constraint.at_least or 0), abs(constraint.at_most or 0)))
            case Guard() | Either():
                if isinstance(constraint, Guard):
                    self._test(self._table(constraint.choice), constraint.test)
                for part in parts_of(constraint):
                    self.constraint(part)
            case Filled() | Filter() | AllDifferent() | Cover() | RunLength() | PerGroup():
                for table in {id(table): table for table in map(self._table, constraint.choices)}.values():
                    self._columns(constraint, table)
            case During():
                self._visit(constraint.visit, [end for window in constraint.windows for end in window])
            case NoOverlap() | Capacity() | Tour():
                for visit in constraint.visits:
                    self._visit(visit)
                self._limits_in_time(constraint)

    def _visit(self, visit: Visit, moments: Sequence[int | str] = ()) -> None:
        numbers = [*self._integer(visit.start)]
        if visit.choice is not None:
            self._test(self._table(visit.choice), visit.where)
        for at, given in enumerate((visit.length, visit.demand, *moments)):
            if visit.choice is None and (isinstance(given, str) or visit.where):
                raise ProblemError(f"the visit at {visit.start!r} reads a row, so it needs a `choice`")
            column = _known(self._table(visit.choice or ""), given, "number") if isinstance(given, str) else None
            if column and at < 2 and column.lowest < 0:
                raise ProblemError(f"column {given!r} holds a negative length or demand")
            numbers.append(column.largest if column else int(given))
        _within_time(numbers)

    def _limits_in_time(self, constraint: NoOverlap | Capacity | Tour) -> None:
        for limit in (getattr(constraint, field, None) or 0 for field in ("at_most", "opens", "closes")):
            _within_time(self._integer(limit) if isinstance(limit, str) else [limit])
        if isinstance(constraint, Tour):
            _within_time([max(row) for row in constraint.distances])

    def _integer(self, name: str) -> tuple[int, int]:
        if name not in self.ends:
            raise ProblemError(f"there is no integer {name!r}{_among(name, self.ends)}")
        return self.ends[name]

    def _columns(self, constraint: Constraint, table: Table) -> None:
        match constraint:
            case Filter():
                self._test(table, constraint.test)
            case AllDifferent():
                _known(table, constraint.column)
            case Cover():
                _could_match(table, constraint.column, constraint.values)
            case PerGroup():
                if _known(table, constraint.column).kind == "set":
                    raise ProblemError(f"column {constraint.column!r} holds sets, which name no one group")
                _could_match(table, constraint.column, list(constraint.limits(())))
                self._sum((), self._most_units(constraint) * len(table.rows))
            case RunLength():
                _known(table, constraint.key)
                _known(table, constraint.minimum, "number")

    def _table(self, name: str) -> Table:
        if name not in self._tables:
            raise ProblemError(f"there is no choice {name!r}{_among(name, self._tables)}")
        return self._tables[name]

    def _test(self, table: Table, test: Test | None) -> None:
        if test and (id(table), test) not in self._tested:
            _comparable(test.column, table.column(test.column).kind, test.op, KINDS[type(test.value)])
            _could_match(table, test.column, test.value if isinstance(test.value, tuple) else (test.value,))
            if isinstance(test.value, tuple) and test.op in ("==", "!="):
                cells = {row[test.column] for row in table.rows} - {None}
                if test.value not in cells and (same := [cell for cell in cells if set(cell) == set(test.value)]):
                    raise ProblemError(f"sets are compared in order; write {same[0]!r}")
            self._tested.add((id(table), test))

    def _sum(self, terms: tuple[Term, ...], reach: int) -> int:
        for term in terms:
            if ends := self.ends.get(term.name):
                if term.column or term.where:
                    raise ProblemError(f"integer {term.name!r} has no columns")
                reach += abs(term.weight) * max(-ends[0], ends[1])
                continue
            table = self._table(term.name)
            if (key := (id(table), term.column, id(term.where))) not in self._reaches:
                self._test(table, term.where)
                largest = _known(table, term.column, "number").largest if term.column else 1
                self._reaches[key] = largest * len(table.rows)  # CP-SAT adds up every row's coefficient.
            reach += abs(term.weight) * self._reaches[key]
        if reach > LARGEST_SUM:
            raise ProblemError("its sum could overflow; use a smaller scale")
        return reach


def _among(name: str, known: Iterable[str]) -> str:
    known = list(known)
    if len(known) <= MOST_LISTED:
        return f"; there are: {', '.join(known) or 'none'}"
    return f"; the nearest are: {', '.join(get_close_matches(name, known, 3, 0))}"


def _within_time(numbers: Iterable[int]) -> None:
    if any(abs(number) > LARGEST_TIME for number in numbers):
        raise ProblemError(f"times, lengths and demands may be at most {LARGEST_TIME:,}")


def _known(table: Table, name: str, kind: str | None = None) -> Column:
    column = table.column(name)
    if column.has_gaps:
        raise ProblemError(f"column {name!r} of table {table.name!r} has unknown cells; say what they mean (missing=)")
    if kind and column.kind not in (kind, None):
        raise ProblemError(f"column {name!r} of table {table.name!r} holds {column.kind}, not numbers")
    return column


def _could_match(table: Table, name: str, values: Sequence[Any]) -> None:
    """A number never equals a text, which would pass for a proof that there is no solution."""
    if values and (held := table.column(name).members) and held.isdisjoint(kinds_of(map(type, values))):
        raise ProblemError(f"column {name!r} holds {' and '.join(sorted(held))}, which {values[0]!r} cannot match")


def _comparable(column: str, left: str | None, op: str, right: str | None) -> None:
    if op in ("in", "not in"):
        fits = right in ("set", None) and left != "set"
    elif op in ("has", "lacks"):
        fits = left in ("set", None) and right != "set"
    else:
        fits = (left == right or not (left and right)) and (op in ("==", "!=") or "set" not in (left, right))
    if not fits:
        raise ProblemError(f"column {column!r} holds {left}, to which {op!r} with {right} does not apply")
