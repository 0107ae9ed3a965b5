"""Random problems small enough to enumerate, using every primitive."""

from itertools import product

from hypothesis import strategies as st

from planloom.constraints import (
    AllDifferent,
    Choice,
    Cover,
    Filled,
    Filter,
    Guard,
    Integer,
    Linear,
    Objective,
    Preference,
    Problem,
    Relation,
    Rule,
    RunLength,
    Table,
    Term,
    Test,
)
from planloom.encoders import check

LETTERS = st.sampled_from("abc")
NUMBERS = st.integers(-2, 4)
ORDERS = st.sampled_from(["==", "!=", "<=", ">=", "<", ">"])
SETS = st.sets(LETTERS).map(lambda letters: tuple(sorted(letters)))
CELLS = {"n": NUMBERS, "run": st.integers(0, 3), "text": LETTERS, "set": SETS, "maybe": st.none() | NUMBERS}
TESTS = st.one_of(
    st.builds(Test, st.sampled_from(["n", "maybe"]), ORDERS, NUMBERS),
    st.builds(Test, st.just("text"), st.sampled_from(["in", "not in"]), SETS),
    st.builds(Test, st.just("set"), st.sampled_from(["has", "lacks"]), LETTERS),
)


def tuples(elements, **sizes):
    return st.lists(elements, **sizes).map(tuple)


def terms(choices, integers):
    kinds = [st.builds(Term, st.sampled_from(choices), st.sampled_from(["n", None]), NUMBERS, st.none() | TESTS)]
    kinds += [st.builds(Term, st.just(name), st.none(), NUMBERS, st.none()) for name in integers]
    return tuples(st.one_of(kinds), max_size=4)


def constraints(choices, integers):
    one, limit = st.sampled_from(choices), st.none() | st.integers(-4, 8)
    some = tuples(one, unique=True)
    simple = st.one_of(
        st.builds(Filled, some),
        st.builds(Filter, some, TESTS),
        st.builds(Linear, terms(choices, integers), limit, limit),
        st.builds(AllDifferent, some, st.sampled_from(["n", "text"])),
        st.builds(Cover, some, st.sampled_from(["set", "text"]), SETS),
        st.builds(RunLength, some, st.just("text"), st.just("run")),
        st.builds(Relation, one, st.just("n"), ORDERS, one, st.sampled_from(["n", "maybe"]), st.integers(-1, 1)),
        st.builds(Relation, one, st.just("text"), st.sampled_from(["in", "not in"]), one, st.just("set")),
    )
    return st.recursive(
        simple, lambda inner: st.builds(Guard, one, st.none() | TESTS, tuples(inner, max_size=2)), max_leaves=3
    )


@st.composite
def problems(draw):
    cells = draw(st.lists(st.lists(st.fixed_dictionaries(CELLS), max_size=3), min_size=1, max_size=2))
    tables = [
        Table(f"t{t}", tuple(row | {"id": f"{t}.{r}"} for r, row in enumerate(rows))) for t, rows in enumerate(cells)
    ]
    choices = tuple(
        Choice(f"c{number}", draw(st.sampled_from(tables)), draw(st.booleans()), draw(LETTERS), draw(st.integers(1, 2)))
        for number in range(draw(st.integers(1, 3)))
    )
    integers = tuple(Integer("i", low, low + draw(st.integers(0, 2))) for low in draw(st.lists(NUMBERS, max_size=1)))
    names = [choice.name for choice in choices], [integer.name for integer in integers]
    rules = [Rule(f"r{number}", (one,)) for number, one in enumerate(draw(st.lists(constraints(*names), max_size=3)))]
    preferences = draw(tuples(st.builds(Preference, constraints(*names), st.integers(0, 5), st.booleans()), max_size=2))
    return Problem(
        choices, tuple(rules), Objective(draw(terms(*names)), preferences, draw(st.integers(0, 9))), integers
    )


def assignments(problem):
    return [dict(zip(problem.domains, picks, strict=True)) for picks in product(*problem.domains.values())]


def valid_assignments(problem):
    return [picks for picks in assignments(problem) if not check(problem.rules, picks).violations]
