"""Refuse an ill-formed problem when it is built, so that no encoder meets one."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .objective import Objective
from .primitives import (
    OPERATORS,
    AllDifferent,
    Constraint,
    Cover,
    Filled,
    Filter,
    Guard,
    Linear,
    Relation,
    RunLength,
    Term,
    Test,
)
from .table import KINDS, Column, ProblemError, Table, kinds_of

if TYPE_CHECKING:
    from .problem import Problem

LARGEST_SUM = 2**60


def validate(problem: Problem) -> None:
    names = [variable.name for variable in (*problem.choices, *problem.integers)]
    for what, listed in ("choices or integers", names), ("rules", [rule.name for rule in problem.rules]):
        if len(set(listed)) < len(listed):
            raise ProblemError(f"Two {what} are named {Counter(listed).most_common(1)[0][0]!r}.")
    for integer in problem.integers:
        if not -LARGEST_SUM <= integer.low <= integer.high <= LARGEST_SUM:
            raise ProblemError(f"Integer {integer.name!r} cannot run from {integer.low} to {integer.high}.")
    if sum(max(-one.low, one.high, one.high - one.low) for one in problem.integers) > 4 * LARGEST_SUM:
        raise ProblemError("The integers' ranges are too wide together for the solvers' 64 bits.")
    validator, subject = _Validator(problem), ""
    try:
        for rule in problem.rules:
            subject = f"Rule {rule.name!r}"
            for constraint in rule.constraints:
                validator.constraint(constraint)
        subject = "The objective"
        validator.objective(problem.objective)
    except ProblemError as error:
        raise ProblemError(f"{subject}: {error}.") from None


class _Validator:
    def __init__(self, problem: Problem) -> None:
        self._tables = {choice.name: choice.table for choice in problem.choices}
        self._largest = {integer.name: max(-integer.low, integer.high) for integer in problem.integers}

    def objective(self, objective: Objective) -> None:
        penalties = [preference.penalty for preference in objective.preferences]
        if not all(isinstance(penalty, int) and penalty >= 0 for penalty in penalties):
            raise ProblemError("a preference's penalty must be a whole number, and not negative")
        self._sum(objective.terms, sum(penalties))
        for preference in objective.preferences:
            self.constraint(preference.constraint)
        if objective.tie_break:
            self.objective(objective.tie_break)

    def constraint(self, constraint: Constraint) -> None:
        match constraint:
            case Relation():
                left = self._table(constraint.left).column(constraint.left_column).kind
                right = self._table(constraint.right).column(constraint.right_column).kind
                _comparable(constraint.left_column, left, constraint.op, right)
                if constraint.offset and right not in ("number", None):
                    raise ProblemError(f"an offset needs numbers, and {constraint.right_column!r} holds {right}")
            case Linear():
                limits = [limit for limit in (constraint.at_least, constraint.at_most) if limit is not None]
                if not all(isinstance(limit, int) for limit in limits):
                    raise ProblemError(f"the limits of a sum must be whole numbers, not {limits}")
                self._sum(constraint.terms, max(map(abs, limits), default=0))
            case Guard():
                self._test(self._table(constraint.choice), constraint.test)
                for part in constraint.then:
                    self.constraint(part)
            case Filled() | Filter() | AllDifferent() | Cover() | RunLength():
                if isinstance(constraint.choices, str) or len(set(constraint.choices)) < len(constraint.choices):
                    raise ProblemError(f"choices must be a tuple of different names, not {constraint.choices!r}")
                for table in {id(table): table for table in map(self._table, constraint.choices)}.values():
                    self._columns(constraint, table)
            case _:
                raise ProblemError(f"{constraint!r} is not a constraint")

    def _columns(self, constraint: Constraint, table: Table) -> None:
        match constraint:
            case Filter():
                self._test(table, constraint.test)
            case AllDifferent():
                _known(table, constraint.column)
            case Cover():
                if isinstance(constraint.values, str):
                    raise ProblemError(f"values must be a tuple, as in ({constraint.values!r},)")
                _could_match(table, constraint.column, constraint.values)
            case RunLength():
                _known(table, constraint.key)
                _known(table, constraint.minimum, "number")

    def _table(self, name: str) -> Table:
        if name not in self._tables:
            raise ProblemError(f"there is no choice {name!r}; there are: {', '.join(self._tables)}")
        return self._tables[name]

    def _test(self, table: Table, test: Test | None) -> None:
        if test:
            if type(test.value) not in KINDS:
                raise ProblemError(f"{test.value!r} is not a whole number, a text or a tuple")
            _comparable(test.column, table.column(test.column).kind, test.op, KINDS[type(test.value)])
            _could_match(table, test.column, test.value if isinstance(test.value, tuple) else (test.value,))
            if isinstance(test.value, tuple) and test.op in ("==", "!="):
                cells = {row[test.column] for row in table.rows} - {None}
                if test.value not in cells and (same := [cell for cell in cells if set(cell) == set(test.value)]):
                    raise ProblemError(f"sets are compared in order; write {same[0]!r}")

    def _sum(self, terms: tuple[Term, ...], reach: Any) -> None:
        for term in terms:
            if term.name in self._largest:
                if term.column or term.where:
                    raise ProblemError(f"integer {term.name!r} has no columns")
                reach += abs(term.weight) * self._largest[term.name]
            else:
                table = self._table(term.name)
                self._test(table, term.where)
                largest = _known(table, term.column, "number").largest if term.column else 1
                reach += abs(term.weight) * largest * len(table.rows)  # CP-SAT adds up every row's coefficient.
        if not isinstance(reach, int):
            raise ProblemError("weights must be whole numbers")
        if reach > LARGEST_SUM:
            raise ProblemError("its sum could overflow; use a smaller scale")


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
    if op not in OPERATORS:
        raise ProblemError(f"{op!r} is not one of {', '.join(OPERATORS)}")
    if op in ("in", "not in"):
        fits = right in ("set", None) and left != "set"
    elif op in ("has", "lacks"):
        fits = left in ("set", None) and right != "set"
    else:
        fits = (left == right or not (left and right)) and (op in ("==", "!=") or "set" not in (left, right))
    if not fits:
        raise ProblemError(f"column {column!r} holds {left}, to which {op!r} with {right} does not apply")
