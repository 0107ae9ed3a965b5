"""Check whole or partial assignments. What it calls violated, no completion can mend."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Any

from ..constraints import (
    AllDifferent,
    Assignment,
    Breach,
    Constraint,
    Cover,
    Domains,
    Filled,
    Filter,
    Guard,
    Linear,
    Objective,
    Outcome,
    Problem,
    Relation,
    Rule,
    RunLength,
    Term,
    Verdict,
    Violation,
)

Found = Sequence[Breach] | None
"""A constraint's breaches: empty if it is satisfied, None while it is undecided."""

OPEN: Any = object()
NO_DOMAINS: Domains = {}


def check(rules: Iterable[Rule], picks: Assignment, domains: Domains = NO_DOMAINS) -> Verdict:
    """Judge `picks`. `domains`, which say what the open choices may still take, let sums and covers decide early."""
    violations: list[Violation] = []
    undecided: dict[str, None] = {}
    for rule in rules:
        for constraint in rule.constraints:
            found = _CHECKS[constraint.kind](constraint, picks, domains)
            if found:
                violations += [Violation(rule.name, breach) for breach in found]
            elif found is None:
                undecided[rule.name] = None
    return Verdict(tuple(violations), tuple(undecided))


def is_valid(problem: Problem, picks: Assignment) -> bool:
    """Whether `picks` are whole and keep every rule."""
    return len(picks) == len(problem.domains) and check(problem.rules, picks).outcome == Outcome.SATISFIED


def breaches(constraint: Constraint, picks: Assignment, domains: Domains = NO_DOMAINS) -> Found:
    return _CHECKS[constraint.kind](constraint, picks, domains)


def loss(objective: Objective, picks: Assignment) -> int:
    """The objective's value; of a partial assignment, the part that is already settled."""
    summed = sum(term.value(picks.get(term.name)) for term in objective.terms)
    return summed + sum(wish.penalty for wish in objective.preferences if breaches(wish.constraint, picks))


def _settled(names: Iterable[str], picks: Assignment) -> Found:
    return () if all(map(picks.__contains__, names)) else None


def _filled(rule: Filled, picks: Assignment, _: Domains) -> Found:
    empty = [Breach(rule, (name,)) for name in rule.choices if picks.get(name, OPEN) is None]
    return empty or _settled(rule.choices, picks)


def _filter(rule: Filter, picks: Assignment, _: Domains) -> Found:
    passes, column = rule.test.passes, rule.test.column
    failed = [
        Breach(rule, (name,), 1, row[column]) for name in rule.choices if (row := picks.get(name)) and not passes(row)
    ]
    return failed or _settled(rule.choices, picks)


def _reach(term: Term, domain: Sequence[Any] | None) -> tuple[float, float]:
    if not domain:
        return -inf, inf
    values = [term.value(pick) for pick in ((domain[0], domain[-1]) if isinstance(domain, range) else domain)]
    return min(values), max(values)


def _linear(rule: Linear, picks: Assignment, domains: Domains) -> Found:
    settled, low, high = 0, 0, 0
    for term in rule.terms:
        pick = picks.get(term.name, OPEN)
        if pick is OPEN:
            least, most = _reach(term, domains.get(term.name))
            low, high = low + least, high + most
        elif pick is not None:
            settled += term.value(pick)
    low, high = settled + low, settled + high
    floor = -inf if rule.at_least is None else rule.at_least
    ceiling = inf if rule.at_most is None else rule.at_most
    if low > ceiling or high < floor:
        reached, amount = (low, low - ceiling) if low > ceiling else (high, floor - high)
        names = dict.fromkeys(term.name for term in rule.terms if term.name in picks)
        return [Breach(rule, tuple(names), int(amount), int(reached))]
    return () if floor <= low and high <= ceiling else None


def _all_different(rule: AllDifferent, picks: Assignment, _: Domains) -> Found:
    column = rule.column
    values = [row[column] for row in map(picks.get, rule.choices) if row]
    if len(set(values)) == len(values):
        return _settled(rule.choices, picks)
    holders: dict[Any, list[str]] = {}
    for name in rule.choices:
        if row := picks.get(name):
            holders.setdefault(row[column], []).append(name)
    return [Breach(rule, tuple(names), len(names) - 1, value) for value, names in holders.items() if len(names) > 1]


def _cover(rule: Cover, picks: Assignment, domains: Domains) -> Found:
    missing = set(rule.values)
    for name in rule.choices:
        if row := picks.get(name):
            missing.difference_update(rule.covered_by(row))
    if not missing:
        return ()
    for name in rule.choices:
        if name not in picks:
            for row in domains.get(name, ()):
                missing.difference_update(rule.covered_by(row))
            if name not in domains or not missing:
                return None
    culprits = tuple(name for name in rule.choices if name in picks)
    return [Breach(rule, culprits, 1, value) for value in rule.values if value in missing]


def _run_length(rule: RunLength, picks: Assignment, _: Domains) -> Found:
    rows = [picks.get(name, OPEN) for name in rule.choices]
    keys = [row[rule.key] if row and row is not OPEN else row for row in rows]
    found = []
    for first, key in enumerate(keys):
        # After an open choice this run may have begun earlier, under another row's minimum.
        if key is None or key is OPEN or (first and (keys[first - 1] is OPEN or keys[first - 1] == key)):
            continue
        end, needed = first + 1, first + rows[first][rule.minimum]
        while end < min(needed, len(keys)) and (keys[end] is OPEN or keys[end] == key):
            end += 1
        if end < needed:
            found.append(Breach(rule, rule.choices[first:end], needed - end, needed - first))
    return found or _settled(rule.choices, picks)


def _relation(rule: Relation, picks: Assignment, _: Domains) -> Found:
    left, right = picks.get(rule.left, OPEN), picks.get(rule.right, OPEN)
    if left is None or right is None:
        return ()
    if left is OPEN or right is OPEN:
        return None
    if rule.relates(left[rule.left_column], right[rule.right_column]):
        return ()
    return [Breach(rule, (rule.left, rule.right), 1, left[rule.left_column])]


def _guard(rule: Guard, picks: Assignment, domains: Domains) -> Found:
    row = picks.get(rule.choice, OPEN)
    if row is not OPEN and not rule.triggered_by(row):
        return ()
    parts = [breaches(part, picks, domains) for part in rule.then]
    found = [breach for part in parts if part for breach in part]
    if found and row is not OPEN:
        return [breach._replace(culprits=tuple(dict.fromkeys((*breach.culprits, rule.choice)))) for breach in found]
    return None if found or None in parts else ()


_CHECKS: dict[str, Callable[[Any, Assignment, Domains], Found]] = {
    "filled": _filled,
    "filter": _filter,
    "linear": _linear,
    "all_different": _all_different,
    "cover": _cover,
    "run_length": _run_length,
    "relation": _relation,
    "guard": _guard,
}
