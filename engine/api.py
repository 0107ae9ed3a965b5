"""Solve, check and explain any problem. These calls keep no state, print nothing and may run in many threads."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from math import ceil, inf
from numbers import Real
from threading import Event
from typing import Any

from .. import encoders
from ..constraints import Assignment, Problem, ProblemError, Verdict
from ..constraints.arguments import at_least, each, instance, optional, read, text, whole
from ..encoders import Limit, Solution, SolverName, Status
from .agents.questions import Proposer
from .planners import PlannerName, run_planner
from .result import Result
from .search.exact import tours_in
from .search.explanation import Explanation, explained
from .settings import Report, Settings
from .wishes import Wish, with_wishes

MOST_OPTIONS = 2_000_000
_a_problem, _picks = instance(Problem, "a Problem"), optional(instance(Mapping, "picks by name"))


def solve(
    problem: Problem,
    *,
    planner: PlannerName = "exact",
    solver: SolverName = "cpsat",
    proposer: Proposer | None = None,
    fixed: Assignment | None = None,
    keep: Assignment | None = None,
    wishes: str | Wish | Iterable[str | Wish] = (),
    seed: int = 0,
    work: float | None = None,
    time_limit: float | None = None,
    cancel: Event | None = None,
    on_solution: Callable[[Result], object] | None = None,
) -> Result:
    """Find an assignment that keeps every rule, with as low a loss as the planner can reach.

    Parameters
    ----------
    proposer
        Makes the agents' picks in "dppm" and "himap". The default follows the objective.
    fixed
        Picks that the answer must have.
    keep
        Earlier picks, to change as few of as the rules allow; the objective comes second, and `optimal` refers to
        the changes. A row that has been edited is known by its `id` or `name`.
    wishes
        Wishes in English, which become terms of the objective. See `with_wishes`.
    work
        The limit on each solver call. It is counted, not timed, so one seed gives one answer under any load.
    time_limit, cancel
        Seconds for all stages, and an event that another thread may set. Either stops with the best plan in hand.
        A time limit takes the place of the limit on work, and lets the solver use every core.
    on_solution
        Called with each better plan as it is found.

    >>> dishes = Table.from_records("dishes", [{"name": "soup", "price": 6}, {"name": "stew", "price": 9}])
    >>> problem = Problem(Choice("lunch", dishes), objective=Objective(Term("lunch", "price")))
    >>> solve(problem).picks["lunch"]["name"], solve(problem, keep={"lunch": {"name": "stew", "price": 8}}).loss
    ('soup', 9)
    """
    problem = _vetted("solve", problem)
    report = read("solve", "on_solution", on_solution, optional(instance(Callable, "a function")))
    _refuse_foreign(problem, fixed := read("solve", "fixed", fixed, _picks) or {})
    problem = with_wishes(problem, wishes) if wishes else problem
    if tours_in(problem):
        from .search.local import load

        load()
    settings = _settings("solve", solver, seed, work, time_limit, cancel)
    problem = problem.with_fixed(fixed) if fixed else problem
    if read("solve", "keep", keep, _picks) is None:
        return run_planner(
            problem, planner, replace(settings, on_solution=report and _improving(problem, report)), proposer
        )
    if planner != "exact":
        raise ProblemError("solve: `keep` is the solver's work, so `planner` must be 'exact'.")
    return _nearest(problem, keep or {}, settings, report)


def check(problem: Problem, picks: Assignment) -> Verdict:
    """Judge whole or partial picks: rows (None for an empty optional choice) and integers, by name.

    Derived integers are worked out from the rest.

    >>> problem = Problem((), Rule("few", Linear(Term("staff"), at_most=2)), integers=Integer("staff", 0, 9))
    >>> print(check(problem, {"staff": 5}).violations[0])
    few: linear (5) fails by 3 at staff
    """
    problem = read("check", "problem", problem, _a_problem)
    _refuse_foreign(problem, read("check", "picks", picks, instance(Mapping, "picks by name")))
    return encoders.check(problem.rules, problem.completed(picks), problem.domains)


def explain(
    problem: Problem,
    *,
    rules: Sequence[str] | None = None,
    solver: SolverName = "cpsat",
    time_limit: float | None = None,
    cancel: Event | None = None,
) -> Explanation | None:
    """Say which of `rules` (by default, all) make a problem infeasible; None if it is not proved to be.

    >>> print(explain(Problem((), Rule("enough", Linear(Term("staff"), at_least=12)), integers=Integer("staff", 0, 9))))
    These rules cannot hold together: enough. Fixes: lower enough to 9.
    """
    names = [rule.name for rule in _vetted("explain", problem).rules]
    suspects = names if rules is None else read("explain", "rules", rules, each(text))
    if unknown := set(suspects) - set(names):
        raise ProblemError(f"There is no rule {min(unknown)!r}; there are: {', '.join(names)}.")
    return explained(problem, suspects, _settings("explain", solver, 0, None, time_limit, cancel))


def solutions(
    problem: Problem,
    count: int,
    *,
    differences: int | None = None,
    solver: SolverName = "cpsat",
    seed: int = 0,
    time_limit: float | None = None,
    cancel: Event | None = None,
) -> list[Result]:
    """Up to `count` solutions: each the best that differs from all before it in `differences` choices or more.

    The default is a third of the choices. Only the first can be `optimal`.
    """
    problem, found = _vetted("solutions", problem), list[Result]()
    settings = _settings("solutions", solver, seed, None, time_limit, cancel)
    differences = read("solutions", "differences", differences, optional(at_least(0)))
    differences = max(differences or ceil(len(problem.choices) / 3), 1)
    for left in range(read("solutions", "count", count, at_least(0)), 0, -1):
        unlike = [(result.picks, differences) for result in found]
        one = replace(settings, limit=settings.limit.part(1 / left)).solve(problem, unlike=unlike)
        if one.status == Status.NOT_FOUND and time_limit:  # Its share of the time was too little.
            one = settings.solve(problem, unlike=unlike)
        if one.picks is None:
            break
        status, bound = (Status.FEASIBLE, found[0].bound) if found else (one.status, one.bound)
        found.append(Result(status, one.picks, problem, one.loss, bound))
    return found


def _vetted(call: str, problem: Problem) -> Problem:
    options = sum(len(choice.table.rows) for choice in read(call, "problem", problem, _a_problem).choices)
    if options > MOST_OPTIONS:
        options -= sum(
            (len(names) - 1) * len(problem.choice[names[0]].table.rows) for names, _ in encoders.pools(problem)
        )
    if options > MOST_OPTIONS:
        raise ProblemError(f"{call}: `problem` has {options:,} options in all, and the limit is {MOST_OPTIONS:,}.")
    return problem


def _settings(
    call: str, solver: SolverName, seed: int, work: float | None, seconds: float | None, cancel: Event | None
) -> Settings:
    """The clock starts here, once the solver has been imported."""
    for name, amount, least in ("work", work, 0), ("time_limit", seconds, -inf):
        if amount is not None and not (isinstance(amount, Real) and amount >= least):
            raise ProblemError(f"{call}: `{name}` takes an amount, not {amount!r:.60}.")
    if cancel is not None and not hasattr(cancel, "is_set"):
        raise ProblemError(f"{call}: `cancel` takes an event, not {cancel!r:.60}.")
    encoders.load_solver(solver)
    limit = Limit.within(seconds, cancel, work)
    workers = 1 if limit.work < inf else os.process_cpu_count() or 1
    return Settings(solver, read(call, "seed", seed, whole), replace(limit, workers=workers))


def _improving(problem: Problem, report: Callable[[Result], object]) -> Report:
    best: list[tuple[int, ...]] = []

    def each_better(solution: Solution) -> None:
        result = Result(Status.FEASIBLE, solution.picks, problem, solution.loss, solution.bound)
        if not best or result.losses < best[-1]:
            best.append(result.losses)
            report(result)

    return each_better


def _nearest(
    problem: Problem, earlier: Assignment, settings: Settings, report: Callable[[Result], object] | None
) -> Result:
    derived = {one.name for one in problem.derived}
    names = [name for name in earlier if name in problem.domains and name not in derived]
    if earlier and not names:
        raise ProblemError("solve: `keep` names no choice or integer of this problem.")
    kept = {name: pick for name in names for pick in _successors(problem, name, earlier[name])}

    def result(solution: Solution) -> Result:
        picks, settled = solution.picks, solution.status in (Status.OPTIMAL, Status.INFEASIBLE)
        changes = (
            None if picks is None else tuple(name for name in names if name not in kept or picks[name] != kept[name])
        )
        stopped = "search complete" if settled else settings.limit.why_stopped
        return Result(solution.status, picks, problem, solution.loss, stopped=stopped, changes=changes)

    return result(settings.solve(problem, keep=kept, on_solution=report and (lambda one: report(result(one)))))


def _successors(problem: Problem, name: str, old: Any) -> list[Any]:
    """The pick that an earlier one has become, if there is one."""
    if _can_take(problem, name, old):
        return [old]
    key = next((key for key in ("id", "name") if isinstance(old, Mapping) and key in old), None)
    rows = (
        [row for row in problem.choice[name].table.rows if row.get(key) == old[key]]
        if key and name in problem.choice
        else []
    )
    return rows if len(rows) == 1 else []


def _can_take(problem: Problem, name: str, pick: Any) -> bool:
    return (name in problem.choice or isinstance(pick, int)) and pick in problem.domains[name]


def _refuse_foreign(problem: Problem, picks: Assignment) -> None:
    for name, pick in picks.items():
        if name not in problem.domains:
            raise ProblemError(f"There is no choice or integer {name!r}; there are: {', '.join(problem.domains)}.")
        if not _can_take(problem, name, pick):
            raise ProblemError(f"{name!r} cannot take {pick!r}.")
