"""The benchmark runner, the baselines on a real model, and ChinaTravel-M."""

import copy
import json
from collections import Counter

import china_check
import pytest
import run
from china_snippets import Snippets
from common import TRAVELPLANNER, read_lines
from hypothesis import given, settings
from hypothesis import strategies as st
from methods import BASELINES, Named
from suites import items_in, stratified
from worlds import tiny, to_port

from planloom.travel import Checker, InputError

QUERY = {"uid": "q", "start_city": "Home", "target_city": "Port", "days": 3, "people_number": 2}


def loop(body, result=""):
    return f"seen = set()\nfor activity in allactivities(plan):\n  {body}\n{result}"


SIGHT_NAMES = "if activity_type(activity) == 'attraction': seen.add(activity_position(activity))"
BED_COSTS = "if activity_type(activity) == 'accommodation': paid += activity_cost(activity)"


@pytest.mark.parametrize("name", [*BASELINES, "dppm-published", "himap-published"])
def test_each_published_method_runs_on_the_model_and_reports_its_plan_truly(model, name):
    calls, trip = model.usage.calls, Named(name).plan(to_port(budget=700), tiny(), model, 0)
    report = Checker(tiny()).check(trip.request, trip.plan)
    assert model.usage.calls > calls and report.commonsense["is_valid_information_in_sandbox"]
    assert report.valid == trip.valid == (not trip.breaks)


def test_a_sample_is_even_and_grows_by_adding(shared):
    items = [*items_in([TRAVELPLANNER / "validation.csv"], None)]
    small, large = stratified(items, 9, 0), stratified(items, 27, 0)
    assert large[:9] == small != stratified(items, 9, 1)
    assert set(Counter((item.level, item.request.days) for item in large).values()) == {3}


def test_the_runner_writes_its_results_and_resumes(shared, tmp_path, monkeypatch):
    words = [
        f"{TRAVELPLANNER}/train.csv",
        "--out",
        str(tmp_path),
        "--sample",
        "3",
        "--methods",
        "exact",
        "dppm-no-verification:heuristic",
    ]
    run.main(words)
    first = json.loads((tmp_path / "results.json").read_text())["methods"]
    assert [one["metrics"]["final"] for one in first.values()] == [1, 0] and len(first["exact"]["metrics"]) == 6
    assert (tmp_path / "plots.png").stat().st_size and "| exact | 3 | 100.0 |" in (tmp_path / "table.md").read_text()
    log, planned, measure = tmp_path / "plans.jsonl", [], run.measure
    log.write_bytes(log.read_bytes()[:-50])
    monkeypatch.setattr(run, "measure", lambda *arguments: planned.append(arguments) or measure(*arguments))
    run.main(words)
    assert (
        len(planned) == 1 and json.loads((tmp_path / "results.json").read_text())["methods"]["exact"] == first["exact"]
    )


def read(*snippets):
    return Snippets(QUERY | {"hard_logic_py": snippets}, tiny())


def test_snippets_become_the_requests_own_fields():
    request = read(
        loop(SIGHT_NAMES, "result = {'Zoo'} <= seen"),
        loop(BED_COSTS, "result = paid / people_count(plan) / (day_count(plan) - 1) <= 50"),
        loop("if activity_type(activity) == 'accommodation' and room_count(activity) != 2: result = False"),
    ).request()
    assert [request.get(field) for field in ("must_see", "lodging_cap", "rooms")] == [("Zoo",), 200, 2]


def test_alternatives_are_met_by_any_one_of_them():
    request = read(loop(SIGHT_NAMES, "result = {'Moon', 'Zoo'} <= seen or {'Park', 'Zoo'} <= seen")).request()
    assert {"Park", "Zoo"} <= {item.name for item in Named("exact").plan(request, tiny(), None, 0).items()}


def test_a_snippet_is_never_run_and_never_skipped(tmp_path):
    with pytest.raises(InputError, match="not a known form"):
        read(f"result = open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


@settings(max_examples=300)
@given(
    st.sampled_from([loop(SIGHT_NAMES, "result = {'Zoo'} <= seen"), loop(BED_COSTS, "result = paid / 2 <= 50")]),
    st.data(),
)
def test_a_damaged_snippet_is_read_or_refused(snippet, data):
    at, junk = data.draw(st.integers(0, len(snippet))), data.draw(st.text("(){}[]'/*-=<01x. \n\0", max_size=3))
    try:
        assert read(snippet[:at] + junk + snippet[at + data.draw(st.integers(0, 9)) :]).request().dest == "Port"
    except InputError as error:
        assert "\n" not in str(error)


@pytest.fixture(scope="module")
def china(shared):
    folder = shared / "data/chinatravel"
    return folder, [
        *items_in([folder / f"{level}.jsonl" for level in ("easy", "medium", "human")], folder / "database")
    ]


def test_chinatravel_gets_valid_plans_or_proved_conflicts(china, planner):
    assert Counter(item.level for item in china[1]) == {"easy": 240, "medium": 150, "human": 141}
    for item in stratified(china[1], 20, 2):
        report, more = item.judge(Named(f"{planner}:heuristic").plan(item.request, item.catalogue(False), None, 0))
        assert report.valid or more["confirmed"], (item.name, report.violations)


def test_the_separate_check_finds_each_kind_of_fault(china):
    folder, items = china
    item = next(item for item in items if item.request.days == 3 and item.level == "easy")
    query = next(row for row in read_lines(folder / "easy.jsonl") if row["uid"] == item.name)
    plan = Named("exact").plan(item.request, item.catalogue(False), None, 0).plan

    def faults(day=1, snippet="result=(day_count(plan)==3)", **cells):
        changed = copy.deepcopy(plan)
        changed[day] |= cells
        return china_check.faults(
            folder / "database", query | {"hard_logic_py": [*query["hard_logic_py"], snippet]}, changed
        )

    assert (
        faults() == [] and faults(lunch="-") == ["no lunch on day 2"] and faults(lunch="Nowhere") == ["unknown lunch"]
    )
    assert "repeated restaurants" in faults(lunch=plan[1]["dinner"]) and faults(accommodation="-") == ["beds on day 2"]
    assert faults(0, transportation=plan[2]["transportation"]) == ["unknown journey"]
    for last_line in ("result=(total_cost<=1)", "result=({'none'}<=restaurant_type_set)", "result=(unheard_of>1)"):
        assert faults(snippet=last_line) == [last_line]
