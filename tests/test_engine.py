from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import combinations, product
from random import Random
from threading import Event, Timer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from procurement import office

from planloom.constraints import (
    AllDifferent,
    Choice,
    Filled,
    Filter,
    Linear,
    Objective,
    Preference,
    Problem,
    Rule,
    RunLength,
    Table,
    Term,
    Test,
    total,
)
from planloom.encoders import loss
from planloom.engine import RandomProposer, Settings, Skeleton, check, explain, run_planner, solutions, solve
from planloom.engine.agents.merge import Merge
from planloom.engine.search.revision import nearest
from planloom.testing import problems


class Scripted:
    """Gives the same answer to everything, and remembers what it was asked."""

    def __init__(self, answer):
        self.answer, self.batches = answer, []

    def session(self):
        return nullcontext()

    def propose(self, questions, random):
        self.batches.append(questions)
        return [self.answer(question) for question in questions]


def things(count):
    return Table.from_records("things", [{"name": f"thing{number}", "price": number} for number in range(1, count + 1)])


def test_nonsense_from_a_proposer_still_gives_a_valid_plan_and_earns_no_credit(planner):
    result = solve(office(46_000), planner=planner, proposer=Scripted(lambda _: 99))
    assert check(office(46_000), result.picks).outcome == "satisfied"
    assert result.proposer_share == 0


def test_dppm_asks_all_aspects_in_one_batch_and_feeds_violations_back():
    proposer = Scripted(lambda question: len(question.options) - 1)
    result = solve(office(60_000), planner="dppm", proposer=proposer)
    assert {question.task.group for question in proposer.batches[0]} == {"laptops", "screens", "cleaning", "training"}
    subplans = [event.text for event in result.trace if event.kind == "subplan"]
    assert len(subplans) == len(set(subplans)) > 4
    assert sum(share.allocated for share in result.shares) <= 60_000_00
    assert all(share.spent <= share.allocated for share in result.shares)


def test_when_no_combination_passes_the_solver_changes_the_fewest_picks():
    table = things(4)
    choices = tuple(Choice(name, table, aspect=name) for name in "ab")
    problem = Problem(
        choices, (Rule("different", (AllDifferent(("a", "b"), "name"),)),), Objective(total("ab", "price"), tolerance=9)
    )
    both_want_three = Scripted(lambda question: [row["price"] for row in question.options].index(3))
    result = run_planner(problem, "dppm", Settings(subplans=1), both_want_three)
    assert result.count("repair") == 1
    assert sorted(row["price"] for row in result.picks.values()) == [1, 3]


def test_the_pruned_merge_finds_what_exhaustive_search_does():
    random, names = Random(0), "abcd"
    table = Table.from_records(
        "t", [{"price": random.randrange(100), "worth": random.randrange(100)} for _ in range(40)]
    )
    problem = Problem(
        tuple(Choice(name, table) for name in names),
        (Rule("budget", (Linear(total(names, "price"), at_most=150),)),),
        Objective.maximise(total(names, "worth")),
    )
    subplans = [[{name: row} for row in table.rows[10 * at : 10 * at + 10]] for at, name in enumerate(names)]
    every = ({name: row for part in parts for name, row in part.items()} for parts in product(*subplans))
    merge = Merge(problem, subplans, Settings())
    assert loss(problem.objective, merge.best) == min(
        loss(problem.objective, picks) for picks in every if not check(problem, picks).violations
    )
    assert merge.visited <= 100
    assert merge.visited + sum(merge.pruned.values()) == 10_000


def test_himap_rolls_a_collision_back_and_reallocates_only_the_period_that_failed():
    table = things(3)
    choices = tuple(Choice(name, table, period=period) for period, name in enumerate("ab", 1))
    problem = Problem(
        choices, (Rule("different", (AllDifferent(("a", "b"), "name"),)),), Objective(total("ab", "price"), tolerance=9)
    )
    result = run_planner(problem, "himap", Settings(retries=0), Scripted(lambda question: len(question.options) - 1))
    kinds = [event.kind for event in result.trace]
    assert kinds[kinds.index("commit") : -1] == ["commit", "collision", "rollback", "deficit", "reallocation", "commit"]
    assert result.count("rounds") == 1
    assert result.picks["a"]["price"] == 3 != result.picks["b"]["price"]


def test_himap_holds_a_reserve_back():
    result = solve(office(46_000), planner="himap")
    assert [event.text for event in result.trace if event.kind == "allocation"] == ["reserve 460000"]
    assert result.count("reallocation") or sum(share.allocated for share in result.shares) <= 46_000_00 * 0.9


@settings(max_examples=60)
@given(problems(), st.data())
def test_the_nearest_plan_changes_as_little_as_one_whole_solve_does(problem, data):
    keep = {
        one.name: data.draw(st.sampled_from(rows)) for one in problem.choices if (rows := problem.domains[one.name])
    }
    found = nearest(problem, keep, Settings()), Settings().solve(problem, keep=keep)
    staged, whole = (one.picks and sum(one.picks[name] != pick for name, pick in keep.items()) for one in found)
    assert (staged, found[0].status) == (whole, found[1].status)


def test_a_search_cut_short_claims_no_proof():
    impossible = Skeleton("none", lambda: office(1))
    assert run_planner([impossible] * 3).status == "infeasible"
    result = run_planner([impossible] * 3, settings=Settings(most_skeletons=2))
    assert (result.status, result.stopped) == ("not_found", "skeleton limit")


