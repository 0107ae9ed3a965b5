"""Ready-made properties for travel, which test your checker or planner against Planloom's."""

from collections.abc import Callable, Iterator
from typing import Any

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument, Unsatisfiable

from ..travel import Catalogue, Request
from .cases import Case
from .disagreement import Disagreement
from .searching import smallest
from .trips import Source, boundary_plans, infeasible_requests, kinds_of_mistake, requests, valid_plans

IsValid = Callable[[Case], bool]
Plans = Callable[[Request, Catalogue], list[dict[str, Any]] | None]


def _smallest(
    cases: st.SearchStrategy[Case], fails: IsValid, examples: int, shrink: bool, *, essential: bool
) -> Case | None:
    """A catalogue of the user's may offer no way to make some mistake, but must offer the `essential` cases."""
    try:
        return next(iter(smallest(cases, fails, examples, shrink=shrink)), None)
    except Unsatisfiable:
        if essential:
            raise InvalidArgument("No trip could be drawn from this catalogue, so nothing was tested.") from None
        return None


def disagreements(
    is_valid: IsValid, catalogue: Source = None, *, max_examples: int = 200, messy: bool = False, shrink: bool = True
) -> Iterator[Case]:
    """For each kind of plan, valid or broken in one way, an example that `is_valid` judges wrongly, if it finds one.

    `max_examples` is shared among the kinds. The search is seeded, so it finds the same cases every time.
    """
    kinds = [(cases, 1) for _, cases in kinds_of_mistake(catalogue, messy)]
    kinds = [
        (valid_plans(catalogue, messy=messy), 3),
        (boundary_plans(catalogue), 3),
        (boundary_plans(catalogue, over=True), 3),
        *kinds,
    ]
    each = max(max_examples // sum(weight for _, weight in kinds), 1)

    def is_misjudged(case: Case) -> bool:
        return bool(is_valid(case)) != (case.broken is None)

    for position, (cases, weight) in enumerate(kinds):
        if case := _smallest(cases, is_misjudged, each * weight, shrink, essential=not position):
            yield case


def assert_checker_agrees(
    is_valid: IsValid, catalogue: Source = None, *, max_examples: int = 200, messy: bool = False, shrink: bool = True
) -> None:
    """Your checker accepts valid plans, and rejects those that break any one rule."""
    for case in disagreements(is_valid, catalogue, max_examples=max_examples, messy=messy, shrink=shrink):
        raise Disagreement(
            f"The checker {f'accepts a plan that breaks {case.broken}' if case.broken else 'rejects a valid plan'}.",
            case,
        )


def assert_planner_is_sound(
    plan: Plans, catalogue: Source = None, *, max_examples: int = 50, complete: bool = True, shrink: bool = True
) -> None:
    """Every plan that your planner returns is valid; if `complete`, it also returns one whenever one exists."""

    def answered(case: Case) -> Case:
        return Case(case.catalogue, case.request, plan(case.request, case.catalogue), case.broken)

    def fails(case: Case) -> bool:
        return not case.report().valid if case.plan else complete and case.broken is None

    for cases, essential in (requests(catalogue), True), (infeasible_requests(catalogue), False):
        if case := _smallest(cases.map(answered), fails, max(max_examples // 2, 1), shrink, essential=essential):
            raise Disagreement(
                "The planner's plan is invalid." if case.plan else "The planner gives no plan, though one exists.", case
            )
