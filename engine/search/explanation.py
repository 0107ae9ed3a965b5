"""Explain any problem's infeasibility, starting from the solver's own core."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import batched, islice

from ...constraints import Assignment, Objective, Problem, Rule, names_in
from ...encoders import Solution, Status, check
from ..settings import Settings
from .conflicts import smallest_relaxations
from .loosening import Loosening, least_loosening

MOST_FIXES, FEW_PICKS = 6, 10


@dataclass(frozen=True)
class Explanation:
    """Why a problem has no solution.

    Attributes
    ----------
    conflict
        Rules that cannot hold together, though they can without any one. Empty if the tables themselves, or the
        rules that were not in question, are the cause.
    fixes
        The smallest sets of rules whose removal gives a solution.
    limits
        For each rule that is a fix by itself and states one limit, the nearest value that would do.
    proved
        False if a limit cut a search short. The conflict may then hold needless rules, and fixes may be missing.
    loosenings
        The same as `limits`, with the side and the amount, and for rules whose limits differ too.
    """

    conflict: tuple[str, ...]
    fixes: tuple[tuple[str, ...], ...]
    limits: dict[str, int]
    proved: bool = True
    loosenings: dict[str, Loosening] = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        cause = (
            f"These rules cannot hold together: {', '.join(self.conflict)}."
            if self.conflict
            else "No rule in question is the cause."
        )
        fixes = (
            self.loosenings[fix[0]].said(fix[0])
            if fix[0] in self.loosenings and len(fix) == 1
            else f"drop {' and '.join(fix)}"
            for fix in self.fixes
        )
        cut_short = "" if self.proved else " The search was cut short, so there may be smaller ones."
        return f"{cause} Fixes: {'; or '.join(fixes) or 'none found'}.{cut_short}"


class _Inquiry:
    """Answers whether a problem is solvable without some rules. What one search has shown, no other repeats."""

    def __init__(self, problem: Problem, suspects: Sequence[str], settings: Settings) -> None:
        self._problem, self._suspects, self._settings = problem, suspects, settings
        self._cores: list[frozenset[str]] = []  # Suspects that cannot all be kept.
        self._plans: list[tuple[frozenset[str], Assignment]] = []  # Each with the rules that it breaks.
        self.proved = True

    def _solve(self, dropped: frozenset[str], **how: bool) -> Solution:
        kept = tuple(rule for rule in self._problem.rules if rule.name not in dropped)
        solution = self._settings.solve(self._problem.reduced(kept, Objective()), optimise=False, **how)
        if solution.status == Status.INFEASIBLE:
            named = (rule.name for rule in kept) if solution.core is None else solution.core
            self._cores.append(frozenset(named).intersection(self._suspects))
        elif solution.picks is not None:
            self._keep(solution.picks, (rule for rule in self._problem.rules if rule.name in dropped))
        return solution

    def _core(self, dropped: frozenset[str]) -> frozenset[str] | None:
        return min(filter(dropped.isdisjoint, self._cores), key=len, default=None)

    def plan(self, dropped: frozenset[str]) -> Assignment | None:
        return next((picks for broken, picks in self._plans if broken <= dropped), None)

    def _mended(self, dropped: frozenset[str]) -> bool:
        """Try the latest plan with only the picks open that its broken rules read, and the rules that read those."""
        if not self._plans:
            return False
        (broken, picks), problem = self._plans[-1], self._problem
        free = {
            name
            for rule in problem.rules
            if rule.name in broken - dropped
            for one in rule.constraints
            for name in names_in(one)
        }
        if len(free) > FEW_PICKS:
            return False
        free |= {one.name for one in problem.derived}
        near = {id(one) for name in free for one in problem.constraints_on[name]}
        rules = tuple(
            Rule(rule.name, own)
            for rule in problem.rules
            if rule.name not in dropped
            if (own := tuple(one for one in rule.constraints if id(one) in near))
        )
        fixed = {name: pick for name, pick in picks.items() if name not in free}
        found = self._settings.solve(problem.reduced(rules, Objective()), fixed=fixed, optimise=False, quickly=True)
        if found.picks is not None:
            self._keep(found.picks, problem.rules)
        return self.plan(dropped) is not None

    def _keep(self, picks: Assignment, unchecked: Iterable[Rule]) -> None:
        broken = check(unchecked, picks).violations
        self._plans.append((frozenset(one.rule for one in broken), picks))

    def solvable(self, dropped: frozenset[str]) -> bool | None:
        if self._core(dropped) is None and self.plan(dropped) is None and not self._mended(dropped):
            self._solve(dropped)
        answer = False if self._core(dropped) is not None else True if self.plan(dropped) is not None else None
        self.proved &= answer is not None
        return answer

    def conflict(self, dropped: frozenset[str]) -> list[str] | None:
        """A minimal conflict among the other suspects; None if they are not shown to hold one."""
        if (core := self._core(dropped)) is None or len(core) > 2:
            self._solve(dropped if core is None else frozenset(self._suspects) - core, find_core=True, quickly=True)
        if self.solvable(dropped) is not False:
            return None
        kept = self._core(dropped) or frozenset()
        size = max(len(kept) // 4, 1)
        while size:  # Halving finds a few rules among many in few searches.
            for group in batched([name for name in self._suspects if name in kept], size, strict=False):
                out = frozenset(self._suspects) - kept | set(group)
                if not kept.isdisjoint(group) and self.solvable(out) is False:
                    kept = self._core(out) or frozenset()
            size //= 2
        return [name for name in self._suspects if name in kept]


def explained(problem: Problem, suspects: Sequence[str], settings: Settings) -> Explanation | None:
    inquiry = _Inquiry(problem, suspects, settings)
    if (conflict := inquiry.conflict(frozenset())) is None:
        return None
    found = smallest_relaxations(inquiry.solvable, suspects, conflict_without=inquiry.conflict)
    fixes = tuple(islice(found, MOST_FIXES))
    alone = (rule for rule in problem.rules if (rule.name,) in fixes)
    tried = {rule.name: least_loosening(problem, rule, settings) for rule in alone}
    loosenings = {name: one for name, one in tried.items() if one}
    limits = {name: one.to for name, one in loosenings.items() if one.to is not None}
    proved = inquiry.proved and not settings.limit.reached and all(one.is_least for one in loosenings.values())
    return Explanation(tuple(conflict), fixes, limits, proved, loosenings)
