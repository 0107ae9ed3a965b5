"""Plan and revise trips: read the request, solve it, and say what came of it."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import fields, replace
from pathlib import Path
from threading import Event, Lock
from time import perf_counter
from typing import Any

from .. import llm
from ..constraints import Rule
from ..encoders import Limit, OutOfTime, Status, load_solver
from ..engine import ModelProposer, PlannerName, Proposer, run_planner
from .catalogues import Catalogue, load_catalogue
from .errors import InputError
from .language import Reading, read, read_revision
from .language.query_reading import read_query
from .language.wishes import likeliest_cities, likings
from .language.wording import TravelWording
from .options import Options
from .phrases import joined, major
from .problem.choices import Choices, choices_for
from .problem.offer import Offer
from .request.queries import Query
from .request.request import Request
from .request.resolve import resolved
from .request.typed_fields import in_currency
from .search.alternatives import is_different, other_aims
from .search.answers import explained, with_broken_plan, with_plan
from .search.revising import changes_between, least_change
from .search.space import Goal, Space
from .tables import currencies
from .trip.trip import Trip

OwnRule = Rule | Callable[[Choices], Rule]


class Planner:
    """Holds a catalogue and a model, each loaded once and only when needed. Threads may share one.

    Takes the fields of `Options` by name. `data` may also be a `Catalogue`, and `model` a loaded model. A `proposer`
    takes the model's place in DPPM and HiMAP, and `tune` may alter the engine's settings.
    """

    def __init__(
        self,
        data: str | Path | Catalogue | None = None,
        *,
        model: str | Path | llm.LanguageModel | None = None,
        proposer: Proposer | None = None,
        tune: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self._catalogue = data if isinstance(data, Catalogue) else None
        self._model = None if model is None or isinstance(model, str | Path) else model
        self.options = Options(
            None if isinstance(data, Catalogue) else data,
            model=model if isinstance(model, str | Path) else None,
            **options,
        )
        self._proposer, self._tune, self._lock = proposer, tune or {}, Lock()
        self._loading = 0.0

    @property
    def catalogue(self) -> Catalogue:
        with self._lock:
            self._catalogue = self._catalogue or load_catalogue(self.options.data)
            return self._catalogue

    @property
    def model(self) -> llm.LanguageModel | None:
        name = self.options.model or (llm.DEFAULT_MODEL if llm.runtime_installed() else "none")
        with self._lock:
            if self._model is None and str(name).lower() != "none":
                began = perf_counter()
                self._model = llm.load(name, self.options.threads, self.options.gpu_layers)
                self._loading += perf_counter() - began
            return self._model

    def plan(
        self,
        request: str | Request | Query,
        *,
        rules: Iterable[OwnRule] = (),
        catalogue: Catalogue | None = None,
        today: dt.date | None = None,
        cancel: Event | None = None,
        **given: Any,
    ) -> Trip:
        """Plan a trip, or explain why there is none.

        Parameters
        ----------
        rules
            Rules of your own, or functions that make one from the trip's `Choices`.
        catalogue
            For this request only, in place of the planner's.
        cancel
            Set it from another thread to stop the search.
        given
            Fields of the request by their plain names, such as `budget=2000`. They override the text.
        """
        catalogue, began = catalogue or self.catalogue, self._start_clock()
        given = in_currency(given, catalogue.currency)
        if isinstance(request, str):
            reading = read(request, catalogue, given, today, lambda: self.model)
        elif isinstance(request, Query):
            reading = read_query(request, catalogue, lambda: self.model)
        else:
            reading = Reading(resolved(request.changed(**given) if given else request, catalogue))
        if own := tuple(rule if isinstance(rule, Rule) else rule(choices_for(reading.request.days)) for rule in rules):
            reading = replace(reading, request=reading.request.changed(rules=reading.request.requirements.rules + own))
        trip = self._answer(reading, catalogue, self.options.objective or "best", cancel)
        return trip.but(query=request if isinstance(request, str) else "", seconds=round(self._clock() - began, 4))

    def alternatives(self, request: str | Request, count: int, **arguments: Any) -> list[Trip]:
        """The trip that `plan` gives and up to `count - 1` really different ones, which the solver picks."""
        trips = [self.plan(request, **arguments)]
        if count == 1 or not trips[0].valid or trips[0].request is None:
            return trips
        limit = Limit.within(self.options.time_limit, arguments.get("cancel"))
        offer, _ = self._offer(trips[0].request, arguments.get("catalogue") or self.catalogue, limit)
        trips[0] = trips[0].but(label=trips[0].objective.capitalize())
        for label, space in other_aims(offer, trips):
            result = run_planner(space.skeletons(), "exact", self.options.settings(space.goal, arguments.get("cancel")))
            if result.picks is not None:
                status = result.status.value if space.goal == "cheapest" else "feasible"
                plain = {
                    "planner": "exact",
                    "proposer": "",
                    "objective": space.goal,
                    "bound": None,
                    "stopped": result.stopped,
                }
                trip = with_plan(trips[0].but(label=label, status=status, **plain), space, result, {})
                trips += [trip] if is_different(trip, trips) else []
            if len(trips) == count:
                break
        return trips

    def revise(
        self,
        earlier: Trip,
        text: str = "",
        *,
        catalogue: Catalogue | None = None,
        today: dt.date | None = None,
        cancel: Event | None = None,
        **given: Any,
    ) -> Trip:
        """The valid plan that meets a new sentence, and all that was asked before, with the fewest changes."""
        catalogue, began = catalogue or self.catalogue, self._start_clock()
        given = in_currency(given, catalogue.currency)
        if earlier.request is None:
            raise InputError(f"That plan has no request to revise: {earlier.message}")
        if earlier.catalogue != catalogue.name and not (
            catalogue.matched_loosely and earlier.catalogue.startswith("TravelPlanner")
        ):
            raise InputError(f"That plan was made on another catalogue ({earlier.catalogue}); give it with --data.")
        if not currencies.agree(earlier.currency, catalogue.currency):
            raise InputError(f"That plan is in {earlier.currency}, but this catalogue is in {catalogue.currency}.")
        reading = read_revision(text, earlier, catalogue, given, today, lambda: self.model)
        trip = self._answer(
            reading,
            catalogue,
            self.options.objective or earlier.objective,
            cancel,
            earlier if earlier.itinerary else None,
        )
        if trip.cost is not None and earlier.cost is not None:
            trip = trip.but(
                changes=changes_between(earlier, trip), cost_difference=major(round(100 * (trip.cost - earlier.cost)))
            )
        return trip.but(
            idx=earlier.idx,
            revises=earlier.lineage,
            query=f"{earlier.query}\n{text}".strip(),
            seconds=round(self._clock() - began, 4),
        )

    def _clock(self) -> float:
        """Seconds, less those spent on loading."""
        return perf_counter() - self._loading

    def _start_clock(self) -> float:
        load_solver(self.options.solver)  # First, so that its import is not timed.
        return self._clock()

    def _answer(
        self, reading: Reading, catalogue: Catalogue, goal: Goal, cancel: Event | None, earlier: Trip | None = None
    ) -> Trip:
        request, options = reading.request, self.options
        planner = self._planner_for(request)
        model = self.model if planner != "exact" and not self._proposer and not earlier else None
        if request.requirements.wishes or request.requirements.dislikes:
            self.model  # noqa: B018 (loading it is no part of the time limit)
        settings = replace(options.settings(goal, cancel), **self._tune)
        offer, unmet = self._offer(request, catalogue, settings.limit)
        not_enforced = tuple(dict.fromkeys((*reading.not_enforced, *unmet)))
        if options.strict and not_enforced:
            raise InputError(f"Cannot enforce: {'; '.join(not_enforced)}.")
        space = Space(offer, goal, pruned=settings.method.pruning or planner == "exact" or earlier is not None)
        proposer = ModelProposer(model, TravelWording(request, catalogue.currency)) if model else self._proposer
        result = least_change(space, earlier, settings) if earlier else None
        revised = result is not None and result.status != Status.NOT_FOUND
        if result is None or not revised:
            result = run_planner(space.skeletons(), planner, settings, proposer)
        trip = Trip(
            request=request,
            status=result.status.value,
            understood=reading.understood,
            assumptions=(*reading.assumptions, *_columns_left_aside(catalogue)),
            not_enforced=not_enforced,
            currency=catalogue.currency,
            stopped=result.stopped,
            planner="revise" if revised else planner,
            proposer=earlier.proposer if earlier and revised else self._proposer_name(planner, model),
            objective=goal,
            catalogue=catalogue.name,
            notice=catalogue.notice,
            rules=tuple(rule.name for rule in space.rules),
            trace=result.trace,
        )
        if result.status == Status.INFEASIBLE:
            return explained(trip, space, settings, best_effort=options.best_effort)
        credit = {name: "model" if stands and model else "solver" for name, stands in result.credit.items()}
        if result.attempt:
            trip = trip.but(message="The agents' best effort breaks a rule, and repair is off. A valid plan may exist.")
            return with_broken_plan(trip, space, replace(result, picks=result.attempt), credit)
        if result.picks is None:
            return trip.but(
                message=f"No plan was found before the search stopped ({result.stopped}). One may still exist."
            )
        if earlier and revised:
            credit = {
                one.choice: one.by if (result.picks.get(one.choice) or {}).get("id") == one.id else "solver"
                for one in earlier.items()
                if one.by
            }
            # What was proved is the number of changes, which says nothing about the objective.
            stopped = "no plan changes less" if result.status == Status.OPTIMAL else result.stopped
            return with_plan(trip, space, result, credit).but(status="feasible", stopped=stopped)
        bound = None if result.bound is None else major(result.bound) if goal == "cheapest" else -result.bound
        return with_plan(trip, space, result, credit).but(bound=bound)

    def _planner_for(self, request: Request) -> PlannerName:
        """Unless one is named, agents run only where they know something that the score does not: a wish."""
        if self.options.planner or self._proposer or "method" in self._tune:
            return self.options.planner or "dppm"
        wishes = request.requirements.wishes
        # A model that was named is loaded even where it is not needed, so that a wrong name is never passed over.
        model = self.model if wishes or self.options.model else None
        return "dppm" if wishes and model else "exact"

    def _proposer_name(self, planner: PlannerName, model: llm.LanguageModel | None) -> str:
        if model or planner == "exact":
            return model.name if model else ""
        if self._proposer:
            return type(self._proposer).__name__
        return "a heuristic (no model)" if self.options.model else "a heuristic (the llm extra is not installed)"

    def _offer(self, request: Request, catalogue: Catalogue, limit: Limit) -> tuple[Offer, list[str]]:
        """With what cannot be said to be done about the wishes. The model may take half of the time."""
        offer, wants = Offer(catalogue, request, similarity=self.options.similarity), request.requirements
        if not wants.wishes and not wants.dislikes:
            return offer, []
        model, notes = self.model, []
        try:
            with model.session() if model else nullcontext(), llm.stopped_by(limit.part(0.5).watch):
                liked, unmet = likings(
                    request, catalogue, offer.cities, likeliest_cities(offer) if model else (), model
                )
        except OutOfTime:
            liked, unmet = likings(request, catalogue, offer.cities, (), None)
            notes = ["The model's reading of the wishes (time ran out, so they are matched by their words alone)"]
        notes += (f"{wish} (a wish that no place was found for)" for wish in unmet)
        return Offer(catalogue, request, liked, self.options.similarity), notes


def _columns_left_aside(catalogue: Catalogue) -> list[str]:
    columns = joined(catalogue.further_columns)
    return [f"These columns count only in rules of your own: {columns}."] if columns else []


def _split(arguments: Mapping[str, Any]) -> tuple[Planner, dict[str, Any]]:
    names = {field.name for field in fields(Options)} | {"proposer", "tune"}
    planner = Planner(**{name: value for name, value in arguments.items() if name in names})
    return planner, {name: value for name, value in arguments.items() if name not in names}


def plan(request: str | Request, **arguments: Any) -> Trip:
    """Plan one trip. Takes the arguments of `Planner` and of `Planner.plan`; keep a `Planner` to plan several."""
    planner, rest = _split(arguments)
    return planner.plan(request, **rest)


def revise(earlier: Trip | str | Path, text: str = "", **arguments: Any) -> Trip:
    """Revise a trip, or the one saved at a path. Takes the arguments of `Planner` and of `Planner.revise`."""
    planner, rest = _split(arguments)
    return planner.revise(earlier if isinstance(earlier, Trip) else Trip.load(earlier), text, **rest)
