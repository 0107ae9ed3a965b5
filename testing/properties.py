"""Ready-made properties for any problem, which test your checker or your solver against Planloom's."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..constraints import Assignment, Choice, Integer, Problem, ProblemError, Rule, Table
from ..constraints.primitives import Capacity, Linear, Window
from ..encoders import check, loss
from ..engine import check as checked
from ..engine import solve
from .counterexamples import Counterexample
from .disagreement import Disagreement
from .edge import interleaved
from .probing import Edges, assignment_near
from .searching import smallest

IsValid = Callable[[Assignment], object]
MOST_MISSES = 10  # Edges of one side of a rule that are tried in vain, for each example that it may have.
FREE_SHARE = 10  # One example in so many is valid and seeks no edge.


class Example(NamedTuple):
    """Picks that break `rule` or only just keep it; with no rule, any valid picks."""

    picks: Assignment
    valid: bool
    rule: str = ""
    edge: str = ""


@dataclass
class Coverage:
    """What a run exercised: for each rule, the edges that it reached from each side, and those that nothing reaches."""

    examples: int = 0
    broken: dict[str, list[str]] = field(default_factory=dict)
    kept: dict[str, list[str]] = field(default_factory=dict)
    unreachable: dict[str, list[str]] = field(default_factory=dict)
    unfinished: set[str] = field(default_factory=set)

    @property
    def never_broken(self) -> list[str]:
        """The rules about which the run shows nothing: the others imply them, or the examples ran out."""
        return [rule for rule, edges in self.broken.items() if not edges]

    def __str__(self) -> str:
        lines = [f"{self.examples} examples"]
        for rule, broken in self.broken.items():
            facts = [f"broken at {len(broken)} edges", f"just kept at {len(self.kept[rule])}"]
            facts += [f"{len(self.unreachable[rule])} out of reach"] * bool(self.unreachable[rule])
            lines.append(f"{rule}: {', '.join(facts)}{'; more would take more examples' * (rule in self.unfinished)}")
        return "\n".join(lines)


def boundary_examples(
    problem: Problem,
    *,
    covers: Iterable[str] | None = None,
    max_examples: int = 200,
    seed: int = 0,
    coverage: Coverage | None = None,
) -> Iterator[Example]:
    """Examples on both sides of each rule's boundary, the ends of each list first. They fill `coverage` in.

    Only the rules named in `covers`, by default all, are broken, and never two at once.
    """
    names = [rule.name for rule in problem.rules]
    covered = names if covers is None else [covers] if isinstance(covers, str) else list(covers)
    if unknown := set(covered) - set(names):
        raise InvalidArgument(f"covers names {min(unknown)!r}, which is not one of the rules: {', '.join(names)}.")
    if assignment_near(problem, {}, None) is None:
        raise InvalidArgument("The problem has no solution, so nothing can be tested.")
    random, report = Random(seed), coverage or Coverage()

    def anywhere() -> dict[str, Any]:
        free = [one.name for one in (*problem.choices, *problem.integers) if isinstance(one, Choice | Integer)]
        return {name: random.choice(problem.domains[name]) for name in free}

    def along(rule: Rule, breaks: bool) -> Iterator[Example]:
        """Once every edge has had an example, they all get another."""
        side, reached, targets = (
            Edges(problem, rule, breaks=breaks),
            (report.broken if breaks else report.kept)[rule.name],
            [],
        )
        for tried, (edge, target) in enumerate(side.reached()):
            if not target:
                report.unreachable[rule.name].append(edge.label)
                if tried > MOST_MISSES * (len(targets) + 10):
                    break
                continue
            reached.append(edge.label)
            targets.append((edge, target))
            yield Example(target.near(anywhere()), not breaks, rule.name, edge.label)
        else:
            finished.add((rule.name, breaks))
            report.unfinished -= {rule.name} if (rule.name, not breaks) in finished else set()
        while targets:
            yield from (Example(target.near(anywhere()), not breaks, rule.name, edge.label) for edge, target in targets)

    def free() -> Iterator[Example]:
        while True:
            yield from (
                Example(picks, True) for picks in [assignment_near(problem, anywhere(), None)] if picks is not None
            )

    finished = set[tuple[str, bool]]()
    rules = [rule for rule in problem.rules if rule.name in covered]
    for table in report.broken, report.kept, report.unreachable:
        table |= {rule.name: [] for rule in rules}
    report.unfinished |= set(covered)
    edges, anything = interleaved([along(rule, breaks) for breaks in (True, False) for rule in rules]), free()
    for number in range(max_examples):
        report.examples += 1
        yield (next(edges, None) if number % FREE_SHARE else None) or next(anything)


def assert_checker_is_right(
    problem: Problem,
    is_valid: IsValid,
    *,
    covers: Iterable[str] | None = None,
    max_examples: int = 200,
    seed: int = 0,
    save: str | Path | None = None,
) -> Coverage:
    """Your checker accepts what keeps every rule, and rejects what breaks any one that it `covers`.

    A failure raises `Disagreement` with a shrunk `Counterexample`, which is also written to `save`. A checker that
    raises has failed too.

    >>> problem = Problem((), Rule("few", Linear(Term("staff"), at_most=4)), integers=Integer("staff", 0, 9))
    >>> print(assert_checker_is_right(problem, lambda picks: picks["staff"] <= 4, max_examples=20))
    20 examples
    few: broken at 1 edges, just kept at 1
    """
    coverage = Coverage()

    def answer(picks: Assignment) -> bool | Exception:
        try:
            return bool(is_valid(picks))
        except Exception as error:
            return error

    for example in boundary_examples(problem, covers=covers, max_examples=max_examples, seed=seed, coverage=coverage):
        if (given := answer(example.picks)) is not example.valid:
            picks = _shrunk(problem, example, lambda picks, given=given: repr(answer(picks)) == repr(given))
            wrong = "rejects valid picks" if example.valid else f"accepts picks that break {example.rule!r}"
            failure = f"raises {given!r}" if isinstance(given, Exception) else wrong
            raise _failure(f"The checker {failure}.", Counterexample(problem, picks, example.edge), save)
    return coverage


def _shrunk(problem: Problem, example: Example, fails: IsValid) -> Assignment:
    """Towards each domain's first picks, for as long as the same rule is broken and the checker stays wrong."""
    picks, broken = example.picks, set() if example.valid else {example.rule}
    free = [name for name in problem.domains if name not in {one.name for one in problem.derived}]
    for name in free * 2:
        domain = problem.domains[name]
        simpler = [None] * (None in domain[-1:]) + list(domain[: min(domain.index(picks[name]), 20)])
        for pick in simpler if picks[name] is not None else ():
            trial = problem.completed({**picks, name: pick})
            if {one.rule for one in check(problem.rules, trial).violations} == broken and fails(trial):
                picks = trial
                break
    return picks


