"""Lower a problem to a formula. Each primitive is encoded once, here, for both solvers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from ..constraints import (
    AllDifferent,
    Assignment,
    Constraint,
    Cover,
    Domains,
    Filled,
    Filter,
    Guard,
    Linear,
    Problem,
    Relation,
    Row,
    RunLength,
    Term,
)
from .checker import breaches
from .formula import Formula, Literals, Sum


class Lowering:
    """One Boolean for each pick that a choice may take, and one integer for each integer variable.

    The choices of each of `pools` share one Boolean a row, which stands under the first one's name.
    """

    def __init__(
        self, problem: Problem, domains: Domains, hint: Assignment | None = None, pools: Iterable[Sequence[str]] = ()
    ) -> None:
        self.formula = Formula()
        self._options: dict[str, list[tuple[int, Any]]] = {}
        self._rows: dict[str, list[tuple[int, Row]]] = {}
        self._integers: dict[str, int] = {}
        self._pools: dict[str, Sequence[str]] = {}
        for names in pools:
            if len({frozenset(map(id, domains[name])) for name in names}) == 1:
                self._declare_pool(names, domains[names[0]])
        for choice in problem.choices:
            if choice.name not in self._pools:
                self._declare_choice(choice.name, domains[choice.name])
        for integer in problem.integers:
            self._declare_integer(integer.name, domains[integer.name])
        for rule in problem.rules:
            for constraint in rule.constraints:
                self._require(constraint, ())
        self.formula.objective = self._weights(problem.objective.terms)
        for preference in problem.objective.preferences:
            broken = self.formula.variable()
            self.formula.objective[broken] = preference.penalty
            self._require(preference.constraint, (~broken,))
            if hint and (found := breaches(preference.constraint, hint)) is not None:
                self.formula.hints[broken] = int(bool(found))
        if hint:
            self._suggest(hint)

    def decode(self, values: Sequence[int]) -> dict[str, Any]:
        picks = {
            name: pick for name, options in self._options.items() for variable, pick in options if values[variable]
        }
        for name, pool in self._pools.items():
            if name == pool[0]:
                picks |= zip_longest(pool, (row for variable, row in self._rows[name] if values[variable]))
        return picks | {name: values[variable] for name, variable in self._integers.items()}

    def variables_for(self, picks: Assignment) -> list[int]:
        """The Booleans that are true where a choice takes its pick in `picks`."""
        return [one for name, pick in picks.items() for one, option in self._options.get(name, ()) if option == pick]

    def _declare_choice(self, name: str, domain: Sequence[Any]) -> None:
        self._options[name] = [(self.formula.variable(), pick) for pick in domain]
        self._rows[name] = [option for option in self._options[name] if option[1] is not None]
        self.formula.exactly_ones.append(tuple(variable for variable, _ in self._options[name]))

    def _declare_pool(self, names: Sequence[str], domain: Sequence[Any]) -> None:
        for name in names:
            self._pools[name], self._options[name], self._rows[name] = names, [], []
        self._rows[names[0]] = [(self.formula.variable(), row) for row in domain if row is not None]
        self._count(self._rows[names[0]], (), 0 if None in domain else len(names), len(names))

    def _count(self, rows: Iterable[tuple[int, Row]], when: Literals, least: int, most: int) -> None:
        self.formula.sums.append(Sum(when, {variable: 1 for variable, _ in rows}, least, most))

    def _declare_integer(self, name: str, domain: Sequence[int]) -> None:
        if isinstance(domain, range) and domain.step == 1 and domain:
            self._integers[name] = self.formula.variable(domain[0], domain[-1])
            return
        variable = self._integers[name] = self.formula.variable(min(domain, default=0), max(domain, default=0))
        takes = {self.formula.variable(): value for value in domain}
        self.formula.exactly_ones.append(tuple(takes))
        self.formula.sums.append(Sum((), takes | {variable: -1}, 0, 0))

    def _suggest(self, hint: Assignment) -> None:
        for name, pick in hint.items():
            if name in self._integers:
                self.formula.hints[self._integers[name]] = pick
            elif name in self._pools:
                hinted = [hint.get(one) for one in self._pools[name]]
                self.formula.hints |= {variable: int(row in hinted) for variable, row in self._rows[name]}
            else:
                self.formula.hints |= {variable: int(option == pick) for variable, option in self._options[name]}

    def _weights(self, terms: Iterable[Term]) -> dict[int, int]:
        weights: dict[int, int] = defaultdict(int)
        for term in terms:
            if term.name in self._integers:
                weights[self._integers[term.name]] += term.weight
            for variable, row in self._rows.get(term.name, ()):
                weights[variable] += term.value(row)
        return {variable: weight for variable, weight in weights.items() if weight}

    def _by_value(self, names: Iterable[str], column: str) -> dict[Any, list[int]]:
        groups: dict[Any, list[int]] = defaultdict(list)
        for name in names:
            for variable, row in self._rows[name]:
                groups[row[column]].append(variable)
        return groups

    def _require(self, rule: Constraint, when: Literals) -> None:
        formula = self.formula
        match rule:
            case Relation():
                self._relation(rule, when)
            case Filled():
                for name in rule.choices:
                    if name not in self._pools:
                        formula.require_any(when, [variable for variable, _ in self._rows[name]])
                    elif name == (pool := self._pools[name])[0]:
                        self._count(self._rows[name], when, len(pool), len(pool))
            case Filter():
                for name in rule.choices:
                    failing = [(variable, row) for variable, row in self._rows[name] if not rule.test.passes(row)]
                    if name in self._pools:
                        self._count(failing, when, 0, 0)
                    else:
                        self._forbid(when, name, [variable for variable, _ in failing])
            case Linear():
                formula.sums.append(Sum(when, self._weights(rule.terms), rule.at_least, rule.at_most))
            case AllDifferent():
                for group in self._by_value(rule.choices, rule.column).values():
                    if len(group) > 1 and when:
                        formula.sums.append(Sum(when, dict.fromkeys(group, 1), None, 1))
                    elif len(group) > 1:
                        formula.at_most_ones.append(tuple(group))
            case Cover():
                covers = [
                    (variable, rule.covered_by(row)) for name in rule.choices for variable, row in self._rows[name]
                ]
                for value in rule.values:
                    formula.require_any(when, [variable for variable, covered in covers if value in covered])
            case RunLength():
                self._run_length(rule, when)
            case Guard():
                self._guard(rule, when)

    def _forbid(self, when: Literals, name: str, banned: list[int], unless: Sequence[int] = ()) -> None:
        """Stated as the picks that remain, which is one clause and gives a tight linear relaxation."""
        if banned:
            out = set(banned)
            self.formula.require_any(when, [*(one for one, _ in self._options[name] if one not in out), *unless])

    def _relation(self, rule: Relation, when: Literals) -> None:
        rights = self._by_value([rule.right], rule.right_column)
        for value, lefts in self._by_value([rule.left], rule.left_column).items():
            clashing = {one for other, group in rights.items() if not rule.relates(value, other) for one in group}
            if clashing:
                fitting = [variable for variable, _ in self._options[rule.right] if variable not in clashing]
                self._forbid(when, rule.left, lefts, unless=fitting)

    def _run_length(self, rule: RunLength, when: Literals) -> None:
        holders = [self._by_value([name], rule.key) for name in rule.choices]
        for first, name in enumerate(rule.choices):
            for variable, row in self._rows[name]:
                key, end = row[rule.key], first + row[rule.minimum]
                continues = holders[first - 1].get(key, []) if first else []
                if end > len(holders):
                    self.formula.require_any((*when, variable), continues)
                    continue
                for later in range(first + 1, end):
                    self.formula.require_any((*when, variable), continues + holders[later].get(key, []))

    def _guard(self, rule: Guard, when: Literals) -> None:
        triggers = [variable for variable, row in self._rows[rule.choice] if rule.triggered_by(row)]
        if not triggers:
            return
        if len(triggers) < len(self._options[rule.choice]):
            active = self.formula.variable()
            self.formula.sums.append(Sum((), dict.fromkeys(triggers, 1) | {active: -1}, 0, 0))
            when = (*when, active)
        for part in rule.then:
            self._require(part, when)
