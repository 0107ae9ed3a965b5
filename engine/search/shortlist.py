"""A few promising options for each choice, so that the solver's first try is small."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...constraints import Assignment, Cover, Linear, Problem, Relation
from ...encoders import breaches, loss, pools
from .ranking import Ranking, upper_limits

SPARES = 4
SURCHARGES = (1, 4, 1000)


def drafts_within_limits(ranking: Ranking, first: Assignment) -> list[tuple[Ranking, Assignment]]:
    """`first` and, while a draft overspends, others that weigh the overspent sums ever more heavily."""
    problem, drafts = ranking.problem, [(ranking, first)]
    exceeded = [limit for _, limit in upper_limits(problem) if breaches(limit, first, problem.domains)]
    for surcharge in SURCHARGES if exceeded else ():
        scale = surcharge * max(abs(loss(problem.objective, first)), 1)
        thrifty = Ranking(
            problem, [(term, scale / _size(limit)) for limit in exceeded for term in limit.terms], ranking.limit
        )
        drafts.append((thrifty, thrifty.draft()))
        if not any(breaches(limit, drafts[-1][1], problem.domains) for limit in exceeded):
            break
    return drafts


def _size(limit: Linear) -> int:
    return max(abs(limit.at_most or 0), 1)


def shortlist(problem: Problem, drafts: Sequence[tuple[Ranking, Assignment]]) -> dict[str, list[Any]]:
    """Each choice's drafted picks, the best rows that no draft uses, and the best for each value to be covered.

    A choice with a table of its own keeps all of it, and interchangeable choices get one list.
    """
    users = Counter(id(choice.table) for choice in problem.choices)
    listed: dict[str, dict[int, Any]] = {one.name: {} for one in problem.choices if users[id(one.table)] > 1}
    for ranking, draft in drafts:
        used = set(map(id, draft.values()))
        known: dict[object, list[Any]] = {}
        for name, picks in listed.items():
            options, touching = ranking.options(name), problem.constraints_on[name]
            covers = tuple(one for one in touching if isinstance(one, Cover))
            key = id(options), tuple(map(id, covers)), (columns := _related_columns(name, touching))
            if key not in known:
                known[key] = _spares([pick for _, pick in options], used, columns, covers)
            picks |= {id(pick): pick for pick in ([draft[name]] if name in draft else []) + known[key]}
    for names, _ in pools(problem):
        shared = {key: pick for name in names for key, pick in listed[name].items()}
        listed |= dict.fromkeys(names, shared)
    return {name: list(picks.values()) for name, picks in listed.items()}


def _related_columns(name: str, touching: Sequence[object]) -> tuple[str, ...]:
    relations = (one for one in touching if isinstance(one, Relation))
    return tuple(one.left_column if one.left == name else one.right_column for one in relations)


def _spares(ranked: list[Any], used: set[int], columns: tuple[str, ...], covers: tuple[Cover, ...]) -> list[Any]:
    """Rows that relations or covers can tell apart are different kinds, and each kind gets its own spares."""
    spares, taken = [], Counter[object]()
    for row in ranked:
        if row is None:
            spares.append(row)
            continue
        kind = tuple([row[column] for column in columns])
        covered = tuple([cover.covered_by(row) for cover in covers])
        if any(covered) and not taken[kind, covered]:
            taken[kind, covered] = 1
            spares.append(row)
        elif id(row) not in used and taken[kind] < SPARES:
            taken[kind] += 1
            spares.append(row)
    return spares