def _failure(message: str, case: Counterexample, save: str | Path | None) -> Disagreement:
    if save:
        case.save(save)
    return Disagreement(message, case)


def variations(problem: Problem) -> st.SearchStrategy[Problem]:
    """The problem with rows left out and its sums' limits moved, so that some have no solution. They shrink to it."""

    def moved(draw: st.DrawFn, rule: Rule) -> Rule:
        step = draw(st.sampled_from([0, 1, 2, 5, 10, 25, -1, -10]))  # Tighter by so many per cent, and at least one.

        def tighter(limit: Any, sign: int) -> Any:
            return limit + sign * (abs(limit) * step // 100 or (step > 0)) if type(limit) is int else limit

        def each(one: Any) -> Any:
            if isinstance(one, Linear | Window):
                return replace(one, at_least=tighter(one.at_least, 1), at_most=tighter(one.at_most, -1))
            return (
                replace(one, at_most=max(tighter(one.at_most, -1), 0))
                if isinstance(one, Capacity) and type(one.at_most) is int
                else one
            )

        return Rule(rule.name, tuple(map(each, rule.constraints)))

    @st.composite
    def varied(draw: st.DrawFn) -> Problem:
        tables = {id(choice.table): choice.table for choice in problem.choices}
        for key, table in tables.items():
            gone = draw(st.sets(st.integers(0, max(len(table.rows) - 1, 0)), max_size=len(table.rows) // 2))
            tables[key] = Table(table.name, tuple(row for at, row in enumerate(table.rows) if at not in gone))
        choices = tuple(replace(choice, table=tables[id(choice.table)]) for choice in problem.choices)
        return replace(problem, choices=choices, rules=tuple(moved(draw, rule) for rule in problem.rules))

    return varied()


def assert_solver_is_right[Instance](
    instances: Problem | st.SearchStrategy[Instance],
    solver: Callable[[Instance], Assignment | None],
    *,
    as_problem: Callable[[Instance], Problem] | None = None,
    complete: bool = True,
    optimal: bool = False,
    max_examples: int = 50,
    save: str | Path | None = None,
) -> None:
    """Your solver's picks are valid; if `complete` it gives some whenever there are any, and if `optimal` the best.

    Parameters
    ----------
    instances
        A strategy for what your solver takes, or a problem, of which it then gets `variations`.
    as_problem
        States an instance as a problem, if it is not one.
    """

    def fault(instance: Any) -> Disagreement | None:
        problem, picks = as_problem(instance) if as_problem else instance, solver(instance)
        case = Counterexample(problem, picks, "" if instance is problem else repr(instance))
        if picks is None:
            exists = complete and assignment_near(problem, {}, None) is not None
            return Disagreement("The solver gives no answer, though one exists.", case) if exists else None
        try:
            verdict = checked(problem, picks)
        except ProblemError as error:
            return Disagreement(f"The solver's picks are not the problem's: {error}", replace(case, picks=None))
        if (missing := problem.domains.keys() - problem.completed(picks).keys()) or verdict.violations:
            return Disagreement(
                "The solver's picks " + ("break a rule." if verdict.violations else f"lack {min(missing)!r}."), case
            )
        best = solve(problem) if optimal else None
        own = tuple(loss(goal, problem.completed(picks)) for goal in problem.objective.priorities)
        if best and best.valid and best.losses < own:
            return Disagreement(
                f"The solver's loss is {', '.join(map(str, own))}, and {', '.join(map(str, best.losses))} can be had.",
                case,
            )
        return None

    drawn = variations(instances) if isinstance(instances, Problem) else instances
    for instance in smallest(drawn, fault, max_examples):
        if failure := fault(instance):
            if save:
                failure.case.save(save)
            raise failure
