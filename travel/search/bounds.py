"""Lower bounds on what each leg and each stop adds to a sum, read from the rules and the objective.

They may ignore a rule, which only loosens them. Whether a route really has a plan is the solver's to say.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from math import inf

import numpy as np

from ...constraints import Cover, Filter, Rule, Term, Test
from ..problem.choices import MEALS, Choices, kind_of
from ..problem.hours import SENSIBLE
from ..problem.offer import Offer
from ..problem.rows import Row

MOST_CUISINES = 4  # The bound on covering cuisines tries all subsets, so it looks at no more than these.


class Measure:
    """A sum over the trip's choices, seen as the least that a row can add in any choice of its kind."""

    def __init__(self, terms: Iterable[Term], choices: Choices, limit: float = inf) -> None:
        self.limit = limit
        by_name: dict[str, list[Term]] = defaultdict(list)
        for term in terms:
            by_name[term.name].append(Term("", term.column, term.weight, term.where))
        self._variants = {
            kind: {tuple(by_name[name]) for name in choices.of_kind(kind)}
            for kind in ("leg", "stay", "restaurant", "sight")
        }

    def values(self, kind: str, rows: Sequence[Row]) -> Sequence[float]:
        each = [
            [sum(parts) for parts in zip(*(self._column(term, rows) for term in terms), strict=True)] or [0] * len(rows)
            for terms in self._variants[kind]
        ]
        return each[0] if len(each) == 1 else [min(values) for values in zip(*each, strict=True)] or [0] * len(rows)

    @staticmethod
    def _column(term: Term, rows: Sequence[Row]) -> list[int]:
        if term.column and not term.where:
            return [term.weight * row[term.column] for row in rows]
        return [term.value(row) for row in rows]


