import pytest
from common import TRAVELPLANNER, fault, read_lines
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds import tiny, to_port, written_plan

from planloom.travel import Checker, check, metrics

STRICT, OFFICIAL = Checker(tiny()), Checker(tiny(), "official")
VALID_COST = 210 + 33 + 600


def both_nights(name):
    return {"accommodation1": name, "accommodation2": name}


def to_hill():
    text = str(written_plan(**both_nights("Hut, Port"))).replace("Port", "Hill")
    return text.replace("Flight Number: F00001", "Taxi").replace("Flight Number: F00002", "Taxi")


@pytest.mark.parametrize(
    ("request_", "plan", "rule"),
    [
        pytest.param(
            to_port(house_rule="pets"),
            written_plan(**both_nights("Inn, Port")),
            "house_rule",
            id="a name is taken for the first row that holds it",
        ),
        pytest.param(
            to_port(),
            written_plan(**both_nights("Let, Port")),
            "minimum_nights",
            id="minimum nights need a unique match",
        ),
        pytest.param(
            to_port(), written_plan(dinner1="Grill,  Port"), "varied_restaurants", id="repeats are equal strings"
        ),
        pytest.param(
            to_port(),
            written_plan(transportation1="Flight Number: F00003, from Home to Port"),
            "in_catalogue",
            id="dates are not read",
        ),
        pytest.param(to_port(), written_plan(lunch1="Wok, Port"), "current_city", id="clock times are not read"),
        pytest.param(
            to_port(),
            written_plan(transportation1="Balloon, from Home to Port"),
            "in_catalogue",
            id="unknown transport is free",
        ),
        pytest.param(to_port(), to_hill(), "route", id="short trips may go anywhere"),
        pytest.param(
            to_port(),
            written_plan(attraction2="Zoo, Port;Atlantis, Port"),
            "in_catalogue",
            id="the last sight is dropped",
        ),
        pytest.param(
            to_port(), written_plan(lunch2="Wok, Home"), "current_city", id="letters are compared, not cities"
        ),
    ],
)
def test_the_strict_reading_rejects_each_laxness_of_the_official_one(request_, plan, rule):
    assert OFFICIAL.check(request_, plan).valid
    assert {one.rule for one in STRICT.check(request_, plan).violations} == {rule}


@pytest.mark.parametrize(
    ("request_", "plan"),
    [
        pytest.param(to_port(budget=500), written_plan(**both_nights("Inn, Port")), id="mispriced"),
        pytest.param(
            to_port(cuisine=["French"]),
            written_plan(breakfast1="Cafe, Home", dinner1="Bistro, Port"),
            id="a meal at home ends the search",
        ),
    ],
)
def test_the_strict_reading_accepts_what_the_official_one_wrongs(request_, plan):
    assert STRICT.check(request_, plan).valid and not OFFICIAL.check(request_, plan).valid


def test_hard_rules_are_officially_skipped_for_an_incomplete_plan_but_strictly_reported():
    request, plan = to_port(budget=1), written_plan(lunch2="-")
    assert OFFICIAL.check(request, plan).hard is None
    assert STRICT.check(request, plan).hard["valid_cost"] is False


def test_a_violation_names_the_day_the_item_the_rule_and_the_amount():
    report = STRICT.check(to_port(budget=300), written_plan(**both_nights("Long Let, Port")))
    assert [tuple(one) for one in report.violations] == [
        ("minimum_nights", 1, "Long Let, Port", 1, "Long Let, Port needs 3 nights, and the stay is 2"),
        ("budget", None, None, 23, "$323 spent, $300 allowed"),
    ]


@pytest.mark.parametrize(
    "plan",
    [
        [{"day" if key == "days" else key: cell for key, cell in day.items()} for day in written_plan()],
        [*written_plan(), {}, {}],
        [{key: cell for key, cell in day.items() if cell != "-"} for day in written_plan()],
        [{key: None if cell == "-" else cell for key, cell in day.items()} for day in written_plan()],
        written_plan()[::-1],
        written_plan(
            current_city1="from Home(Inland) to Port(Coast)", current_city2="Port (Coast)", lunch2="Deli, Port(Coast)"
        ),
        written_plan(
            lunch2="Deli, Port; Cost: 14", dinner2="Grill; Cost: 12", attraction2="Zoo, Port; Cost: 0; Castle, Port"
        ),
        written_plan(**both_nights("Grand, Port"), lunch2="deli"),
        written_plan(accommodation1={"name": "Grand Inn", "city": "Port"}, attraction2=["Zoo, Port", "Park, Port"]),
    ],
)
def test_plans_as_models_write_them_are_understood(plan):
    report = STRICT.check(to_port(), plan)
    assert (report.violations, report.cost) == ((), VALID_COST)


def test_a_name_that_fits_two_rows_is_a_violation():
    [violation] = STRICT.check(to_port(), written_plan(dinner1="Wok")).violations
    assert "could be Wok, Home or Wok, Port" in violation.message


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@settings(max_examples=400)
@given(st.sampled_from([f"{key}{day}" for key in written_plan()[0] for day in (1, 2, 3)]), JSON, JSON)
def test_no_malformed_plan_raises(cell, junk, whole):
    for checker in (STRICT, OFFICIAL):
        report = checker.check(to_port(), written_plan(**{cell: junk}))
        assert checker is OFFICIAL or not report.valid or report.cost == VALID_COST
        assert not checker.check(to_port(), whole).valid


def test_metrics_of_a_subset_in_any_order(lines):
    queries = lines(
        "queries.jsonl",
        [{"idx": idx} | to_port(budget=900, room_type="entire room").fields() for idx in (1, 2, 3, 4, 5)],
    )
    plans = [
        {"idx": 4, "plan": written_plan()},
        {"idx": "2", "plan": None},
        {"idx": 4, "plan": written_plan(lunch2="-")},
        {"idx": 1, "plan": written_plan(**both_nights("Bunk, Port"))},
    ]
    reports = check(queries, lines("plans.jsonl", plans), data=tiny(), rules="official")
    assert [report.idx for report in reports] == [4, 2, 4, 1]
    assert metrics(reports) == {
        "delivery": 3 / 4,
        "commonsense micro": 23 / 32,
        "commonsense macro": 2 / 4,
        "hard micro": 3 / 8,
        "hard macro": 1 / 4,
        "final": 1 / 4,
    }


def test_the_official_reading_equals_every_recorded_verdict_and_the_strict_one_rejects_no_plan_that_the_judge_accepts(
    database, cases
):
    official, strict = Checker(database, "official"), Checker(database)
    by_name = {(case.split, case.row["idx"]): (case, case.request) for case in cases}
    for verdict in read_lines(TRAVELPLANNER / "official_verdicts.jsonl"):
        case, request = by_name[verdict["split"], verdict["idx"]]
        report = official.check(request, verdict["plan"])
        if "crash" in verdict:
            assert not report.valid
        else:
            assert (report.commonsense, report.hard, report.cost) == (
                verdict["commonsense"],
                verdict["hard"],
                verdict["cost"],
            )
        reason, valid = fault(case, verdict["plan"]), strict.check(request, verdict["plan"]).valid
        assert valid if reason is None else not (valid and "no time" in reason)
