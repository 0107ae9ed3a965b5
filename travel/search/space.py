"""A request as the engine sees it: the rules, an objective, and a skeleton for each route."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from math import inf
from typing import Literal

import numpy as np

from ...constraints import Choice, Linear, Objective, Problem, ProblemError, Rule, Table, Term
from ...engine import Skeleton
from ..errors import InputError
from ..problem import score
from ..problem.choices import ASPECTS, MEALS, choice_name, choices_for, kind_of
from ..problem.offer import Offer
from ..problem.rows import Row
from ..problem.rules import trip_rules
from .bounds import Bounds, Measure
from .network import Network, suits
from .routes import Route, routes

Goal = Literal["best", "cheapest"]

ROUTE_RULES = ("route", "in_catalogue", "complete", "cities", "cities_in_order", "nights")


class Space:
    """All plans for an offer's request, without the rules named in `dropped`. `leaning` adds to the loss of `best`.

    Unless `pruned`, no rule but the route's own narrows the routes or the tables.
    """

    def __init__(
        self,
        offer: Offer,
        goal: Goal = "best",
        dropped: Collection[str] = (),
        *,
        added: tuple[Rule, ...] = (),
        leaning: tuple[Term, ...] = (),
        pruned: bool = True,
    ) -> None:
        self._leaning = leaning
        self.offer, self.request = offer, offer.request
        self.goal: Goal = goal
        self.choices = choices_for(self.request.days)
        rules = trip_rules(self.request, offer.catalogue, offer.cities, self.choices)
        self.rules = tuple(rule for rule in rules if rule.name not in dropped) + added
        self.bounds = Bounds(offer, [rule for rule in self.rules if pruned or rule.name in ROUTE_RULES], self.choices)
        if self.request.requirements.rules:  # Bounds read the rules too, so a faulty one must be refused first.
            self._problem([[]] * self.request.days, [offer.cities] * self.request.days, {})

    def best(self, cities: Iterable[str] = ()) -> Objective:
        cities = list(cities)
        groups = [
            (kind, ids)
            for city in cities
            for kind in ("restaurant", "sight")
            for ids in self.offer.near_duplicates(kind, city)
        ]
        repeats = self.request.requirements.allow_repeats
        served = dict.fromkeys(wish for liking in self.offer.likings.values() for wish in liking.serves)
        wished_for = (row for row, one in self.offer.likings.items() if one.serves and row.endswith(tuple(cities)))
        stops = self.request.visiting_city_number
        return score.best(self.choices, stops, () if repeats else groups, served, repeats, wished_for)

    def objective(self, cities: Iterable[str] = ()) -> Objective:
        best = self.best(cities)
        best = replace(best, terms=best.terms + self._leaning) if self._leaning else best
        return best if self.goal == "best" else Objective(score.cost_terms(self.choices), tie_break=best)

    def network(self, objective: Objective | None = None) -> Network:
        sums = (one for rule in self.bounds.rules for one in rule.constraints if isinstance(one, Linear))
        limits = [
            Measure(one.terms, self.choices, one.at_most)
            for one in sums
            if one.at_most is not None and one.at_least is None
        ]
        network = Network(
            self.bounds, [Measure((objective or self.objective()).terms, self.choices), *limits], self.choices
        )
        if self.goal == "best" and objective is None and (stops := self.request.visiting_city_number) > 1:
            network.stop[0] += score.SHORT_STOP * (
                np.arange(self.request.days) < score.even_share(self.request.days, stops)
            )
        return network

    def skeletons(
        self, network: Network | None = None, in_loss: Callable[[float], float] = float
    ) -> Iterator[Skeleton]:
        """`in_loss` turns the bounds of another `network` into the units that its planner counts in."""
        if self.request.days == 1:
            day_trips = (
                Route(((city, 0),), None) for city in self.offer.cities if self.request.visiting_city_number == 1
            )
            yield from (Skeleton(route.stops[0][0], partial(self.problem, route)) for route in day_trips)
            return
        for bound, floor, route in routes(network or self.network(), self.bounds):
            yield Skeleton(str(route), partial(self.problem, route), in_loss(bound), in_loss(floor))

    def problem(self, route: Route) -> Problem:
        """The problem with its tables restricted to one route."""
        request, (first, _), (last, _) = self.request, route.stops[0], route.stops[-1]
        asleep = [city for city, nights in route.stops for _ in range(nights)]
        starts = [request.home if request.travels_out else first, *asleep]
        ends = [*asleep, request.home if request.travels_back and asleep else last]
        days = list(enumerate(zip(starts, ends, strict=True), 1))
        legs = [[leg for leg in self.offer.legs(day, *pair) if suits(leg, route.by_car)] for day, pair in days]
        nights = dict(route.stops)
        return self._problem(
            legs, [tuple(city for city in dict.fromkeys(pair) if city in nights) for _, pair in days], nights
        )

    def whole_problem(self) -> Problem:
        """One problem over all routes. It is slow to solve, and is what the skeletons are tested against."""
        ends = tuple(dict.fromkeys((self.request.home, *self.offer.cities)))
        legs = [
            [leg for start in ends for end in ends for leg in self.offer.legs(day, start, end)]
            for day in range(1, self.request.days + 1)
        ]
        return self._problem(legs, [self.offer.cities] * self.request.days, {})

    def _problem(self, legs: list[list[Row]], cities: list[tuple[str, ...]], nights: Mapping[str, int]) -> Problem:
        """The order of the choices is the order of drafting: what must be filled comes before what may be."""
        tables: dict[object, Table] = {}

        def choice(day: int, slot: str) -> Choice:
            name = choice_name(day, slot)
            kind, among = kind_of(name), cities[day - 1][-1:] if slot == "bed" and nights else cities[day - 1]
            if kind == "leg":
                return Choice(name, Table(f"legs of day {day}", tuple(legs[day - 1])), False, ASPECTS[kind], day)
            if (kind, among) not in tables:
                longest = (
                    nights.get(among[0], inf)
                    if among and kind == "stay" and "minimum_nights" in self.bounds.active
                    else inf
                )
                tables[kind, among] = self._table(kind, among, longest)
            return Choice(name, tables[kind, among], kind != "stay", ASPECTS[kind], day)

        days = range(1, self.request.days + 1)
        full_first = sorted(days, key=lambda day: any(leg["moves"] for leg in legs[day - 1]))
        slots = [(day, "transport") for day in days] + [(day, "bed") for day in days[:-1]]
        slots += [(day, slot) for day in full_first for slot in MEALS]
        slots += [(day, "sight1") for day in full_first if not any(leg["moves"] for leg in legs[day - 1])]
        slots += [(day, slot) for day in full_first for slot in self.choices.sight_slots]
        try:
            objective = self.objective(dict.fromkeys(city for among in cities for city in among))
            return Problem(tuple(choice(*slot) for slot in dict.fromkeys(slots)), self.rules, objective)
        except ProblemError as error:
            raise InputError(str(error)) from None

    def _table(self, kind: str, cities: tuple[str, ...], longest_stay: float) -> Table:
        if len(cities) == 1 and longest_stay == inf:
            return self.offer.table(kind, cities[0])
        rows = (row for city in cities for row in self.offer.table(kind, city).rows)
        return Table(
            f"{kind}s in {' and '.join(cities)}",
            tuple(row for row in rows if row.get("minimum_nights", 0) <= longest_stay),
        )
