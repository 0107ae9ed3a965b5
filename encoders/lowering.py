"""Lower a problem to a formula. Each primitive is encoded once, for both solvers, in a size linear in its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ..constraints import (
    AllDifferent,
    Assignment,
    Capacity,
    Constraint,
    Cover,
    Derived,
    Distinct,
    Domains,
    During,
    Either,
    Filled,
    Filter,
    Guard,
    Linear,
    Maximum,
    Minimum,
    NoOverlap,
    Objective,
    PerGroup,
    Preference,
    Problem,
    Product,
    Relation,
    RunLength,
    Tour,
    Window,
)
from ..constraints.primitives import as_sums
from .checker import breaches
from .formula import Formula, Largest, Literals, Sum, Weights, combined
from .limit import Limit
from .pools import Pool
from .relations import require_relation
from .schedules import require_room, require_tour
from .variables import Variables


class Lowering:
    """Starts as the formula of no rule. No domain may be empty."""

    def __init__(self, problem: Problem, domains: Domains, pools: Iterable[Pool], limit: Limit) -> None:
        self.formula, self._limit = Formula(), limit
        self.variables = Variables(self.formula, problem, domains, pools, limit)
        self._in_use: dict[tuple[str, frozenset[str]], dict[Any, int]] = {}  # For each Distinct, a literal a value.
        for derived in problem.derived:
            self._define(derived)

    def require(self, rule: Constraint, when: Literals = ()) -> None:
        """The constraint holds whenever all of `when` are true."""
        formula, variables = self.formula, self.variables
        self._limit.check()
        match rule:
            case Linear() | Window():
                formula.sums += self._sums(rule, when)
            case PerGroup():
                in_use = self._in_use.get((rule.column, frozenset(rule.choices)), {})
                for group, one in self._loads(rule, when).items():
                    formula.sums.append(one)
                    if group in in_use and one.high is not None:  # Implied, but it tells how many groups are needed.
                        formula.sums.append(Sum(when, one.weights | {in_use[group]: -one.high}, None, 0))
            case Guard():
                if triggers := variables.passing(rule.choice, rule.test):
                    for part in rule.then:
                        self.require(part, when + variables.when_taking(rule.choice, triggers))
            case Filter():
                for name in rule.choices:
                    self._forbid(name, variables.among(name, variables.failing(name, rule.test)), when)
            case Relation():
                require_relation(rule, when, formula, variables)
            case Filled():
                for name in rule.choices:
                    self._some(variables.among(name, variables.passing(name, None)), when, variables.options(name).size)
            case AllDifferent():
                for group in variables.by_value(rule.choices, rule.column).values():
                    if when:
                        formula.sums.append(Sum(when, dict.fromkeys(group, 1), None, 1))
                    elif len(group) > 1:
                        formula.at_most_ones.append(tuple(group))
            case Cover():
                self._cover(rule, when)
            case RunLength():
                self._run_length(rule, when)
            case Either():
                chosen = [when] if len(rule.options) == 1 else [(one,) for one in formula.variables(len(rule.options))]
                if len(rule.options) != 1:
                    formula.require_any(when, [literal for (literal,) in chosen])
                for literals, option in zip(chosen, rule.options, strict=True):
                    for part in option:
                        self.require(part, literals)
            case During():
                self.require(as_sums(rule), when)
            case NoOverlap() | Capacity():
                require_room(rule, when, formula, variables)
            case Tour():
                require_tour(rule, when, formula, variables, self._limit)

    def loss(self, objective: Objective, hint: Assignment | None) -> Weights:
        """A sum that is at least the objective's loss, and can equal it."""
        prices = [(one.penalty, self._misses(one, hint)) for one in objective.preferences if one.penalty]
        weights = self.variables.weights(objective.terms)
        return combined((1, weights), *prices) if prices else weights

    def _misses(self, preference: Preference, hint: Assignment | None) -> Weights:
        formula, variables, rule = self.formula, self.variables, preference.constraint
        if isinstance(rule, Filter) and (preference.per_unit or len(rule.choices) == 1):
            return {
                one: 1 for name in rule.choices for one in variables.among(name, variables.failing(name, rule.test))
            }
        if not preference.per_unit:
            self.require(rule, (~(broken := formula.variable()),))
            if hint and (found := breaches(rule, hint)) is not None:
                formula.hints[broken] = int(bool(found))
            return {broken: 1}
        misses = {}
        for _, weights, low, high in self._sums(rule, ()):
            least, most = self._ends(weights)
            if low is not None and low > least:
                misses[under := formula.variable(0, low - least)] = 1
                formula.sums.append(Sum((), weights | {under: 1}, low, None))
            if high is not None and high < most:
                misses[over := formula.variable(0, most - high)] = 1
                formula.sums.append(Sum((), weights | {over: -1}, None, high))
        return misses

    def _ends(self, weights: Weights) -> tuple[int, int]:
        spans = [[weight * end for end in self.formula.ranges[variable]] for variable, weight in weights.items()]
        return sum(map(min, spans)), sum(map(max, spans))

    def _sums(self, rule: Constraint, when: Literals) -> Iterator[Sum]:
        variables = self.variables
        match rule:
            case Linear():
                yield Sum(when, variables.weights(rule.terms), rule.at_least, rule.at_most)
            case Window():
                for first in range(len(rule.terms) - rule.length + 1):
                    self._limit.check()
                    yield Sum(
                        when, variables.weights(rule.terms[first : first + rule.length]), rule.at_least, rule.at_most
                    )
            case PerGroup():
                yield from self._loads(rule, when).values()
            case Filled():
                rows = {one: 1 for name in rule.choices for one in variables.among(name, variables.passing(name, None))}
                yield Sum(when, rows, len(rule.choices), None)

    def _loads(self, rule: PerGroup, when: Literals) -> dict[Any, Sum]:
        loads: dict[Any, Weights] = defaultdict(dict)
        for name, size in rule.sized:
            self._limit.check()
            first = self.variables.options(name).first
            for group, offsets in self.variables.groups(name, rule.column).items():
                for at in offsets:
                    loads[group][first + at] = size
        return {group: Sum(when, loads[group], *ends) for group, ends in rule.limits(list(loads)).items()}

    def _are_boolean(self, variables: list[int]) -> bool:
        return all([self.formula.ranges[variable][1] == 1 for variable in variables])

    def _some(self, variables: list[int], when: Literals, count: int = 1) -> None:
        if count == 1 and self._are_boolean(variables):
            self.formula.require_any(when, variables)
        elif count:
            self.formula.sums.append(Sum(when, dict.fromkeys(variables, 1), count, None))

    def _forbid(self, name: str, banned: list[int], when: Literals) -> None:
        if banned and len(when) == 1 and self.variables.options(name).size == 1:
            self.formula.at_most_ones.append((*when, *banned))
        elif banned:
            self.formula.sums.append(Sum(when, dict.fromkeys(banned, 1), None, 0))

    def _cover(self, rule: Cover, when: Literals) -> None:
        covering: dict[Any, list[int]] = {value: [] for value in rule.values}
        for cell, variables in self.variables.by_value(rule.choices, rule.column).items():
            for value in covering.keys() & (cell if isinstance(cell, tuple) else (cell,)):
                covering[value] += variables
        for variables in covering.values():
            self._some(variables, when)

    def _run_length(self, rule: RunLength, when: Literals) -> None:
        holders = [self.variables.by_value([name], rule.key) for name in rule.choices]
        for first, name in enumerate(rule.choices):
            self._limit.check()
            options = self.variables.options(name)
            for at in self.variables.passing(name, None):
                row, begins = options.picks[at], (*when, options.first + at)
                key, end = row[rule.key], first + row[rule.minimum]
                continues = holders[first - 1].get(key, []) if first else []
                if end > len(holders):
                    self.formula.require_any(begins, continues)
                    continue
                for later in range(first + 1, end):
                    self.formula.require_any(begins, continues + holders[later].get(key, []))

    def _define(self, derived: Derived) -> None:
        formula, variables, target = self.formula, self.variables, self.variables.integer(derived.name)
        if isinstance(derived, Distinct):
            used = self._in_use[derived.column, frozenset(derived.choices)] = {}
            for value, group in variables.by_value(derived.choices, derived.column).items():
                literal = used[value] = formula.variable()
                self._some(group, (literal,))
                formula.sums.append(Sum((~literal,), dict.fromkeys(group, 1), None, 0))
            formula.sums.append(Sum((), dict.fromkeys(used.values(), 1) | {target: -1}, 0, 0))
        elif isinstance(derived, Product):
            name, by_factor = derived.term.name, defaultdict(list)
            for at, pick in enumerate(variables.options(name).picks):
                by_factor[int(derived.term.value(pick))].append(at)
            for factor, offsets in by_factor.items():
                gap = combined((1, {target: 1}), (-factor, {variables.integer(derived.times): 1}))
                formula.sums.append(Sum(variables.when_taking(name, offsets), gap, 0, 0))
        else:
            sums = [(variables.weights(terms), offset) for terms, offset in derived.shifted]
            opposites = [(combined((-1, weights)), -offset) for weights, offset in sums]
            if isinstance(derived, Maximum | Minimum):
                formula.maxima.append(
                    Largest(target, *((1, sums) if isinstance(derived, Maximum) else (-1, opposites)))
                )
                return
            ends = [end + offset for weights, offset in sums for end in self._ends(weights)]
            most, least = (formula.variable(min(ends), max(ends)) for _ in range(2))
            formula.maxima += Largest(most, 1, sums), Largest(least, -1, opposites)
            formula.sums.append(Sum((), {most: 1, least: -1, target: -1}, 0, 0))