def even_split():
    """A problem that neither solver settles."""
    random, names = Random(1), [f"c{number}" for number in range(50)]
    tables = [
        Table.from_records(name, [{column: random.randrange(10**6) for column in "wxyz"} for _ in range(2)])
        for name in names
    ]
    halves = tuple(
        Linear(total(names, column), *[sum(row[column] for table in tables for row in table.rows) // 2] * 2)
        for column in "wxyz"
    )
    return Problem(tuple(map(Choice, names, tables, strict=False)), (Rule("split evenly", halves),))


def test_cancelling_stops_a_running_solver(solver):
    hard = even_split()
    Timer(0.3, (cancel := Event()).set).start()
    result = solve(hard, solver=solver, work=400, cancel=cancel)
    assert (result.status, result.stopped) == ("not_found", "cancelled")
    assert solve(hard, solver=solver, work=400, time_limit=0.2).stopped == "deadline"


def test_eight_threads_give_the_answers_that_one_gives(planner, solver):
    problems = [office(budget) for budget in range(36_000, 52_000, 2_000)]

    def answer(problem):
        return solve(problem, planner=planner, solver=solver, proposer=RandomProposer(), seed=3, work=0.2).picks

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, problems)) == list(map(answer, problems))


def test_solutions_differ_and_come_best_first():
    found = solutions(office(46_000), 4, differences=6)
    assert [result.status for result in found] == ["optimal", "feasible", "feasible", "feasible"]
    assert [result.loss for result in found] == sorted(result.loss for result in found)
    assert all(
        sum(one.picks[name] != other.picks[name] for name in one.picks) >= 6 for one, other in combinations(found, 2)
    )


def test_fixed_picks_stand(planner):
    problem = office(46_000)
    pebble = problem.choice["laptops Q1"].table.rows[3]
    assert solve(problem, planner=planner, fixed={"laptops Q1": pebble}).picks["laptops Q1"] == pebble


def test_an_explanation_gives_the_exact_limit(solver):
    why = explain(office(25_000), solver=solver)
    least = -(-why.limits["budget"] // 100)
    assert "budget" in why.conflict
    assert solve(office(least)).valid and solve(office(least - 1)).status == "infeasible"
    assert explain(office(least)) is None


def test_an_unknown_planner_is_named():
    with pytest.raises(ValueError, match="choose from dppm, himap, exact"):
        solve(office(1), planner="best")


def test_fixes_are_the_smallest_among_many_harmless_rules():
    fees = Table.from_records("fees", [{"fee": fee} for fee in range(3)])
    wants = {"x": 0, "y": 0} | {f"z{number}": 1 for number in range(4)}
    rules = [Rule(f"harmless {number}", (Filled(("a",)),)) for number in range(25)]
    rules += [Rule(name, (Filter(("a",), Test("fee", "==", fee)),)) for name, fee in wants.items()]
    why = explain(Problem((Choice("a", fees),), tuple(rules)))
    assert why.proved and why.fixes == (("x", "y"), ("z0", "z1", "z2", "z3"))


def test_an_explanation_that_is_cut_short_says_so(monkeypatch):
    def only_once(settings, *problem, solve=Settings.solve, **how):
        solution = solve(settings, *problem, **how)
        cancel.set()
        return solution

    cancel = Event()
    monkeypatch.setattr(Settings, "solve", only_once)
    rules = Rule("harmless", (Filled(("a",)),)), Rule("budget", (Linear(total("a", "fee"), at_most=1),))
    why = explain(Problem((Choice("a", Table.from_records("fees", [{"fee": 9}])),), rules), cancel=cancel)
    assert not why.proved and "cut short" in str(why)


def test_a_proposer_gets_no_credit_for_picks_made_after_a_cancel():
    fees, cancel = Table.from_records("fees", [{"fee": fee} for fee in range(8)]), Event()

    class Cancelling(RandomProposer):
        def session(self):
            cancel.set()
            return super().session()

    problem = Problem(tuple(Choice(name, fees) for name in "abc"), (), Objective(total("abc", "fee"), tolerance=5))
    result = solve(problem, planner="dppm", proposer=Cancelling(), cancel=cancel)
    assert result.valid and result.credit and result.proposer_share == 0


def test_the_merge_charges_once_for_a_preference_that_two_aspects_break():
    table = Table.from_records("rows", [{"fee": 6, "good": 1}, {"fee": 0, "good": 0}])
    objective = Objective(total("ab", "fee"), (Preference(Filter(("a", "b"), Test("good", "==", 1)), 10),))
    problem = Problem(tuple(Choice(name, table, aspect=name) for name in "ab"), (), objective)
    merge = Merge(problem, [[{name: row} for row in table.rows] for name in "ab"], Settings())
    assert merge.best == dict.fromkeys("ab", table.rows[1])


def test_a_reallocated_run_may_reach_into_a_committed_period_and_counts_as_a_round():
    stays = Table.from_records(
        "stays", [{"name": "A", "least": 1, "u": 0, "v": 1}, {"name": "B", "least": 1, "u": 1, "v": 0}]
    )
    meals = Table.from_records("meals", [{"name": f"meal {fee}", "fee": fee} for fee in range(5)])
    nights, dinners = ("n0", "n1", "n2"), ("d0", "d1", "d2")
    problem = Problem(
        tuple(Choice(name, stays if name in nights else meals, period=int(name[1])) for name in nights + dinners),
        (Rule("runs", (RunLength(nights, "name", "least"),)), Rule("varied", (AllDifferent(dinners, "name"),))),
        Objective((Term("n0", "u"), Term("n1", "v"), Term("n2", "u"), *total(dinners, "fee")), tolerance=9),
    )
    results = [run_planner(problem, "himap", Settings(seed=seed, retries=0), RandomProposer()) for seed in range(150)]
    assert all(one.valid and bool(one.count("rounds")) == bool(one.count("reallocation")) for one in results)
