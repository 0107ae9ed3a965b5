"""How much work it is to lower a problem, estimated without doing it."""

from ..constraints import Constraint, Linear, Problem, RunLength, Tour, Window, names_in
from ..constraints.primitives import flattened, parts_of


def encoded_size(problem: Problem) -> int:
    """Options, and options read by constraints."""
    rows = {choice.name: len(choice.table.rows) + 1 for choice in problem.choices}

    def size(one: Constraint) -> int:
        names = [term.name for term in one.terms] if isinstance(one, Linear | Window) else names_in(one)
        read = sum(rows.get(name, 1) for name in (names[:1] if parts_of(one) else names))
        times = one.length if isinstance(one, Window) else len(names) if isinstance(one, RunLength | Tour) else 1
        return read * min(times, len(names))

    goals = problem.objective.priorities
    sums = [goal.terms for goal in goals] + [terms for one in problem.derived for terms in getattr(one, "sums", ())]
    stated = [one for rule in problem.rules for one in rule.constraints] + [*map(Linear, sums)]
    stated += [one.constraint for goal in goals for one in goal.preferences]
    derived = sum(rows.get(name, 1) for one in problem.derived for name in one.reads)
    return sum(rows.values()) * 10 + derived + sum(map(size, flattened(stated)))
