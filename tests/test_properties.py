"""The testing kit's properties for any problem."""

import planted_bugs
import pytest
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from planted_bugs import CRATES, freight, freight_is_valid
from procurement import office

from planloom.constraints import Integer, Linear, Objective, Problem, Rule, Term
from planloom.engine import solve
from planloom.testing import Counterexample, Disagreement, assert_checker_is_right, assert_solver_is_right, assignments
from planloom.testing.searching import smallest


@pytest.mark.parametrize("field", planted_bugs.FIELDS)
def test_every_planted_bug_is_found_and_a_right_checker_passes(field):
    found = planted_bugs.examples_needed(field, seed=11)
    assert found.pop("") is None and all(found.values())


def test_a_counterexample_is_readable_and_saved(tmp_path):
    with pytest.raises(Disagreement, match="accepts picks that break 'tolls'") as failure:
        assert_checker_is_right(
            freight(), lambda picks: freight_is_valid(picks, "one toll too many"), save=tmp_path / "a"
        )
    assert "just over 62" in str(failure.value) and "fails by 1" in str(failure.value) and len(str(failure.value)) < 700
    saved = Counterexample.load(tmp_path / "a")
    assert saved == failure.value.case and [one.rule for one in saved.verdict().violations] == ["tolls"]


def test_a_counterexample_is_shrunk_and_an_exception_is_a_failure():
    problem = Problem((), Rule("few", Linear(Term("a"), at_most=50)), integers=[Integer(name, 0, 99) for name in "abc"])
    with pytest.raises(Disagreement, match="raises ZeroDivisionError") as failure:
        assert_checker_is_right(problem, lambda picks: 1 / (picks["a"] < 50))
    assert failure.value.case.picks in ({"a": 50, "b": 0, "c": 0}, {"a": 51, "b": 0, "c": 0})


def test_only_the_rules_that_a_checker_covers_are_broken_and_the_report_says_how():
    def tolls_only(picks):
        return sum(picks[name]["toll"] for name in CRATES) <= 62

    implied = Rule("implied", Linear([Term(name, "toll") for name in CRATES], at_most=63))
    with pytest.raises(Disagreement):
        assert_checker_is_right(freight(), tolls_only)
    report = assert_checker_is_right(freight().with_rules(implied), tolls_only, covers=["implied"], max_examples=10)
    assert report.never_broken == ["implied"] and report.unreachable["implied"]
    report = assert_checker_is_right(freight(), tolls_only, covers=["tolls"], max_examples=30)
    assert all(any(name in edge for edge in report.broken["tolls"]) for name in CRATES) and not report.unfinished
    with pytest.raises(InvalidArgument, match="'toll'"):
        assert_checker_is_right(freight(), tolls_only, covers=["toll"])


def test_the_strategy_breaks_a_rule_by_the_least_and_at_its_last_position():
    for rule, bug in ("tolls", "one toll too many"), ("dock", "last window skipped"):
        drawn = assignments(freight(), breaking=rule)
        assert smallest(drawn, lambda picks, bug=bug: freight_is_valid(picks, bug), 50, shrink=False)


def test_a_solver_is_held_to_validity_completeness_and_the_optimum():
    def order(need):
        return Problem(
            (), Rule("need", Linear(Term("boxes", weight=6), need)), Objective(Term("boxes")), Integer("boxes", 0, 9)
        )

    def fails(solver, complaint):
        with pytest.raises(Disagreement, match=complaint):
            assert_solver_is_right(st.integers(0, 54), solver, as_problem=order, optimal=True)

    assert_solver_is_right(st.integers(0, 54), lambda need: {"boxes": -(-need // 6)}, as_problem=order, optimal=True)
    fails(lambda need: {"boxes": need // 6}, "break a rule")
    fails(lambda need: {"boxes": min(need // 6 + 1, 9)}, "loss is 1, and 0 can be had")
    fails(lambda need: None, "no answer")
    fails(lambda need: {}, "lack 'boxes'")
    fails(lambda need: {"boxes": 10}, "cannot take 10")


def test_a_solver_meets_variations_of_one_problem():
    assert_solver_is_right(office(46_000), lambda problem: solve(problem).picks, max_examples=10)
    with pytest.raises(Disagreement, match="budget"):
        assert_solver_is_right(office(46_000), lambda problem: solve(problem.without_rules("budget")).picks)
