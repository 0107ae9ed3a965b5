"""The variables that stand for a problem's picks: one for each option of a choice, and one for each integer."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import compress, repeat, zip_longest
from typing import Any, NamedTuple

from ..constraints import Assignment, Domains, Problem, Term, Test
from .formula import Formula, Sum, Weights
from .limit import Limit
from .pools import Pool

Offsets = Sequence[int]
"""Positions among a choice's picks."""


class Options(NamedTuple):
    """The variable for `picks[offset]` is `first + offset`. It counts how many of `size` pooled choices take it."""

    first: int
    picks: Sequence[Any]
    size: int = 1


class Variables:
    """Declared when first read. A pool's variables stand under its first name, and its other names have none.

    What is worked out from a list of picks is kept, since many choices share one.
    """

    def __init__(
        self, formula: Formula, problem: Problem, domains: Domains, pools: Iterable[Pool], limit: Limit
    ) -> None:
        self._formula, self._problem, self._domains, self._limit = formula, problem, domains, limit
        self._options: dict[str, Options] = {}
        self._integers: dict[str, int] = {}
        self._known: dict[Hashable, Any] = {}
        self._pools = [pool for pool in pools if _are_alike([domains[name] for name in pool.names])]
        self._pool_of = {name: pool for pool in self._pools for name in pool.names}

    def options(self, name: str) -> Options:
        return self._options.get(name) or self._options.setdefault(name, self._declare(name))

    def integer(self, name: str) -> int:
        if name not in self._integers:
            values = self._domains[name]
            unbroken = isinstance(values, range) and values.step == 1
            ends = (values[0], values[-1]) if unbroken else (min(values), max(values))
            variable = self._integers[name] = self._formula.variable(*ends)
            if not unbroken and len(values) > 1:
                takes = dict(zip(self._formula.variables(len(values)), values, strict=True))
                self._formula.exactly_ones.append(tuple(takes))
                self._formula.sums.append(Sum((), takes | {variable: -1}, 0, 0))
        return self._integers[name]

    def _declare(self, name: str) -> Options:
        self._limit.check()
        picks, pool = self._domains[name], self._pool_of.get(name)
        if not pool:
            self._formula.exactly_ones.append(tuple(variables := self._formula.variables(len(picks))))
            return Options(variables.start, picks)
        if name != pool.names[0]:
            return Options(0, (), 0)
        size, rows = len(pool.names), [pick for pick in picks if pick is not None]
        variables = self._formula.variables(len(rows), 1 if pool.distinct else size)
        self._formula.sums.append(Sum((), dict.fromkeys(variables, 1), 0 if len(rows) < len(picks) else size, size))
        return Options(variables.start, rows, size)

    def once[Found](self, key: Hashable, find: Callable[[], Found]) -> Found:
        if key not in self._known:
            self._limit.check()
            self._known[key] = find()
        return self._known[key]

    def passing(self, name: str, test: Test | None) -> Offsets:
        """The rows that pass a test, or all rows."""
        picks = self.options(name).picks
        if test and test.op == "==":
            return self.groups(name, test.column).get(test.value, ())
        return self.once(
            (id(picks), test),
            lambda: [at for at, row in enumerate(picks) if row is not None and (not test or test.passes(row))],
        )

    def failing(self, name: str, test: Test) -> Offsets:
        def find() -> Offsets:
            passing = set(self.passing(name, test))
            return [at for at in self.passing(name, None) if at not in passing]

        return self.once((id(self.options(name).picks), test, "fails"), find)

    def groups(self, name: str, column: str) -> dict[Any, list[int]]:
        """The rows, by their cell in a column."""
        picks = self.options(name).picks

        def find() -> dict[Any, list[int]]:
            found = defaultdict(list)
            for at, row in enumerate(picks):
                if row is not None:
                    found[row[column]].append(at)
            return dict(found)

        return self.once((id(picks), column), find)

    def by_value(self, names: Iterable[str], column: str) -> dict[Any, list[int]]:
        """The choices' variables, by their rows' cell in a column."""
        found: dict[Any, list[int]] = defaultdict(list)
        for name in names:
            self._limit.check()
            first = self.options(name).first
            for value, offsets in self.groups(name, column).items():
                for at in offsets:
                    found[value].append(first + at)
        return found

    def among(self, name: str, offsets: Offsets) -> list[int]:
        first = self.options(name).first
        return [first + at for at in offsets]

    def takes(self, name: str, offsets: Offsets) -> int:
        """A literal that is true exactly when a choice, which is in no pool, takes one of these picks."""
        first, picks, _ = self.options(name)
        if len(offsets) == 1:
            return first + offsets[0]

        def define() -> int:
            if len(offsets) == len(picks) - 1:
                return ~(first + sum(range(len(picks))) - sum(offsets))
            literal = self._formula.variable()
            self._formula.exactly_ones.append((*self.among(name, offsets), ~literal))
            return literal

        return self.once((name, tuple(offsets)), define)

    def when_taking(self, name: str, offsets: Offsets) -> tuple[int, ...]:
        """As `takes`, but no literal where the choice has no other pick."""
        return () if len(offsets) == len(self.options(name).picks) else (self.takes(name, offsets),)

    def weights(self, terms: Iterable[Term]) -> Weights:
        weights: Weights = {}
        held, known, options, integers = weights.get, self._known, self._options, self._problem.ranges
        for term in terms:
            name, weight = term.name, term.weight
            if name in integers:
                variable = self.integer(name)
                weights[variable] = held(variable, 0) + weight
                continue
            first, picks, _ = options.get(name) or self.options(name)
            if (values := known.get(key := (id(picks), term.column, term.where, "values"))) is None:
                column, offsets = term.column, self.passing(name, term.where)
                cells = [int(picks[at][column]) for at in offsets] if column else [1] * len(offsets)
                values = known[key] = list(compress(zip(offsets, cells, strict=True), cells))
            if len(values) > 100:
                self._limit.check()
            for at, value in values:
                weights[first + at] = held(first + at, 0) + weight * value
        return (
            {variable: weight for variable, weight in weights.items() if weight} if 0 in weights.values() else weights
        )

    def standing_for(self, picks: Assignment) -> list[int]:
        """The literals that are true where a choice or an integer has its pick in `picks`."""
        literals = []
        for name, pick in picks.items():
            if name in self._problem.choice:
                first, options, _ = self.options(name)
                literals += [first + at for at, option in enumerate(options) if option == pick]
            else:
                literals.append(same := self._formula.variable())
                self._formula.sums.append(Sum((same,), {self.integer(name): 1}, pick, pick))
        return literals

    def suggest(self, hint: Assignment) -> None:
        hints = self._formula.hints
        for name, pick in hint.items():
            self._limit.check()
            if name in self._integers:
                hints[self._integers[name]] = pick
            elif options := self._options.get(name):
                hinted = [hint.get(one) for one in self._pool_of[name].names] if options.size > 1 else [pick]
                hints |= {options.first + at: hinted.count(option) for at, option in enumerate(options.picks)}

    def decode(self, values: Sequence[int]) -> dict[str, Any]:
        """What no constraint reads takes its first pick."""
        picks = {name: domain[0] for name, domain in self._domains.items()}
        for name, (first, options, size) in self._options.items():
            if size == 1:
                picks[name] = options[values.index(1, first) - first]
            elif size:
                counts = values[first : first + len(options)]
                rows = (
                    one
                    for row, count in compress(zip(options, counts, strict=True), counts)
                    for one in repeat(row, count)
                )
                picks.update(zip_longest(self._pool_of[name].names, rows))
        return self._problem.completed(picks | {name: values[variable] for name, variable in self._integers.items()})


def _are_alike(domains: list[Sequence[Any]]) -> bool:
    different = {id(picks): picks for picks in domains}.values()
    return len(different) == 1 or len({frozenset(map(id, picks)) for picks in different}) == 1