class Bounds:
    def __init__(self, offer: Offer, rules: Sequence[Rule], choices: Choices) -> None:
        self.offer, self.rules, self._choices = offer, rules, choices
        self.active = {rule.name for rule in rules}
        constraints = [constraint for rule in rules for constraint in rule.constraints]
        self._filters = [(set(one.choices), one.test) for one in constraints if isinstance(one, Filter)]
        self.covers = [one for one in constraints if isinstance(one, Cover) and "leg" not in map(kind_of, one.choices)]
        self.rows = cache(self._rows)
        self.tests = cache(self._tests)
        self._night_tests = [tuple(set(self.tests((bed,))) - set(self.tests(choices.beds))) for bed in choices.beds]
        self._beds = cache(self._least_bed)
        self.covered = cache(self._covered)
        self._best_visit = cache(self._least_visit)
        self._meal_costs = cache(self._costs_of_covering)

    def _tests(self, names: tuple[str, ...]) -> list[Test]:
        """The filters that apply to all of these choices."""
        return [test for filtered, test in self._filters if names and filtered.issuperset(names)]

    def passing(self, names: tuple[str, ...], rows: Iterable[Row]) -> list[Row]:
        rows = list(rows)
        for test in self.tests(names):
            rows = list(filter(test.passes, rows))
        return rows

    def _rows(self, kind: str, city: str) -> list[Row]:
        return self.passing(self._choices.of_kind(kind), self.offer.table(kind, city).rows)

    def _covered(self, cover: int, city: str) -> frozenset[object]:
        """The values of a cover that the city can supply."""
        one = self.covers[cover]
        rows = (row for kind in set(map(kind_of, one.choices)) for row in self.rows(kind, city))
        return frozenset(value for row in rows for value in one.covered_by(row))

    def beds(self, measure: Measure, city: str) -> list[list[float]]:
        """One night's bed, by night and by the length of the stop."""
        return [self._beds(measure, city, tests) for tests in self._night_tests]

    def _least_bed(self, measure: Measure, city: str, tests: tuple[Test, ...]) -> list[float]:
        rows = [row for row in self.rows("stay", city) if all(test.passes(row) for test in tests)]
        least = [inf] * self._choices.days
        for row, value in zip(rows, measure.values("stay", rows), strict=True):
            if (shortest := row["minimum_nights"] if "minimum_nights" in self.active else 1) < len(least):
                least[shortest] = min(least[shortest], value)
        return list(accumulate(least, min))

    def full_days(self, measure: Measure, city: str) -> list[float]:
        """Meals and sights, by number of days without a move."""
        wants, days = self.offer.request.requirements, self._choices.days
        fewest = (wants.fewest_sights if "fewest_sights" in self.active else None) or 1
        most = min((wants.most_sights if "most_sights" in self.active else None) or inf, self._choices.sights_a_day)
        meals = self._sums(measure, "restaurant", city, "varied_restaurants")
        sights = self._sums(measure, "sight", city, "varied_attractions")
        return [
            meals[3 * count] + min(sights[fewest * count : int(most) * count + 1], default=inf)
            for count in range(days + 1)
        ]

    def _sums(self, measure: Measure, kind: str, city: str, variety: str) -> list[float]:
        """The least sum of any number of picks; infinite where the city runs out."""
        values, most = sorted(measure.values(kind, self.rows(kind, city))), 3 * self._choices.days
        values = values if variety in self.active else values[:1] * most
        return [0, *accumulate(values[:most])] + [inf] * (most - len(values))

    def legs(self, measure: Measure, rows: Sequence[Row]) -> np.ndarray:
        """Each leg with the meals and sights that it leaves time for, where those can lower the sum."""
        values = np.array(measure.values("leg", rows), float)
        cities = [city for city in self.offer.cities if any(self._best_visit(measure, city))]
        if cities:
            gains: dict[tuple[bool, tuple[str, ...]], float] = {}
            for slot in SENSIBLE.windows:
                is_meal = slot in MEALS
                for open_in in {row[slot] for row in rows}:
                    gains[is_meal, open_in] = min(
                        [
                            self._best_visit(measure, city)[is_meal]
                            for city in open_in
                            if city != self.offer.request.home
                        ],
                        default=0,
                    )
                values += [gains[is_meal, row[slot]] for row in rows]
        return values

    def _least_visit(self, measure: Measure, city: str) -> tuple[float, float]:
        """The most that an optional sight, and an optional meal, can take off the sum."""
        sight, meal = (min([0, *measure.values(kind, self.rows(kind, city))]) for kind in ("sight", "restaurant"))
        return sight, meal

    def cuisine_surcharge(self, measure: Measure, stops: Iterable[tuple[str, int]]) -> float:
        """What serving the wanted cuisines adds to the cheapest meals of these (city, full days)."""
        wanted = (self.offer.request.local_constraint.cuisine or ())[:MOST_CUISINES]
        if "cuisine" not in self.active or not wanted:
            return 0
        everything = 2 ** len(wanted) - 1
        least = {0: 0.0}
        for city, days in stops:
            merged: dict[int, float] = {}
            for covered, extra in self._meal_costs(measure, city, 3 * days, wanted).items():
                for so_far, before in least.items():
                    merged[covered | so_far] = min(merged.get(covered | so_far, inf), before + extra)
            least = merged
        return least.get(everything, inf)

    def _costs_of_covering(self, measure: Measure, city: str, meals: int, wanted: tuple[str, ...]) -> dict[int, float]:
        """For each set of cuisines, as bits, the least extra cost of serving it. Travel days may add meals."""
        rows = self.rows("restaurant", city)
        values = measure.values("restaurant", rows)

        def bits(row: Row) -> int:
            return sum(1 << bit for bit, one in enumerate(wanted) if one in (row["cuisines"] or ()))

        ranked = sorted(zip(values, map(bits, rows), strict=True))
        cheapest_with = {covered: place for place, (_, covered) in reversed(list(enumerate(ranked))) if covered}
        repeats = "varied_restaurants" not in self.active

        def cost(chosen: tuple[int, ...]) -> float:
            if ranked and ranked[0][0] < 0:  # Extra meals are a gain, and the legs' bounds have counted it.
                return 0
            rest = (
                [ranked[0][0]] * meals
                if repeats and ranked
                else [value for place, (value, _) in enumerate(ranked[: meals + 4]) if place not in chosen]
            )
            return sum(ranked[place][0] for place in chosen) + sum(rest[: max(meals - len(chosen), 0)])

        base, extras, sets = cost(()), {0: 0.0}, [(0, ())]
        for covered, place in cheapest_with.items():
            sets += [(so_far | covered, (*chosen, place)) for so_far, chosen in sets if covered & ~so_far]
        for covered, chosen in sets:
            extras[covered] = min(extras.get(covered, inf), cost(chosen) - base)
        return extras
