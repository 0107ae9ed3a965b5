"""Strategies for problems of any domain."""

from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..constraints import (
    AllDifferent,
    Capacity,
    Choice,
    Constraint,
    Cover,
    Derived,
    Distinct,
    During,
    Either,
    Filled,
    Filter,
    Guard,
    Integer,
    Linear,
    Maximum,
    Minimum,
    NoOverlap,
    Objective,
    PerGroup,
    Preference,
    Problem,
    Product,
    Relation,
    Rule,
    RunLength,
    Spread,
    Table,
    Term,
    Test,
    Tour,
    Visit,
    Window,
)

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
    choices: list[Choice], integers: Sequence[str]
) -> tuple[st.SearchStrategy[Constraint], st.SearchStrategy[tuple[Term, ...]], st.SearchStrategy[Derived]]:
    """Constraints of every kind, sums and derived integers, over the columns that all of the choices' tables have."""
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
        *(st.builds(Term, st.just(integer), st.none(), NUMBERS, st.none()) for integer in integers),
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
    counts, start = st.integers(0, 3), st.sampled_from(integers) if integers else st.nothing()
    sizes = [
        column for column in columns["number"] if all(row[column] is not None and row[column] >= 0 for row in rows)
    ]
    amounts, place = counts | (st.sampled_from(sizes) if sizes else st.nothing()), st.integers(0, 1)
    placed = st.builds(Visit, start, amounts, one, st.none() | tests, amounts, place)
    visits = _tuples(
        st.builds(Visit, start, counts, st.none(), st.none(), counts, place) | placed, min_size=1, max_size=3
    )
    moment, end = NUMBERS | whole("number"), st.none() | place

    def per_group(column: str, choices: tuple[str, ...]) -> st.SearchStrategy[PerGroup]:
        limits = st.dictionaries(cells(column), counts, max_size=2)
        sizes = st.none() | _tuples(counts, min_size=len(choices), max_size=len(choices))
        return st.builds(PerGroup, st.just(choices), st.just(column), limits, limits | counts, sizes)

    simple |= st.one_of(
        st.builds(Window, sums, st.integers(1, 3), limit, limit),
        st.tuples(whole("number", "text"), some).flatmap(lambda drawn: per_group(*drawn)),
        st.builds(During, placed, _tuples(st.tuples(moment, moment), max_size=2)),
        st.builds(NoOverlap, visits),
        st.builds(Capacity, visits, counts | start),
        st.builds(
            Tour,
            visits,
            st.tuples(*[st.tuples(place, place)] * 2),
            end,
            end,
            st.none() | NUMBERS,
            st.none() | st.integers(0, 9) | start,
        ),
    )

    def holding(inner: st.SearchStrategy[Constraint]) -> st.SearchStrategy[Constraint]:
        parts = _tuples(inner, max_size=2)
        return st.builds(Guard, one, st.none() | tests, parts) | st.builds(Either, _tuples(parts, max_size=2))

    name, several = st.just("derived"), st.tuples(sums, sums)
    derived = st.one_of(
        *(
            st.builds(kind, name, several, st.just(()) | st.tuples(NUMBERS, NUMBERS))
            for kind in (Maximum, Minimum, Spread)
        ),
        st.builds(Distinct, name, some, whole("number", "text")),
        st.builds(Product, name, st.builds(Term, one, st.none() | whole("number"), NUMBERS, st.none() | tests), start),
    )
    return st.recursive(simple, holding, max_leaves=3), sums, derived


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
        lows = draw(st.lists(NUMBERS, max_size=2))
        integers: list[Integer | Derived] = [
            Integer(f"integer{at}", low, low + draw(st.integers(0, 2))) for at, low in enumerate(lows)
        ]
        constraints, sums, derived = _constraints(choices, [one.name for one in integers])
        if draw(st.integers(0, 3)) == 3:
            integers.append(draw(derived))
            constraints, sums, _ = _constraints(choices, [one.name for one in integers])
        rules = tuple(
            Rule(f"rule{number}", (one,)) for number, one in enumerate(draw(st.lists(constraints, max_size=max_rules)))
        )

        def preference(constraint: Constraint) -> st.SearchStrategy[Preference]:
            per_unit = (
                st.booleans()
                if isinstance(constraint, Linear | Window | PerGroup | Filter | Filled)
                else st.just(False)
            )
            return st.builds(Preference, st.just(constraint), st.integers(0, 5), st.booleans(), per_unit)

        preferences = draw(_tuples(constraints.flatmap(preference), max_size=2))
        then = Objective(draw(sums)) if draw(st.integers(0, 4)) == 4 else None
        return Problem(
            tuple(choices),
            rules,
            Objective(draw(sums), preferences, draw(st.integers(0, 9)), then=then),
            tuple(integers),
        )

    return problem()
