"""What can be seen without a solver: the picks that filters leave, and rules that counting refutes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ..constraints import AllDifferent, Constraint, Cover, Domains, Filled, Filter, PerGroup, Rule, Test
from .limit import Limit

MOST_KINDS = 100  # Of choices in one AllDifferent; comparing each kind with each takes their square.


def narrowed(rules: Iterable[Rule], domains: Domains, limit: Limit) -> dict[str, Sequence[Any]]:
    """The domains without the picks that a Filter or a Filled rules out. Those that are alike stay one object."""
    tests: dict[str, dict[Test | None, None]] = defaultdict(dict)
    for one in (one for rule in rules for one in rule.constraints if isinstance(one, Filter | Filled)):
        for name in one.choices:
            tests[name][one.test if isinstance(one, Filter) else None] = None
    left, known = dict(domains), dict[tuple[int, Test | None], Sequence[Any]]()
    for name, own in tests.items():
        for test in own:
            if (key := (id(picks := left[name]), test)) not in known:
                limit.check()
                kept = [pick for pick in picks if (test is not None if pick is None else not test or test.passes(pick))]
                known[key] = picks if len(kept) == len(picks) else kept
            left[name] = known[key]
    return left


def refuted(rules: Sequence[Rule], domains: Domains, limit: Limit) -> list[str] | None:
    """Rules that cannot hold together on these narrowed domains, if counting shows it."""

    def with_filters(names: Iterable[str], cause: Rule | None = None) -> list[str]:
        names = set(names)
        return [
            rule.name
            for rule in rules
            if rule is cause
            or any(isinstance(one, Filter | Filled) and not names.isdisjoint(one.choices) for one in rule.constraints)
        ]

    if empty := [name for name, picks in domains.items() if not picks]:
        return with_filters(empty[:1])
    values = _Values(domains, limit)
    for rule in rules:
        for constraint in rule.constraints:
            if (crowded := _too_many(constraint, values)) is not None:
                return with_filters(crowded, rule)
    return None


class _Values:
    def __init__(self, domains: Domains, limit: Limit) -> None:
        self._limit = limit
        self._domains, self._known = domains, dict[tuple[int, str], frozenset[Any]]()

    def of(self, name: str, column: str) -> frozenset[Any]:
        """What a choice could have in a column. None is among them if it could stay empty."""
        if (key := (id(self._domains[name]), column)) not in self._known:
            self._limit.check()
            self._known[key] = frozenset([None if row is None else row[column] for row in self._domains[name]])
        return self._known[key]


def _too_many(constraint: Constraint, values: _Values) -> Sequence[str] | None:
    """Choices that need more than there is, or that are too few for what is asked of them."""
    match constraint:
        case AllDifferent(choices=choices, column=column):
            needy = {name: own for name in choices if None not in (own := values.of(name, column))}
            kinds = Counter(own for own in needy.values() if len(own) < len(needy))
            for room in [*(kinds if len(kinds) <= MOST_KINDS else ()), frozenset[Any]().union(*kinds)]:
                if sum(count for own, count in kinds.items() if own <= room) > len(room):
                    return [name for name, own in needy.items() if own <= room][: len(room) + 1]
        case PerGroup(choices=choices, column=column):
            own = [values.of(name, column) for name in choices]
            groups, sizes = frozenset[Any]().union(*set(own)) - {None}, [size for _, size in constraint.sized]
            limits, needed = (
                constraint.limits(groups),
                sum(s for s, one in zip(sizes, own, strict=True) if None not in one),
            )
            room = sum(needed if (most := limits.get(group, (0, None))[1]) is None else most for group in groups)
            if needed > room or sum(max(least or 0, 0) for least, _ in limits.values()) > sum(sizes):
                return choices
        case Cover(choices=choices, column=column) if len(set(constraint.values)) > len(choices):
            if not any(isinstance(cell, tuple) for name in choices for cell in values.of(name, column)):
                return choices
    return None
