"""Strategies for problems of any domain, and for their assignments."""

from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..constraints import (
    AllDifferent,
    Assignment,
    Choice,
    Constraint,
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
from ..encoders import is_valid, solve_problem
from ..engine.search.ranking import Ranking
from .negation import ways_to_break

LETTERS, NUMBERS = st.sampled_from("abc"), st.integers(-2, 4)
ORDERS: st.SearchStrategy[Any] = st.sampled_from(["==", "!=", "<=", ">=", "<", ">"])


def _tuples(elements: st.SearchStrategy[Any], **how: Any) -> st.SearchStrategy[tuple[Any, ...]]:
    return st.lists(elements, **how).map(tuple)


@st.composite
def _tables(draw: st.DrawFn, most_rows: int) -> list[Table]:
    sets = st.sets(LETTERS).map(lambda letters: tuple(sorted(letters)))
    cells = st.fixed_dictionaries({"size": NUMBERS, "kind": LETTERS, "tags": sets, "maybe": st.none() | NUMBERS})
    drawn = draw(st.lists(st.lists(cells, max_size=most_rows), min_size=1, max_size=2))
    return [
        Table(f"table{number}", tuple({"name": f"row{number}{at}"} | row for at, row in enumerate(rows)))
        for number, rows in enumerate(drawn)
    ]


def _constraints(
    choices: list[Choice], integers: Sequence[Integer]
) -> tuple[st.SearchStrategy[Constraint], st.SearchStrategy[tuple[Term, ...]]]:
    """Constraints of every kind, and sums, over the columns that all of the choices' tables have."""
    tables, names = [choice.table for choice in choices], [choice.name for choice in choices]
    rows = [row for table in tables for row in table.rows]
    columns: dict[str, list[str]] = {"number": [], "text": [], "set": []}
    for column in (column for column in (rows[0] if rows else ()) if all(column in row for row in rows)):
        if len(kinds := {table.column(column).kind for table in tables} - {None}) == 1:
            columns[str(kinds.pop())].append(column)

    def cells(column: str) -> st.SearchStrategy[Any]:
        found = {
            part
            for row in rows
            for part in (row[column] if column in columns["set"] and row[column] is not None else [row[column]])
        }
        return st.sampled_from(sorted(found - {None}) or ["a"])

    def whole(*kinds: str) -> st.SearchStrategy[str]:
        found = [column for kind in kinds for column in columns[kind] if all(row[column] is not None for row in rows)]
        return st.sampled_from(found) if found else st.nothing()

    def any_of(kind: str) -> st.SearchStrategy[str]:
        return st.sampled_from(columns[kind]) if columns[kind] else st.nothing()

    one, some = st.sampled_from(names), _tuples(st.sampled_from(names), unique=True)
    membership: st.SearchStrategy[Any] = st.sampled_from(["in", "not in"])
    tests = st.one_of(
        [st.builds(Test, st.just(column), ORDERS, cells(column)) for column in columns["number"]]
        + [
            st.builds(Test, st.just(column), membership, _tuples(cells(column), unique=True))
            for column in columns["text"]
        ]
        + [
            st.builds(Test, st.just(column), st.sampled_from(["has", "lacks"]), cells(column))
            for column in columns["set"]
        ]
    )
    term = st.one_of(
        st.builds(Term, one, st.none() | whole("number"), NUMBERS, st.none() | tests),
        *(st.builds(Term, st.just(integer.name), st.none(), NUMBERS, st.none()) for integer in integers),
    )
    largest = max((abs(row[column] or 0) for row in rows for column in columns["number"]), default=1)
    sums, limit = _tuples(term, max_size=4), st.none() | st.integers(-largest, 2 * largest + 2)
    simple = st.one_of(
        st.builds(Filled, some),
        st.builds(Filter, some, tests),
        st.builds(Linear, sums, limit, limit),
        st.builds(AllDifferent, some, whole("number", "text")),
        st.builds(RunLength, some, whole("text"), whole("number")),
        st.builds(Relation, one, any_of("number"), ORDERS, one, any_of("number"), st.integers(-1, 1)),
        st.builds(Relation, one, any_of("text"), membership, one, any_of("set"), st.just(0)),
        *(
            st.builds(Cover, some, st.just(column), _tuples(cells(column), unique=True, max_size=3))
            for column in columns["set"] + columns["text"]
        ),
    )
    return st.recursive(
        simple, lambda inner: st.builds(Guard, one, st.none() | tests, _tuples(inner, max_size=2)), max_leaves=3
    ), sums


def problems(
    *, tables: Sequence[Table] | None = None, max_choices: int = 3, max_rows: int = 3, max_rules: int = 3
) -> st.SearchStrategy[Problem]:
    """Problems that use every primitive, feasible or not, over small drawn tables or over your own.

    They shrink towards fewer choices, rules and rows. Tables may be empty, and choices optional.
    """
    if max_choices < 1 or min(max_rows, max_rules) < 0 or (tables is not None and not tables):
        raise InvalidArgument(
            f"{max_choices=} must be positive, {max_rows=} and {max_rules=} not negative, and tables not empty."
        )

    @st.composite
    def problem(draw: st.DrawFn) -> Problem:
        table = st.sampled_from(tables or draw(_tables(max_rows)))
        choices = [
            Choice(f"choice{number}", draw(table), draw(st.booleans()), draw(LETTERS), draw(st.integers(1, 2)))
            for number in range(draw(st.integers(1, max_choices)))
        ]
        integers = tuple(
            Integer("count", low, low + draw(st.integers(0, 2))) for low in draw(st.lists(NUMBERS, max_size=1))
        )
        constraints, sums = _constraints(choices, integers)
        rules = tuple(
            Rule(f"rule{number}", (one,)) for number, one in enumerate(draw(st.lists(constraints, max_size=max_rules)))
        )
        preferences = draw(_tuples(st.builds(Preference, constraints, st.integers(0, 5), st.booleans()), max_size=2))
        return Problem(tuple(choices), rules, Objective(draw(sums), preferences, draw(st.integers(0, 9))), integers)

    return problem()


def assignments(problem: Problem, *, breaking: str | None = None) -> st.SearchStrategy[Assignment]:
    """Valid assignments, or those that break the rule named `breaking` and no other.

    They shrink towards the rows that the objective prefers. Raises InvalidArgument where the solver finds none.
    """
    if breaking is not None and breaking not in (names := [rule.name for rule in problem.rules]):
        raise InvalidArgument(f"{breaking=} is not one of the rules: {', '.join(names)}.")
    if assignment_near(problem, {}, breaking) is None:
        raise InvalidArgument(
            f"No assignment breaks {breaking!r} and keeps all other rules."
            if breaking
            else "The problem has no solution."
        )
    return st.composite(lambda draw: draw_assignment(draw, problem, breaking))().filter(lambda picks: picks is not None)


def draw_assignment(draw: st.DrawFn, problem: Problem, breaking: str | None = None) -> Any:
    """Draw picks that clash with nothing so far; the solver then changes as few as it must. None if it cannot."""
    ranking, picks = Ranking(problem), dict[str, Any]()
    for name in problem.choice:
        options = [pick for _, pick in ranking.options(name)]
        first = draw(st.integers(0, len(options) - 1)) if len(options) > 1 else 0
        for pick in options[first:] + options[:first]:
            picks[name] = pick
            if not ranking.clashes(name, picks):
                break
    picks |= {integer.name: draw(st.integers(integer.low, integer.high)) for integer in problem.integers}
    if breaking is None and is_valid(problem, picks):
        return picks
    return assignment_near(problem, picks, breaking, draw(st.integers(0, 999)) if breaking else 0)


def assignment_near(problem: Problem, picks: Assignment, breaking: str | None, first_way: int = 0) -> Assignment | None:
    if breaking is None:
        return solve_problem(problem, keep=picks, optimise=False).picks
    [rule] = (rule for rule in problem.rules if rule.name == breaking)
    ways = [
        way
        for constraint in rule.constraints
        for way in ways_to_break(constraint, problem)
        if all(way.domains(problem).values())
    ]
    others, first = problem.without_rules(breaking), first_way % max(len(ways), 1)
    for way in ways[first:] + ways[:first]:
        broken = others.with_rules(Rule(breaking, way.constraints))
        if (
            found := solve_problem(broken, restricted=way.domains(problem), keep=picks, optimise=False).picks
        ) is not None:
            return found
    return None
