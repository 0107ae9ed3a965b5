"""One side of a constraint's boundary, as something that a solver can be asked for."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ..constraints import Constraint, Problem, Term

Allows = Callable[[Any], bool]


class Edge(NamedTuple):
    """What a solver can be asked for, to reach one side of a constraint's boundary.

    Attributes
    ----------
    picks, constraints
        Tests that some choices' picks must pass (a pick may be None), and constraints that must hold.
    nearness
        A sum to make as small as it can be, which brings the picks to the boundary itself.
    rest
        What else to keep if that can be done: the constraint's other positions, so that this one alone is at stake.
    """

    label: str
    breaks: bool
    picks: tuple[tuple[str, Allows], ...] = ()
    constraints: tuple[Constraint, ...] = ()
    nearness: tuple[Term, ...] = ()
    rest: tuple[Constraint, ...] = ()

    def domains(self, problem: Problem) -> dict[str, list[Any]]:
        allowed: dict[str, list[Any]] = {}
        for name, allows in self.picks:
            allowed[name] = list(filter(allows, allowed.get(name, problem.domains[name])))
        return allowed


def ends_first[Item](items: Sequence[Item]) -> list[Item]:
    """The last, the first, the last but one and so on, since the ends of a loop are where its slips lie."""
    return [items[-1 - at // 2] if at % 2 == 0 else items[at // 2] for at in range(len(items))]


def interleaved[Item](groups: Sequence[Iterator[Item]]) -> Iterator[Item]:
    waiting = list(groups)
    while waiting:
        for group in list(waiting):
            try:
                yield next(group)
            except StopIteration:
                waiting.remove(group)
