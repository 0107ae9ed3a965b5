import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from official_laxness import findings
from procurement import office
from sample_checker import BUGS, SampleChecker
from worlds import tiny, to_port

from planloom.constraints import Filter, Rule, Test
from planloom.engine import check
from planloom.testing import (
    RULES,
    Case,
    assert_checker_agrees,
    assert_planner_is_sound,
    assignments,
    boundary_plans,
    broken_plans,
    disagreements,
    problems,
    valid_plans,
)
from planloom.travel import Planner, load_catalogue


@pytest.fixture(scope="module")
def examples():
    """What the seeded property shows any checker that makes no mistake."""
    seen = []
    assert_checker_agrees(lambda case: seen.append(case) or SampleChecker()(case), max_examples=200)
    return seen


@pytest.mark.parametrize("bug", BUGS)
def test_two_hundred_examples_kill_each_seeded_bug(examples, bug):
    assert len(examples) <= 200
    assert any(SampleChecker(bug)(case) != (case.broken is None) for case in examples)


def test_a_failure_shrinks_to_something_readable_and_can_be_saved(tmp_path):
    with pytest.raises(AssertionError, match="rejects a valid plan") as raised:
        assert_checker_agrees(SampleChecker("strict_budget"))
    case = raised.value.case
    assert len(repr(case).splitlines()) <= 8 and case.request.people_number == 1
    case.save(tmp_path / "case.json")
    loaded = Case.load(tmp_path / "case.json")
    assert loaded.report() == case.report() and not SampleChecker("strict_budget")(loaded)


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=4)
@given(data=st.data())
def test_broken_plans_break_exactly_that_rule_on_a_catalogue_of_ones_own(rule, data):
    case = data.draw(broken_plans(rule, load_catalogue()))
    assert {one.rule for one in case.report().violations} == {rule}


@settings(max_examples=30)
@given(valid_plans(messy=True), boundary_plans(), boundary_plans(over=True))
def test_valid_and_boundary_plans(valid, exact, over):
    assert valid.report().valid and exact.report().valid and exact.report().cost == exact.request.budget
    assert [(one.rule, one.amount) for one in over.report().violations] == [("budget", 0.01)]


OWN = to_port(budget=10**6, rules=[Rule("no_zoo", (Filter(("day2.sight1",), Test("name", "!=", "Zoo")),))])


@settings(max_examples=5)
@given(broken_plans("no_zoo", tiny(), request=OWN))
def test_a_rule_of_ones_own_can_be_broken(case):
    assert case.plan[1]["attraction"].startswith("Zoo")


@pytest.mark.parametrize(("rule", "complaint"), [("budget", "No plan"), ("cuisine", "not one of")])
def test_a_rule_that_cannot_be_broken_is_a_clear_error(rule, complaint):
    with pytest.raises(InvalidArgument, match=complaint):
        broken_plans(rule, tiny(), request=OWN)


@settings(max_examples=10)
@given(st.data())
def test_assignments_and_problems_over_ones_own_tables(data):
    problem = office(46_000)
    assert check(problem, data.draw(assignments(problem))).outcome == "satisfied"
    assert {
        one.rule for one in check(problem, data.draw(assignments(problem, breaking="contract terms"))).violations
    } == {"contract terms"}
    table = problem.choice["cleaning Q1"].table
    assert {choice.table.name for choice in data.draw(problems(tables=[table])).choices} == {"cleaning"}


def test_the_planner_property_passes_ours_and_catches_one_that_forgets_the_budget(planner):
    assert_planner_is_sound(
        lambda request, catalogue: Planner(catalogue, planner=planner, model="none").plan(request).plan, max_examples=30
    )
    with pytest.raises(AssertionError, match="invalid"):
        assert_planner_is_sound(
            lambda request, catalogue: Planner(catalogue, model="none").plan(request, budget=None).plan, shrink=False
        )


def test_the_kit_finds_the_laxness_of_the_official_reading():
    assert {case.broken for case in findings(shrink=False)} >= {None, "route", "in_catalogue", "current_city"}


def test_a_correct_checker_has_no_disagreements_on_messy_plans():
    assert not list(disagreements(lambda case: case.report().valid, max_examples=80, messy=True))


def test_a_property_that_can_draw_no_trip_does_not_pass():
    with pytest.raises(InvalidArgument, match="nothing was tested"):
        assert_checker_agrees(lambda case: True, st.nothing())
