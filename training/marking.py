"""Mark a model's text with the checker: an answer to one of the planner's prompts, or a whole plan."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import mean
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from ..constraints import Linear, Rule
from ..constraints.table import Value
from ..encoders import check
from ..travel import Checker, Request
from ..travel.cells import folded

LONGEST_ANSWER = 100_000  # characters


class Marks(NamedTuple):
    """`afforded` is the limit over what was spent, at most 1. `taste` runs from 0 (worst rows) to 1 (best)."""

    broken_rules: int
    afforded: float
    taste: float


@dataclass(frozen=True)
class Blank:
    """One line of an answer. `lines` holds the ways to write each row, as positions in `rows`, which are best first."""

    names: tuple[str, ...]
    rows: tuple[dict[str, Value], ...]
    lines: dict[str, int]


@dataclass(frozen=True)
class MarkScheme:
    """All that is needed to mark one prompt's answers. As JSON it is a data set's `scheme` column."""

    rules: tuple[Rule, ...]
    given: dict[str, dict[str, Value] | None]
    blanks: tuple[Blank, ...]
    ranked: bool

    def to_json(self) -> str:
        return _adapter().dump_json(self).decode()

    def mark(self, answer: str) -> Marks | None:
        """None unless the answer names one row for each blank, a line each."""
        lines = [folded(line) for line in answer[:LONGEST_ANSWER].split("\n") if line.strip()]
        if len(lines) != len(self.blanks) or any(
            line not in one.lines for line, one in zip(lines, self.blanks, strict=True)
        ):
            return None
        chosen = [(blank, blank.lines[line]) for blank, line in zip(self.blanks, lines, strict=True)]
        picks = self.given | {name: blank.rows[place] for blank, place in chosen for name in blank.names}
        violations = check(self.rules, picks).violations
        breaches = (one.breach for one in violations)
        excesses = ((one.constraint.at_most, one.amount) for one in breaches if isinstance(one.constraint, Linear))
        taste = mean(1 - place / (len(blank.rows) - 1) for blank, place in chosen) if self.ranked else 1.0
        return Marks(len({one.rule for one in violations}), _afforded(excesses), taste)


@cache
def _adapter() -> TypeAdapter[MarkScheme]:
    return TypeAdapter(MarkScheme)


@lru_cache(64)
def scheme_from(text: str) -> MarkScheme:
    return _adapter().validate_json(text)


def _afforded(excesses: Iterable[tuple[float | None, float]]) -> float:
    return min(
        (max(limit, 0) / (max(limit, 0) + excess) for limit, excess in excesses if limit is not None), default=1.0
    )


def mark_plan(plan: Any, request: Request, checker: Checker) -> Marks | None:
    """None for what is not a list of days. A plan whose cost is unknown earns nothing for thrift."""
    report = checker.check(request, plan)
    if report.commonsense is None:
        return None
    excesses = ((request.budget, one.amount) for one in report.violations if one.rule == "budget")
    broken = {one.rule for one in report.violations}
    return Marks(len(broken), 0.0 if report.cost is None or "complete" in broken else _afforded(excesses), 1.0)
