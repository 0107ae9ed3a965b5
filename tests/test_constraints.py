import pandas
import polars
import pytest

from planloom.constraints import Choice, Cover, Filter, Linear, Problem, ProblemError, Rule, Table, Test, total
from planloom.engine import check

ROOMS = Table.from_records("rooms", [{"name": "A", "price": 19.99}, {"name": "B", "price": 30}], scale={"price": 100})


def test_money_is_scaled_exactly():
    assert [row["price"] for row in ROOMS.rows] == [1999, 3000]


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame])
def test_a_data_frame_gives_the_same_table_and_its_gaps_get_their_meaning(frame):
    table = Table.from_records(
        "rooms", frame({"name": ["A", "B"], "price": [19.99, None]}), scale={"price": 100}, missing={"price": 30}
    )
    assert table == ROOMS


@pytest.mark.parametrize(
    ("price", "complaint"),
    [(float("nan"), "not a number"), (float("inf"), "too large"), (10**30, "too large"), (1.5, "fraction")],
)
def test_a_bad_number_is_refused_with_its_row_and_column(price, complaint):
    with pytest.raises(ProblemError, match=f"row 1, column 'price'.*{complaint}"):
        Table.from_records("rooms", [{"price": price}])


@pytest.mark.parametrize(
    ("constraint", "complaint"),
    [
        (
            Linear(total(["room"], "prise"), at_most=5),
            "Rule 'r': table 'rooms' has no column 'prise'; it has: name, price",
        ),
        (Linear(total(["rom"], "price"), at_most=5), "no choice 'rom'"),
        (Linear(total(["room"], "name"), at_most=5), "holds text, not numbers"),
        (Linear(total(["room"], "price", weight=10**17), at_most=5), "overflow"),
        (Filter(("room",), Test("price", "<=", "cheap")), "does not apply"),
        (Cover(("room",), "name", (1,)), "holds text, which 1 cannot match"),
        (Filter(("room",), Test("price", "in", ("30",))), "cannot match"),
    ],
)
def test_a_faulty_rule_is_refused_when_the_problem_is_built(constraint, complaint):
    with pytest.raises(ProblemError, match=complaint):
        Problem((Choice("room", ROOMS),), (Rule("r", (constraint,)),))


@pytest.mark.parametrize(
    ("test", "complaint"),
    [
        (Test("days", "has", 1), "cannot match"),
        (Test("days", "==", ("2", "1")), "in order"),
        (Test("days", "<", ("3",)), "apply"),
    ],
)
def test_a_question_that_a_set_cannot_answer_is_refused(test, complaint):
    with pytest.raises(ProblemError, match=complaint):
        Problem((Choice("a", Table.from_records("staff", [{"days": [2, 1]}])),), (Rule("r", (Filter(("a",), test),)),))


def test_a_partial_assignment_is_violated_once_the_cheapest_rest_cannot_fit():
    problem = Problem(
        (Choice("one", ROOMS), Choice("two", ROOMS)),
        (Rule("budget", (Linear(total(["one", "two"], "price"), at_most=4500),)),),
    )
    cheap, dear = ROOMS.rows
    assert check(problem, {"one": cheap}).outcome == "undecided"
    [violation] = check(problem, {"one": dear}).violations
    assert (violation.rule, violation.breach.culprits, violation.breach.amount) == (
        "budget",
        ("one",),
        3000 + 1999 - 4500,
    )


@pytest.mark.parametrize(
    ("old", "new"), [('"format_version":2', '"format_version":3'), ("at_most", "atmost"), ('"table":0', '"table":7')]
)
def test_stored_problems_that_cannot_be_read_whole_are_refused(old, new):
    problem = Problem((Choice("one", ROOMS),), (Rule("budget", (Linear(total(["one"], "price"), at_most=4500),)),))
    with pytest.raises(ProblemError, match="Not a stored problem"):
        Problem.from_json(problem.to_json().replace(old, new))
