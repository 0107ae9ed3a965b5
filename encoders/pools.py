"""Find choices that could swap rows unnoticed. Solved as a count of each row, they spare the solver every ordering."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..constraints import (
    AllDifferent,
    Constraint,
    Cover,
    Distinct,
    Filled,
    Filter,
    Linear,
    PerGroup,
    Problem,
    Product,
    Term,
    names_in,
)

ORDERLESS = Linear | Filled | Filter | AllDifferent | Cover | PerGroup


class Pool(NamedTuple):
    """`distinct` says that no two of its choices may take one row."""

    names: tuple[str, ...]
    distinct: bool


def pools(problem: Problem) -> list[Pool]:
    """Groups of choices over one table that play the same part in every constraint and sum."""
    users = Counter(id(choice.table) for choice in problem.choices)
    parts = {choice.name: list[object]() for choice in problem.choices if users[id(choice.table)] > 1}
    required = [one for rule in problem.rules for one in rule.constraints] if parts else []
    priorities = problem.objective.priorities
    wished = [one for objective in priorities for one in objective.preferences]
    for one in (*required, *(one.constraint for one in wished)):
        if parts and not isinstance(one, ORDERLESS):
            for name in names_in(one):
                parts.pop(name, None)
    for name in (one.term.name for one in problem.derived if isinstance(one, Product)):
        parts.pop(name, None)
    if len(parts) < 2:
        return []
    sums = [objective.terms for objective in priorities]
    sums += [terms for one in problem.derived for terms in getattr(one, "sums", ())]
    sums += [tuple(Term(name) for name in one.choices) for one in problem.derived if isinstance(one, Distinct)]
    every = (*required, *(one.constraint for one in wished), *map(Linear, sums))
    for number, one in enumerate(every):
        # A filter that is required does the same to a choice whichever constraint states it.
        for name, part in _parts(one, None if number < len(required) and isinstance(one, Filter | Filled) else number):
            if name in parts:
                parts[name].append(part)
    alike = defaultdict(list)
    for name, own in parts.items():
        alike[id(problem.choice[name].table), problem.choice[name].optional, tuple(own)].append(name)
    distinct = {name for one in required if isinstance(one, AllDifferent) for name in one.choices}
    return [Pool(tuple(names), names[0] in distinct) for names in alike.values() if len(names) > 1]


def _parts(constraint: Constraint, number: int | None) -> Iterable[tuple[str, object]]:
    match constraint:
        case Linear():
            return [(term.name, (number, term.column, term.weight, term.where)) for term in constraint.terms]
        case PerGroup():
            return [(name, (number, size)) for name, size in constraint.sized]
        case Filled() | Filter() | AllDifferent() | Cover():
            return [(name, (number, getattr(constraint, "test", None))) for name in constraint.choices]
    return ()
