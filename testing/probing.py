"""Assignments on the edges of a problem's rules, which the solver finds near picks that were drawn."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, count, islice, takewhile
from random import Random
from typing import Any

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..constraints import Assignment, Integer, Linear, Objective, Problem, Rule
from ..encoders import Limit, is_valid, solve_problem
from ..engine.search.ranking import Ranking
from .edge import Edge
from .edges import edges_of_all

EDGE = "\0edge"  # No rule of a user's has this name.
MOST_DRAWN = 1000  # Of one rule's edges, those among which a strategy draws.
QUICK = Limit(work=0.05)


class Target:
    """An edge that some assignment reaches, with all other rules kept."""

    def __init__(self, problem: Problem, domains: dict[str, list[Any]], example: Assignment) -> None:
        self._problem, self._domains, self.example = problem, domains, example

    @classmethod
    def of(cls, problem: Problem, rule: Rule, edge: Edge) -> Target | None:
        if not all((domains := edge.domains(problem)).values()):
            return None
        others = tuple(one for one in problem.rules if not (edge.breaks and one is rule))
        for rest in dict.fromkeys([edge.rest if edge.breaks else (), ()]):
            rules = (*others, Rule(EDGE, edge.constraints + rest))
            reached = problem.reduced(rules, Objective(edge.nearness))
            found = solve_problem(reached, restricted=domains, optimise=bool(edge.nearness), limit=Limit(work=0.5))
            if found.picks is not None:
                pinned = Rule(f"{EDGE} itself", (Linear(edge.nearness, at_most=found.loss),))
                return cls(problem.reduced((*rules, pinned), Objective()), domains, found.picks)
        return None

    def near(self, picks: Assignment) -> Assignment:
        how = {"keep": picks, "hint": self.example, "optimise": False, "limit": QUICK}
        return solve_problem(self._problem, restricted=self._domains, **how).picks or self.example


class Edges:
    """A rule's edges on one side, worked out only as far as they are asked for."""

    def __init__(self, problem: Problem, rule: Rule, *, breaks: bool) -> None:
        self._unseen = (edge for edge in edges_of_all(rule.constraints, problem) if edge.breaks == breaks)
        self._seen: list[Edge] = []
        self.target = cache(lambda at: Target.of(problem, rule, self._seen[at]))

    def count(self, most: int) -> int:
        """How many there are, if no more than `most`."""
        self._seen += islice(self._unseen, max(most - len(self._seen), 0))
        return min(len(self._seen), most)

    def reached(self, first: int = 0) -> Iterator[tuple[Edge, Target | None]]:
        """Each with its target, from number `first` on and then round again."""
        first = first % max(self.count(first + 1), 1)
        for at in chain(takewhile(lambda at: self.count(at + 1) > at, count(first)), range(first)):
            yield self._seen[at], self.target(at)

    def near(self, picks: Assignment, first: int = 0) -> Assignment | None:
        return next((target.near(picks) for _, target in self.reached(first) if target), None)


def assignments(problem: Problem, *, breaking: str | None = None) -> st.SearchStrategy[Assignment]:
    """Valid assignments, or those that break the rule named `breaking` and no other.

    A breach is as slight as it can be, and at one position where that can be done. Most valid ones lie on some rule's
    boundary. They shrink towards the rows that the objective prefers.

    Raises InvalidArgument where the solver finds none.
    """
    if breaking is not None and breaking not in (names := [rule.name for rule in problem.rules]):
        raise InvalidArgument(f"{breaking=} is not one of the rules: {', '.join(names)}.")
    sides = [Edges(problem, rule, breaks=bool(breaking)) for rule in problem.rules if breaking in (None, rule.name)]
    if (sides[0].near({}) if breaking else assignment_near(problem, {}, None)) is None:
        raise InvalidArgument(
            f"No assignment breaks {breaking!r} and keeps all other rules."
            if breaking
            else "The problem has no solution."
        )

    @st.composite
    def drawn(draw: st.DrawFn) -> Assignment | None:
        side = draw(st.sampled_from(sides if breaking else [None, *sides]))
        # Hypothesis favours small and repeated numbers, so a hash of all that was drawn spreads the positions.
        first, picks = draw(st.integers(0, MOST_DRAWN)), drawn_picks(draw, problem)
        first = Random(f"{first} {picks}").randrange(side.count(MOST_DRAWN) or 1) if side and first else 0
        return (side and side.near(picks, first)) or assignment_near(problem, picks, None)

    return drawn().filter(lambda picks: picks is not None)  # type: ignore[return-value]


def drawn_picks(draw: st.DrawFn, problem: Problem) -> dict[str, Any]:
    """Picks that clash with nothing drawn before them, where the tables allow."""
    ranking, picks = Ranking(problem), dict[str, Any]()
    for name in problem.choice:
        options = [pick for _, pick in ranking.options(name)]
        first = draw(st.integers(0, len(options) - 1)) if len(options) > 1 else 0
        for pick in options[first:] + options[:first]:
            picks[name] = pick
            if not ranking.clashes(name, picks):
                break
    return picks | {
        one.name: draw(st.integers(one.low, one.high)) for one in problem.integers if isinstance(one, Integer)
    }


def draw_assignment(draw: st.DrawFn, problem: Problem, breaking: str | None = None) -> Any:
    """Draw picks; the solver then changes as few as it must. None if it cannot."""
    picks = drawn_picks(draw, problem)
    return assignment_near(problem, picks, breaking, draw(st.integers(0, 999)) if breaking else 0)


def assignment_near(problem: Problem, picks: Assignment, breaking: str | None, first_way: int = 0) -> Assignment | None:
    if breaking is None:
        whole = problem.completed(picks)
        return whole if is_valid(problem, whole) else solve_problem(problem, keep=picks, optimise=False).picks
    [rule] = (rule for rule in problem.rules if rule.name == breaking)
    return Edges(problem, rule, breaks=True).near(picks, first_way)
