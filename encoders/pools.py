"""Find choices that could swap rows unnoticed. Solved as one set of rows, they spare the solver every ordering."""

from collections import Counter, defaultdict

from ..constraints import AllDifferent, Guard, Linear, Problem, Relation, RunLength, Term, names_in


def pools(problem: Problem) -> list[tuple[str, ...]]:
    """Groups of choices that take different rows of one table, and play the same part in every constraint and sum."""
    required = [one for rule in problem.rules for one in rule.constraints]
    every = [*required, *(one.constraint for one in problem.objective.preferences)]
    ordered = {name for one in every if isinstance(one, Relation | RunLength | Guard) for name in names_in(one)}
    distinct = {name for one in required if isinstance(one, AllDifferent) for name in one.choices}
    parts = {name: Counter[object]() for name in problem.choice if name in distinct and name not in ordered}
    if len(parts) < 2:
        return []
    for number, one in enumerate((*every, Linear(problem.objective.terms))):
        if isinstance(one, Relation | RunLength | Guard):
            continue
        for term in one.terms if isinstance(one, Linear) else map(Term, one.choices):
            if term.name in parts:
                parts[term.name][number, term.column, term.weight, term.where] += 1
    alike = defaultdict(list)
    for name, part in parts.items():
        # A choice that a constraint names twice would clash with itself, which a set of rows cannot show.
        if max(part.values()) == 1:
            choice = problem.choice[name]
            alike[id(choice.table), choice.optional, frozenset(part)].append(name)
    return [tuple(names) for names in alike.values() if len(names) > 1]
