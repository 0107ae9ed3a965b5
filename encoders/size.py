"""How much work it is to lower a problem, estimated without doing it."""

from collections.abc import Iterable, Iterator

from ..constraints import Constraint, Guard, Problem, Relation, RunLength, names_in


def flattened(constraints: Iterable[Constraint]) -> Iterator[Constraint]:
    """The constraints, and those that their guards hold."""
    for constraint in constraints:
        yield constraint
        yield from flattened(constraint.then if isinstance(constraint, Guard) else ())


def encoded_size(problem: Problem) -> int:
    """Options, and options read by constraints."""
    rows = {choice.name: len(choice.table.rows) + 1 for choice in problem.choices}
    wishes = [one.constraint for one in problem.objective.preferences]
    size = sum(rows.values()) * 10 + len(rows) ** 2 + sum(rows.get(term.name, 1) for term in problem.objective.terms)
    for one in flattened([*(one for rule in problem.rules for one in rule.constraints), *wishes]):
        read = sum(
            rows.get(name, 1) for name in ([term.name for term in one.terms] if one.kind == "linear" else names_in(one))
        )
        pairs = rows[one.left] * rows[one.right] if isinstance(one, Relation) else 0
        size += pairs + read * (len(one.choices) if isinstance(one, RunLength) else len(getattr(one, "values", ())) + 1)
    return size
