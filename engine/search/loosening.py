"""How far a rule's limits must move for a problem to have a solution."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from ...constraints import (
    Capacity,
    Constraint,
    During,
    Either,
    Filter,
    Guard,
    Integer,
    Linear,
    Maximum,
    Objective,
    PerGroup,
    Problem,
    ProblemError,
    Rule,
    Term,
    Test,
    Tour,
    Window,
)
from ...constraints.primitives import as_sums
from ...encoders import Status
from ..settings import Settings
from .exact import solve_within

Side = Literal["at_most", "at_least"]

SLACK = "\0slack"  # No name of a user's.
MOST_SLACK = 2**39
SIDE_OF = {"<=": "at_most", "<": "at_most", ">=": "at_least", ">": "at_least"}


class Loosening(NamedTuple):
    """All limits on one side of a rule move `by` so much; `to` is their new value, if they are all the same."""

    side: Side
    by: int
    to: int | None
    is_least: bool

    def said(self, rule: str) -> str:
        verb = "raise" if self.side == "at_most" else "lower"
        return f"{verb} {rule} by {self.by:,}" if self.to is None else f"{verb} {rule} to {self.to:,}"


def least_loosening(problem: Problem, rule: Rule, settings: Settings) -> Loosening | None:
    """None if the rule has no limit that would do, or none was found."""
    found = []
    for side in ("at_most", "at_least"):
        rewriter = _Rewriter(problem, side)
        elastic = Rule(rule.name, tuple(one for part in rule.constraints for one in rewriter.loosened(part)))
        if not rewriter.limits or settings.limit.reached:
            continue
        rules = tuple(elastic if one is rule else one for one in problem.rules)
        integers = (*problem.integers, Integer(SLACK, 0, MOST_SLACK), *rewriter.moved.values())
        try:
            solution = solve_within(Problem(problem.choices, rules, Objective((Term(SLACK),)), integers), settings)
        except ProblemError:  # The sums are too near the solvers' 64 bits to take any slack.
            continue
        if (by := solution.loss) is not None:
            to = min(rewriter.limits) + rewriter.sign * by if len(rewriter.limits) == 1 else None
            found.append(Loosening(side, by, to, solution.status == Status.OPTIMAL))
    return min(found, key=lambda one: one.by, default=None)


class _Rewriter:
    """Rewrites constraints so that the integer `SLACK` loosens their limits on one side, and notes those limits."""

    def __init__(self, problem: Problem, side: Side) -> None:
        self._problem, self._side, self.sign = problem, side, 1 if side == "at_most" else -1
        self.limits: set[int] = set()
        self.moved: dict[int, Maximum] = {}

    def loosened(self, constraint: Constraint) -> Iterator[Constraint]:
        match constraint:
            case Linear() if (limit := getattr(constraint, self._side)) is not None:
                self.limits.add(limit)
                yield replace(constraint, **{self._side: None})
                yield Linear((*constraint.terms, Term(SLACK, weight=-self.sign)), **{self._side: limit})
            case Window() | PerGroup():
                sums = (
                    constraint.sums()
                    if isinstance(constraint, Window)
                    else constraint.sums(self._cells(constraint, constraint.column))
                )
                yield from (one for part in sums for one in self.loosened(part))
            case Filter(test=test) if SIDE_OF.get(test.op) == self._side and type(test.value) is int:
                yield from self._filter(constraint, test.value)
            case Guard():
                yield replace(constraint, then=tuple(one for part in constraint.then for one in self.loosened(part)))
            case Either():
                yield Either(
                    tuple(tuple(one for part in option for one in self.loosened(part)) for option in constraint.options)
                )
            case During():
                stated = set(self.limits)
                yield from self.loosened(as_sums(constraint))
                ends = [window[self.sign > 0] for window in constraint.windows]
                # A column may hold any number of limits, for which two stand here.
                self.limits = stated.union(*({end} if isinstance(end, int) else {0, 1} for end in ends))
            case Capacity(at_most=int(limit)) if self.sign > 0:
                yield replace(constraint, at_most=self._moving(limit))
            case Tour(closes=int(limit)) if self.sign > 0:
                yield replace(constraint, closes=self._moving(limit))
            case _:
                yield constraint

    def _cells(self, constraint: Filter | PerGroup, column: str) -> set[int]:
        tables = {id(table := self._problem.choice[name].table): table for name in constraint.choices}
        return {row[column] for table in tables.values() for row in table.rows} - {None}

    def _filter(self, constraint: Filter, limit: int) -> Iterator[Constraint]:
        column, strict = constraint.test.column, len(constraint.test.op) == 1
        self.limits.add(limit)
        cells = self._cells(constraint, column)
        yield Filter(constraint.choices, Test(column, "<=", max(cells, default=0)))  # An unknown cell still fails.
        for cell in sorted(cells):
            if (short := self.sign * (cell - limit) + strict) > 0:
                test, enough = Test(column, "==", cell), (Linear((Term(SLACK),), at_least=short),)
                yield from (Guard(name, test, enough) for name in constraint.choices)

    def _moving(self, limit: int) -> str:
        self.limits.add(limit)
        return self.moved.setdefault(limit, Maximum(f"{SLACK} + {limit}", ((Term(SLACK),),), (limit,))).name
