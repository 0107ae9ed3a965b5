"""Split a problem into agents' tasks, by aspect or by period, around a valid plan: the outline.

The outline settles which optional choices are filled, and proves that each task's share of the rules can be met.
Whether a constraint is local to a task follows from the choices that it touches.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from ...constraints import Assignment, Cover, Linear, Problem, Rule, RunLength, Term, names_in
from ...encoders import breaches
from ..search.exact import Candidate
from ..search.ranking import Ranking, spent, upper_limits
from .menus import Menus, Slot, WholeMenus, runs_in

PAGE = 21  # slots
FIRM = "firm preferences"
REAL_CHOICE = 3  # A choice with fewer options than this does not count towards a proposer's share.


@dataclass(frozen=True, eq=False)
class Task:
    """One agent's work. `rules` are those that touch it, with its share in place of each total that it shares.

    The coordinator has two: to choose the skeleton and, where the solver does not, the allocation among `parts`.
    """

    role: Literal["aspect", "period", "coordinator", "allocation"]
    group: str
    slots: tuple[Slot, ...]
    empty: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    allowances: tuple[tuple[str, Linear], ...] = ()
    parts: tuple[Part, ...] = ()
    knows_of_others: bool = True

    def least(self, total: Linear) -> int:
        return sum(min(spent(total, slot.taking(row)) for row in slot.menu) for slot in self.slots)

    def most(self, total: Linear) -> int:
        return sum(max(spent(total, slot.taking(row)) for row in slot.menu) for slot in self.slots)

    @cached_property
    def pages(self) -> dict[Slot, Task]:
        """For each slot, the part of the task that a prompt shows with it, so that no prompt grows with the plan."""
        parts = (replace(self, slots=self.slots[first : first + PAGE]) for first in range(0, len(self.slots), PAGE))
        return {slot: part for part in parts for slot in part.slots}


class Part(NamedTuple):
    """A task that awaits its allowance: the sum that it spends, and how far short of it the last allowance fell."""

    task: Task
    total: Linear
    shortfall: int


Divide = Callable[[str, Linear, dict[Task, Linear]], dict[Task, Linear]]
"""From a rule's name, its limit and each task's terms of it, to the tasks' allowances."""

Owers = dict[int | str, str]
"""For each value of a cover, a choice of the task that must supply it."""


def with_firm_preferences(problem: Problem, outline: Assignment) -> Problem:
    """The problem with, as a rule, the firm preferences that the outline shows can be kept."""
    firm = tuple(
        one.constraint for one in problem.objective.preferences if one.firm and not breaches(one.constraint, outline)
    )
    return problem.with_rules(Rule(FIRM, firm)) if firm else problem


def split(
    ranking: Ranking,
    start: Candidate,
    by: Literal["aspect", "period"],
    divide: Divide | None,
    *,
    settled: Assignment | None = None,
    pruned: bool = True,
) -> list[Task]:
    """A task for each group that has choices not yet `settled`. Unless `pruned`, a menu is a whole table."""
    problem, outline, settled = ranking.problem, start.picks, settled or {}
    groups: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for whole_run in runs_in(problem, outline):
        if run := tuple(name for name in whole_run if name not in settled):
            groups[str(getattr(problem.choice[run[0]], by))].append(run)
    tasks, menus = [], Menus(ranking, outline) if pruned else WholeMenus(ranking)
    for group, runs in groups.items():
        slots = menus.slots([run for run in runs if outline[run[0]] is not None])
        tasks.append(Task(by, group, slots, tuple(run[0] for run in runs if outline[run[0]] is None)))
    constraints = [one for rule in problem.rules for one in rule.constraints]
    touched = {id(one): set(names_in(one)) for one in constraints}
    owers = {
        id(cover): _first_to_cover(cover, outline) if start.valid else _dealt(cover, tasks, settled)
        for cover in constraints
        if isinstance(cover, Cover)
    }
    tasks = [_with_rules(task, problem.rules, touched, owers) for task in tasks]
    shares = [
        (name, limit, divide(name, limit, _sums(limit, tasks))) for name, limit in upper_limits(problem) if divide
    ]
    return [
        _with_allowances(task, [(name, limit, parts[task]) for name, limit, parts in shares if task in parts])
        for task in tasks
    ]


def _sums(limit: Linear, tasks: list[Task]) -> dict[Task, Linear]:
    """The terms of `limit` that fall to each task."""
    owner = {name: task for task in tasks for slot in task.slots for name in slot.names}
    terms = {task: list[Term]() for task in tasks}
    for term in (term for term in limit.terms if term.name in owner):
        terms[owner[term.name]].append(term)
    return {task: Linear(tuple(own)) for task, own in terms.items() if own}


def _first_to_cover(cover: Cover, outline: Assignment) -> Owers:
    return {value: name for name in reversed(cover.choices) for value in cover.covered_by(outline[name])}


def _dealt(cover: Cover, tasks: list[Task], settled: Assignment) -> Owers:
    """Without an outline, the values still missing go in turn to the tasks that list them."""
    owers, done = {}, {value for name in cover.choices for value in cover.covered_by(settled.get(name))}
    for turn, value in enumerate(value for value in cover.values if value not in done):
        slots = ((task, slot) for task in tasks for slot in task.slots if slot.names[0] in cover.choices)
        listing = {task: slot for task, slot in slots if any(value in cover.covered_by(row) for row in slot.menu)}
        if listing:
            owers[value] = list(listing.values())[turn % len(listing)].names[0]
    return owers


def _with_rules(task: Task, rules: Sequence[Rule], touched: dict[int, set[str]], owers: dict[int, Owers]) -> Task:
    own = {name for slot in task.slots for name in slot.names} | set(task.empty)
    local = []
    for rule in rules:
        touching = [one for one in rule.constraints if not own.isdisjoint(touched[id(one)])]
        constraints = [_owed(one, own, owers[id(one)]) if isinstance(one, Cover) else one for one in touching]
        # Outside an outline nothing continues a slot's run, so the task can judge its length alone.
        runs = [(one, slot) for one in touching if isinstance(one, RunLength) for slot in task.slots if not slot.pruned]
        constraints += [replace(one, choices=slot.names) for one, slot in runs if slot.names[0] in one.choices]
        if constraints:
            local.append(Rule(rule.name, tuple(constraints)))
    return replace(task, rules=tuple(local))


def _with_allowances(task: Task, shares: list[tuple[str, Linear, Linear]]) -> Task:
    """`shares` are a rule's name, a limit of that rule, and the allowance that takes the limit's place."""
    allowance = {id(limit): own for _, limit, own in shares}
    rules = (Rule(rule.name, tuple(allowance.get(id(one), one) for one in rule.constraints)) for rule in task.rules)
    return replace(task, rules=tuple(rules), allowances=tuple((name, own) for name, _, own in shares))


def _owed(cover: Cover, own: set[str], owers: Owers) -> Cover:
    values = tuple(value for value in cover.values if owers.get(value) in own)
    return Cover(tuple(name for name in cover.choices if name in own), cover.column, values)
