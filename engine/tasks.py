"""Split a problem into agents' tasks, by aspect or by period, around a valid plan: the outline.

The outline settles which optional choices are filled, and proves that each task's share of the rules can be met.
Whether a constraint is local to a task follows from the choices that it touches.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ..constraints import Assignment, Constraint, Cover, Linear, Problem, Rule, names_in
from ..encoders import breaches
from .menus import Menus, Slot, runs_in
from .ranking import Ranking, spent, upper_limits

PAGE = 21  # slots
FIRM = "firm preferences"
REAL_CHOICE = 3  # A choice with fewer options than this does not count towards a proposer's share.


@dataclass(frozen=True, eq=False)
class Task:
    """One agent's work. `rules` are those that touch it, with its share in place of each total that it shares."""

    role: Literal["aspect", "period", "coordinator"]
    group: str
    slots: tuple[Slot, ...]
    empty: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    allowances: tuple[tuple[str, Linear], ...] = ()

    @cached_property
    def pages(self) -> dict[Slot, "Task"]:
        """For each slot, the part of the task that a prompt shows with it, so that no prompt grows with the plan."""
        parts = (replace(self, slots=self.slots[first : first + PAGE]) for first in range(0, len(self.slots), PAGE))
        return {slot: part for part in parts for slot in part.slots}


def with_firm_preferences(problem: Problem, outline: Assignment) -> Problem:
    """The problem with, as a rule, the firm preferences that the outline shows can be kept."""
    firm = tuple(
        one.constraint for one in problem.objective.preferences if one.firm and not breaches(one.constraint, outline)
    )
    return problem.with_rules(Rule(FIRM, firm)) if firm else problem


def split(
    ranking: Ranking,
    outline: Assignment,
    by: Literal["aspect", "period"],
    *,
    settled: Iterable[str] = (),
    reserve: Mapping[Linear, int] | None = None,
) -> list[Task]:
    """A task for each group that has choices not yet `settled`. `reserve` is kept out of the allowances."""
    problem, done = ranking.problem, set(settled)
    groups: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for run in runs_in(problem, outline):
        if run[0] not in done:
            groups[str(getattr(problem.choice[run[0]], by))].append(run)
    tasks, menus = [], Menus(ranking, outline)
    for group, runs in groups.items():
        slots = menus.slots([run for run in runs if outline[run[0]] is not None])
        tasks.append(Task(by, group, slots, tuple(run[0] for run in runs if outline[run[0]] is None)))
    shares = [
        (name, _divide(limit, outline, tasks, (reserve or {}).get(limit, 0))) for name, limit in upper_limits(problem)
    ]
    rules = problem.rules
    touched = {id(one): set(names_in(one)) for rule in rules for one in rule.constraints}
    return [
        _with_rules(task, rules, touched, outline, [(name, parts[task]) for name, parts in shares if task in parts])
        for task in tasks
    ]


def _divide(limit: Linear, outline: Assignment, tasks: list[Task], reserve: int) -> dict[Task, Linear]:
    """Each task gets what the outline spends on it, and the slack in proportion to what its menus could use."""
    parts, headroom = {}, {}
    for task in tasks:
        names = {name for slot in task.slots for name in slot.names}
        if (part := Linear(tuple(term for term in limit.terms if term.name in names))).terms:
            dearest = sum(max(spent(part, slot.taking(row)) for row in slot.menu) for slot in task.slots)
            parts[task], headroom[task] = part, dearest - spent(part, outline)
    wanted = sum(headroom.values())
    slack = min(max((limit.at_most or 0) - reserve - spent(limit, outline), 0), wanted)
    return {
        task: replace(part, at_most=spent(part, outline) + slack * headroom[task] // max(wanted, 1))
        for task, part in parts.items()
    }


def _with_rules(
    task: Task,
    rules: Sequence[Rule],
    touched: dict[int, set[str]],
    outline: Assignment,
    allowances: list[tuple[str, Linear]],
) -> Task:
    own = {name for slot in task.slots for name in slot.names} | set(task.empty)
    local = []
    for rule in rules:
        touching = [one for one in rule.constraints if not own.isdisjoint(touched[id(one)])]
        constraints: list[Constraint] = [
            _owed(one, own, outline) if isinstance(one, Cover) else one for one in touching
        ]
        if rule.name in dict(allowances):
            constraints = [one for one in constraints if not (isinstance(one, Linear) and one.at_least is None)]
            constraints += [allowance for name, allowance in allowances if name == rule.name]
        if constraints:
            local.append(Rule(rule.name, tuple(constraints)))
    return replace(task, rules=tuple(local), allowances=tuple(allowances))


def _owed(cover: Cover, own: set[str], outline: Assignment) -> Cover:
    """A task owes the values that its own choices are the first to cover in the outline."""
    first = {value: name for name in reversed(cover.choices) for value in cover.covered_by(outline[name])}
    values = tuple(value for value in cover.values if first.get(value) in own)
    return Cover(tuple(name for name in cover.choices if name in own), cover.column, values)
