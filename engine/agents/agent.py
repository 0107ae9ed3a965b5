"""An agent works through one task, by putting questions to a proposer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from operator import itemgetter
from typing import Any

from ...constraints import Assignment, Constraint, Linear, Row, Term, Violation, names_in
from ...encoders import breaches, check
from ..search.ranking import Ranking, is_total, spent
from .menus import Slot
from .questions import Answer, Feedback, Question, Work
from .tasks import REAL_CHOICE, Task


@dataclass(eq=False)
class Agent:
    """One attempt at a task. `proposed` names the choices in which the proposer had a say.

    With a `ranking`, it offers only the rows that the rules and the objective favour; without, whole menus.
    `earlier_rounds` were spent on the same part by the agents that it replaces.
    """

    task: Task
    ranking: Ranking | None = None
    temperature: float = 0.0
    picks: dict[str, Any] = field(default_factory=dict)
    proposed: set[str] = field(default_factory=set)
    history: tuple[Answer | Feedback, ...] = ()
    earlier_rounds: int = 0

    def draft(self) -> Work:
        """Fill each slot in turn, from the rows that keep the rules and leave enough allowance for the rest."""
        self.picks |= dict.fromkeys(self.task.empty)
        if not self.ranking:
            return (yield from self.fill(self.task.slots))
        checks: dict[str, list[Constraint]] = defaultdict(list)
        for constraint in (one for rule in self.task.rules for one in rule.constraints):
            # Covers are left to verification, and allowances to the purses.
            if not is_total(constraint) or (isinstance(constraint, Linear) and constraint not in self._purses):
                for name in names_in(constraint):
                    checks[name].append(constraint)
        for position, slot in enumerate(self.task.slots):
            touching = {id(one): one for name in slot.names for one in checks[name]}.values()
            trials = ((row, self.picks | slot.taking(row)) for row in slot.menu)
            rows = [row for row, trial in trials if not any(breaches(one, trial) for one in touching)] or list(
                slot.menu
            )
            affordable = [
                row for row in rows if all(purse.affords(position, row, self.picks) for purse in self._purses.values())
            ]
            yield from self._ask(slot, affordable or rows)

    def fill(self, slots: Iterable[Slot]) -> Work:
        for slot in slots:
            yield from self._ask(slot, list(slot.menu))

    @cached_property
    def _purses(self) -> dict[Linear, _Purse]:
        return {allowance: _Purse(allowance, self.task.slots) for _, allowance in self.task.allowances}

    def violations(self, shared: Assignment | None = None) -> tuple[Violation, ...]:
        return check(self.task.rules, {**(shared or {}), **self.picks}).violations

    def mend(self, violation: Violation, shared: Assignment | None = None) -> Generator[Question, int, bool]:
        """Pick one slot again, among rows that lessen the violation and worsen nothing. False if there is none."""
        slots = [slot for slot in self.task.slots if not set(slot.names).isdisjoint(violation.breach.culprits)]
        if not self.ranking:
            return (yield from self._pick_again(self._most_to_blame(slots, violation), Feedback(violation)))
        base = dict(shared or {})

        def amounts(picks: Assignment) -> Counter[str]:
            found = check(self.task.rules, base | dict(picks)).violations
            return sum((Counter({one.rule: one.breach.amount}) for one in found), Counter[str]())

        before = amounts(self.picks)

        def helps(picks: Assignment) -> bool:
            return (after := amounts(picks)) <= before and after[violation.rule] < before[violation.rule]

        return (yield from self._change(slots, helps, Feedback(violation)))

    def vary(self, others: Sequence[Assignment]) -> Generator[Question, int, bool]:
        """Change one slot so that the subplan stays valid and is none of `others`. False if that cannot be done."""

        def is_new(picks: Assignment) -> bool:
            return picks not in others and not check(self.task.rules, picks).violations

        if not self.ranking:
            return (yield from self._pick_again(self._in_turn(self.task.slots), Feedback(None)))
        return (yield from self._change(self.task.slots, is_new, Feedback(None)))

    def blame(self, violation: Violation) -> int:
        """How much of a violation lies in picks that this agent could change."""
        return sum(self._blame(slot, violation) for slot in self.task.slots)

    @property
    def refinements(self) -> int:
        own = sum(isinstance(turn, Feedback) and turn.violation is not None for turn in self.history)
        return self.earlier_rounds + own

    def _blame(self, slot: Slot, violation: Violation) -> int:
        constraint = violation.breach.constraint
        if len(slot.menu) < 2 or set(slot.names).isdisjoint(violation.breach.culprits):
            return 0
        if isinstance(constraint, Linear) and constraint.at_least is None:
            return spent(constraint, slot.taking(self.picks[slot.names[0]]))
        return 1

    def _most_to_blame(self, slots: Sequence[Slot], violation: Violation) -> Slot | None:
        most = max((self._blame(slot, violation) for slot in slots), default=0)
        return self._in_turn([slot for slot in slots if self._blame(slot, violation) == most])

    def _in_turn(self, slots: Sequence[Slot]) -> Slot | None:
        """The last slot that has another row, and one further back at each retry."""
        slots = [slot for slot in reversed(slots) if len(slot.menu) > 1]
        return slots[(len(self.history) - len(self.task.slots)) // 2 % len(slots)] if slots else None

    def _pick_again(self, slot: Slot | None, why: Feedback) -> Generator[Question, int, bool]:
        if slot:
            self.history += (why,)
            yield from self._ask(slot, [row for row in slot.menu if row is not self.picks[slot.names[0]]])
        return slot is not None

    def _change(
        self, slots: Sequence[Slot], accepts: Callable[[Assignment], bool], why: Feedback
    ) -> Generator[Question, int, bool]:
        offers = [
            (slot, [row for row in slot.menu if accepts(self.picks | slot.taking(row))]) for slot in reversed(slots)
        ]
        slot, rows = max(offers, key=lambda offer: min(len(offer[1]), 2), default=(None, []))
        if not slot or not rows:
            return False
        self.history += (why,)
        yield from self._ask(slot, rows)
        return True

    def _favoured(self, ranking: Ranking, slot: Slot, rows: list[Row]) -> list[Row]:
        """The rows that, with the preferences that they break, are within the tolerance of the best."""
        name = slot.names[0]
        priced = [
            (ranking.penalty(name, self.picks | slot.taking(row)) + ranking.own_loss(name, row), row) for row in rows
        ]
        priced.sort(key=itemgetter(0))
        return [row for price, row in priced if round(price - priced[0][0]) <= ranking.problem.objective.tolerance]

    def _ask(self, slot: Slot, rows: list[Row]) -> Work:
        options = tuple(self._favoured(self.ranking, slot, rows) if self.ranking else rows)
        row = options[0]
        self.proposed -= set(slot.names)
        if len(options) > 1:
            answer = yield Question(self.task, self.history, slot, options, self.temperature)
            if answer in range(len(options)):  # Any other answer is nonsense, and the best option stands in.
                row = options[answer]
                self.proposed |= set(slot.names)
        self.picks |= slot.taking(row)
        self.history += (Answer(slot, row),)

    def __str__(self) -> str:
        rows = (self.picks[slot.names[0]] for slot in self.task.slots)
        return "; ".join(" ".join(str(row.get("name", row)).split()) for row in rows) or "nothing"


class _Purse:
    """An allowance, with what each row of each slot would take from it."""

    def __init__(self, allowance: Linear, slots: Sequence[Slot]) -> None:
        self._limit, self._slots = allowance.at_most or 0, slots
        terms: dict[str, list[Term]] = defaultdict(list)
        for term in allowance.terms:
            terms[term.name].append(term)
        costs = (
            [(sum(term.value(row) for name in slot.names for term in terms[name]), id(row)) for row in slot.menu]
            for slot in slots
        )
        self._costs = [{row: cost for cost, row in sorted(priced, key=itemgetter(0))} for priced in costs]

    def affords(self, position: int, row: Row, picks: Assignment) -> bool:
        """Whether `row` can fill the slot at `position` if the later slots take the cheapest rows not yet used."""
        chosen = [id(picks[slot.names[0]]) for slot in self._slots[:position]] + [id(row)]
        needed, used = sum(map(dict.__getitem__, self._costs, chosen, strict=False)), set(chosen)
        for costs in self._costs[position + 1 :]:
            cheapest = next(filterfalse(used.__contains__, costs), None) or next(iter(costs))
            needed += costs[cheapest]
            used.add(cheapest)
        return needed <= self._limit


def picks_of(agents: Iterable[Agent]) -> dict[str, Any]:
    return {name: pick for agent in agents for name, pick in agent.picks.items()}


def credit(agents: Iterable[Agent], final: Assignment) -> dict[str, bool]:
    """For each choice that had several options, whether it stands in `final` as the proposer picked it."""
    real = [
        (agent, name)
        for agent in agents
        for slot in agent.task.slots
        if slot.options >= REAL_CHOICE
        for name in slot.names
    ]
    return {name: name in agent.proposed and agent.picks[name] == final[name] for agent, name in real}
