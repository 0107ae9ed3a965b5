"""Agents: each works through a task by putting questions to a proposer, and many are answered together."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple, Protocol

from ..constraints import Assignment, Linear, Row, Violation
from ..encoders import breaches, check
from .ranking import Ranking, is_total
from .settings import Settings
from .tasks import REAL_CHOICE, Slot, Task, spent


class Answer(NamedTuple):
    slot: Slot
    row: Row


class Feedback(NamedTuple):
    """Why a subplan was sent back: a violation or, if None, that it repeats another subplan."""

    violation: Violation | None


class Question(NamedTuple):
    """Which of `options`, two or more rows ordered best first by the objective, should fill `slot`?"""

    task: Task
    history: tuple[Answer | Feedback, ...]
    slot: Slot
    options: tuple[Row, ...]
    temperature: float


class Proposer(Protocol):
    def session(self) -> AbstractContextManager[Any]:
        """Entered once for each plan."""
        ...

    def propose(self, questions: Sequence[Question], random: Random) -> Sequence[int]:
        """For each question, the position of one of its options."""
        ...


Work = Generator[Question, int, None]


def run_together(works: Iterable[Work], proposer: Proposer, random: Random, settings: Settings) -> None:
    """Advance all `works` in step, so that each round of questions is one batch."""
    waiting = {work: question for work in works if (question := next(work, None))}
    while waiting:
        questions = list(waiting.values())
        answers = [0] * len(questions) if settings.out_of_time else proposer.propose(questions, random)
        for work, answer in zip(list(waiting), answers, strict=True):
            try:
                waiting[work] = work.send(answer)
            except StopIteration:
                del waiting[work]


@dataclass(eq=False)
class Agent:
    """One attempt at a task. `proposed` names the choices in which the proposer had a say."""

    task: Task
    ranking: Ranking
    temperature: float = 0.0
    picks: dict[str, Any] = field(default_factory=dict)
    proposed: set[str] = field(default_factory=set)
    history: tuple[Answer | Feedback, ...] = ()

    def draft(self) -> Work:
        """Fill each slot in turn, from the rows that keep the rules and leave enough allowance for the rest."""
        self.picks |= dict.fromkeys(self.task.empty)
        checks = [one for rule in self.task.rules for one in rule.constraints if not is_total(one)]
        checks += [one for rule in self.task.rules if rule.name == "firm_preferences" for one in rule.constraints]
        for position, slot in enumerate(self.task.slots):
            trials = [(row, self.picks | slot.taking(row)) for row in slot.menu]
            trials = [
                (row, trial) for row, trial in trials if not any(breaches(one, trial) for one in checks)
            ] or trials
            later = self.task.slots[position + 1 :]
            affordable = [
                row for row, trial in trials if all(_affords(one, trial, later) for _, one in self.task.allowances)
            ]
            yield from self._ask(slot, affordable or [row for row, _ in trials])

    def violations(self, shared: Assignment | None = None) -> tuple[Violation, ...]:
        return check(self.task.rules, {**(shared or {}), **self.picks}).violations

    def mend(self, violation: Violation, shared: Assignment | None = None) -> Generator[Question, int, bool]:
        """Pick one slot again, among rows that lessen the violation and worsen nothing. False if there is none."""
        base = dict(shared or {})

        def amounts(picks: Assignment) -> Counter[str]:
            found = check(self.task.rules, base | dict(picks)).violations
            return sum((Counter({one.rule: one.breach.amount}) for one in found), Counter[str]())

        before = amounts(self.picks)

        def helps(picks: Assignment) -> bool:
            return (after := amounts(picks)) <= before and after[violation.rule] < before[violation.rule]

        slots = [slot for slot in self.task.slots if not set(slot.names).isdisjoint(violation.breach.culprits)]
        return (yield from self._change(slots, helps, Feedback(violation)))

    def vary(self, others: Sequence[Assignment]) -> Generator[Question, int, bool]:
        """Change one slot so that the subplan stays valid and is none of `others`. False if that cannot be done."""

        def is_new(picks: Assignment) -> bool:
            return picks not in others and not check(self.task.rules, picks).violations

        return (yield from self._change(self.task.slots, is_new, Feedback(None)))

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

    def _ask(self, slot: Slot, rows: list[Row]) -> Work:
        """Offer the rows that keep the objective's preferences, or the two best where fewer do."""
        name = slot.names[0]
        priced = [(self.ranking.penalty(name, self.picks | slot.taking(row)), row) for row in rows]
        priced.sort(key=lambda pair: pair[0] + self.ranking.own_loss(name, pair[1]))
        least = min(penalty for penalty, _ in priced)
        keeping = [row for penalty, row in priced if penalty == least]
        options = tuple(keeping if len(keeping) > 1 else [row for _, row in priced[:2]])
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


def _affords(allowance: Linear, picks: Assignment, later: Sequence[Slot]) -> bool:
    """Whether the allowance still holds if the later slots take the cheapest rows not yet used."""
    needed, used = spent(allowance, picks), set(map(id, picks.values()))
    for slot in later:
        terms = [term for term in allowance.terms if term.name in slot.names]
        rows = [row for row in slot.menu if id(row) not in used] or slot.menu
        cost, cheapest = min((sum([term.value(row) for term in terms]), id(row)) for row in rows)
        needed += cost
        used.add(cheapest)
    return needed <= (allowance.at_most or 0)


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
