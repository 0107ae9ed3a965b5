"""Check whole or partial assignments. What it calls violated, no completion can mend."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from math import inf
from typing import Any

from ..constraints import (
    AllDifferent,
    Assignment,
    Breach,
    Constraint,
    Cover,
    Domains,
    Either,
    Filled,
    Filter,
    Guard,
    Linear,
    Objective,
    Outcome,
    PerGroup,
    Preference,
    Problem,
    Relation,
    Rule,
    RunLength,
    Term,
    Verdict,
    Violation,
    Window,
)
from ..constraints.variables import value_of
from . import time_checks
from .time_checks import Found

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
    is_whole = len(picks) == len(problem.domains) and all(
        picks[one.name] == one.value(picks) for one in problem.derived
    )
    return is_whole and check(problem.rules, picks).outcome == Outcome.SATISFIED


def breaches(constraint: Constraint, picks: Assignment, domains: Domains = NO_DOMAINS) -> Found:
    return _CHECKS[constraint.kind](constraint, picks, domains)


def loss(objective: Objective, picks: Assignment) -> int:
    """The objective's value; of a partial assignment, the part that is already settled."""
    return value_of(objective.terms, picks) + sum([penalty(one, picks) for one in objective.preferences])


def penalty(preference: Preference, picks: Assignment) -> int:
    if not (found := breaches(preference.constraint, picks)):
        return 0
    return preference.penalty * (sum(breach.amount for breach in found) if preference.per_unit else 1)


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
        reached, amount = low if low > ceiling else high, max(low - ceiling, 0) + max(floor - high, 0)
        names = dict.fromkeys(term.name for term in rule.terms if term.name in picks)
        return [Breach(rule, tuple(names), int(amount), int(reached))]
    return () if floor <= low and high <= ceiling else None


def _window(rule: Window, picks: Assignment, domains: Domains) -> Found:
    if _settled((term.name for term in rule.terms), picks) is None:
        return _all_of(rule.sums(), picks, domains)
    running = [0, *accumulate([term.value(picks[term.name]) for term in rule.terms])]
    floor, ceiling = -inf if rule.at_least is None else rule.at_least, inf if rule.at_most is None else rule.at_most
    holds = all(floor <= last - first <= ceiling for first, last in zip(running, running[rule.length :], strict=False))
    return () if holds else _all_of(rule.sums(), picks, domains)


def _per_group(rule: PerGroup, picks: Assignment, _: Domains) -> Found:
    loads, members, to_come = Counter[Any](), defaultdict(list), 0
    for name, size in rule.sized:
        if (row := picks.get(name, OPEN)) is OPEN:
            to_come += size
        elif row is not None:
            loads[row[rule.column]] += size
            members[row[rule.column]].append(name)
    found = []
    for group, (least, most) in rule.limits(loads).items():
        if most is not None and loads[group] > most:
            found.append(Breach(rule, tuple(members[group]), loads[group] - most, group))
        if least is not None and loads[group] + to_come < least:
            culprits = tuple(name for name in rule.choices if name in picks)
            found.append(Breach(rule, culprits, least - loads[group] - to_come, group))
    return found or _settled(rule.choices, picks)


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
    found = _all_of(rule.then, picks, domains)
    if found and row is not OPEN:
        return [breach._replace(culprits=tuple(dict.fromkeys((*breach.culprits, rule.choice)))) for breach in found]
    return None if found else found


def _either(rule: Either, picks: Assignment, domains: Domains) -> Found:
    options = [_all_of(option, picks, domains) for option in rule.options]
    if not all(options):
        return () if () in options else None
    culprits = dict.fromkeys(name for found in options for breach in found or () for name in breach.culprits)
    return [
        Breach(rule, tuple(culprits), min((sum(one.amount for one in found or ()) for found in options), default=1))
    ]


def _all_of(constraints: Iterable[Constraint], picks: Assignment, domains: Domains) -> Found:
    parts = [breaches(part, picks, domains) for part in constraints]
    return [breach for part in parts if part for breach in part] or (None if None in parts else ())


_CHECKS: dict[str, Callable[[Any, Assignment, Domains], Found]] = {
    "filled": _filled,
    "filter": _filter,
    "linear": _linear,
    "all_different": _all_different,
    "cover": _cover,
    "run_length": _run_length,
    "relation": _relation,
    "guard": _guard,
    "window": _window,
    "per_group": _per_group,
    "either": _either,
    "during": time_checks.during,
    "no_overlap": time_checks.no_overlap,
    "capacity": time_checks.capacity,
    "tour": time_checks.tour,
}
