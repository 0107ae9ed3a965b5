import pytest
from worlds import DAY, tiny, to_port

from planloom.travel import Checker, Planner, Request


def explained(request, catalogue=None, **options):
    """Every fix offered must give a plan that the checker accepts."""
    planner = Planner(catalogue or tiny(), model="none", **options)
    trip = planner.plan(request)
    assert trip.status == "infeasible"
    for fix in trip.fixes:
        fixed = planner.plan(Request.of(request.fields() | fix.change))
        assert Checker(planner.catalogue).check(fixed.request, fixed.plan).valid
    return trip


def test_a_short_budget_gets_the_exact_amount(planner, solver):
    trip = explained(to_port(budget=172, house_rule="visitors"), planner=planner, solver=solver)
    assert (trip.conflict, trip.plan, trip.fixes[0].change) == (("budget",), None, {"budget": 173})


def test_the_conflict_leaves_out_what_is_not_to_blame():
    trip = explained(to_port(room_type="shared room", house_rule="pets", cuisine=["French"], budget=5000))
    assert set(trip.conflict) == {"room_type", "house_rule"}
    assert trip.message == "No listing in Port is both a shared room and open to pets."
    assert {fix.text for fix in trip.fixes} == {
        "Drop this requirement: a shared room.",
        "Drop this requirement: open to pets.",
    }


def test_only_the_missing_cuisine_is_dropped():
    trip = explained(to_port(cuisine=["French", "Thai"]))
    assert trip.message == "No restaurant in Port serves Thai food."
    assert trip.fixes[0].change["local_constraint"]["cuisine"] == ["French"]


def test_where_the_catalogue_has_no_way_there_another_date_is_offered():
    trip = explained(to_port(date=DAY.replace(day=5)), tiny(roads=[]))
    assert trip.conflict == ("route",) and "no way from Home to Port" in trip.message
    assert trip.fixes[0].change["date"][0] == DAY.isoformat()


def test_too_many_cities_gets_fewer():
    request = Request.of({"org": "Denver", "dest": "Texas", "visiting_city_number": 5, "date": "2027-03-12", "days": 7})
    assert {"visiting_city_number": 4} in [fix.change for fix in explained(request, Planner().catalogue).fixes]


def test_a_stay_that_runs_out_of_places_is_offered_repeats(planner):
    trip = explained(to_port(days=9), planner=planner)
    assert trip.conflict[0].startswith("varied_") and trip.fixes[0].change == {"requirements": {"allow_repeats": True}}


@pytest.mark.parametrize(("changes", "rule"), [({"budget": 100}, "budget"), ({"cuisine": ["Thai"]}, "cuisine")])
def test_best_effort_gives_the_closest_plan_marked_with_what_it_breaks(changes, rule):
    trip = explained(to_port(**changes), best_effort=True)
    assert (
        not trip.valid
        and "NOT A VALID PLAN" in str(trip)
        and [line.partition(":")[0] for line in trip.breaks] == [rule]
    )
    assert {one.rule for one in Checker(tiny()).check(trip.request, trip.plan).violations} == {rule}


@pytest.mark.parametrize(
    ("field", "value", "tighter"),
    [
        ("longest_drive", 1, -1 / 60),
        ("night_cap", 5, -1),
        ("food_cap", 5, -1),
        ("restaurant_rating", 5, 0.1),
        ("latest_arrival", "05:00", None),
    ],
)
def test_a_limit_gets_the_nearest_value_that_would_do(field, value, tighter):
    planner, text = Planner(model="none"), "Two of us from Dallas to Austin, March 12-14 2027, no flights"
    [fix] = (one for one in planner.plan(text, **{field: value}).fixes if one.text.startswith("Loosen"))
    allowed = fix.change["requirements"][field]
    assert planner.plan(text, **{field: allowed}).valid
    assert tighter is None or planner.plan(text, **{field: allowed + tighter}).status == "infeasible"
