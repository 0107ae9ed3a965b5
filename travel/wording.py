"""The words in which travel agents are briefed. Every token here is paid for on every plan, so they are few."""

import re
from collections import Counter
from functools import cache

from ..constraints import AllDifferent, Cover, Linear, Row
from ..engine import Feedback, Slot, Task
from ..llm import Message
from .cells import MINOR_UNITS
from .choices import kind_of
from .hours import spelled
from .phrases import joined, major, money, one_line
from .request import Request

SHORT_NAME = 22  # characters
ROLES = {
    "aspect": "You plan one part of a trip. Other agents plan the rest from the same budget, so leave them room.",
    "period": "You plan one day of a trip, within that day's budget. Other agents plan the other days.",
    "coordinator": "You choose the route of a trip.",
}
# Answers have the form of the list, which is what lets a very small model follow its order.
PLANNING_EXAMPLE = (
    "Spend up to $90.\nFood, best first:\n- Nonna 4.8 $20\n- Blue Door 4.6 $25\n- The "
    "Grill 4.5 $30\n- Pit Stop 3.1 $70",
    "- Nonna\n- Blue Door\n- The Grill\n",
)
ROUTE_EXAMPLE = ("Routes, best first:\n- Bath (2)\n- York (2)", "- Bath (2)\n")
HEADINGS = {"leg": "Ways", "stay": "Beds", "restaurant": "Food", "sight": "Sights"}


class TravelWording:
    def __init__(self, request: Request, currency: str) -> None:
        self._request, self._currency = request, currency
        self.task = cache(self.task)  # type: ignore[method-assign]
        self._names = cache(self._short_names)

    def preamble(self, task: Task) -> tuple[Message, ...]:
        question, answer = ROUTE_EXAMPLE if task.role == "coordinator" else PLANNING_EXAMPLE
        return Message("system", ROLES[task.role]), Message("user", question), Message("assistant", answer)

    def task(self, task: Task) -> str:
        """Menus with one row are left out, since nobody is asked about them."""
        lines = [
            f"Spend up to {money((limit.at_most or 0) // MINOR_UNITS, self._currency)}."
            for _, limit in task.allowances
            if limit.at_most
        ]
        covers = (
            one for rule in task.rules if rule.name == "cuisine" for one in rule.constraints if isinstance(one, Cover)
        )
        lines += [f"Include {joined(map(str, cover.values))} food." for cover in covers if cover.values]
        if task.role == "coordinator":
            lines += [f"The traveller says: {one_line(wish)}" for wish in self._request.requirements.wishes]
        menus = {id(slot.menu): slot for slot in task.slots if len(slot.menu) > 1}
        for slot in menus.values():
            lines.append(f"{'Routes' if task.role == 'coordinator' else HEADINGS[kind_of(slot.names[0])]}, best first:")
            lines += [f"- {self.number(slot, row)}{self.spell(slot, row)}{self._facts(slot, row)}" for row in slot.menu]
        return "\n".join(lines)

    def cue(self, task: Task, slot: Slot) -> str:
        return "-"

    def number(self, slot: Slot, row: Row) -> str:
        """A bed's or a leg's name says nothing of its worth, and a small model would choose by its first word."""
        return f"{slot.menu.index(row) + 1}. " if "moves" in row or "room_type" in row else ""

    def spell(self, slot: Slot, row: Row) -> str:
        return self._names(slot)[id(row)]

    def feedback(self, feedback: Feedback) -> str:
        if feedback.violation is None:
            return "That plan is taken. Change one pick."
        breach = feedback.violation.breach
        if isinstance(breach.constraint, Cover):
            return f"{one_line(str(breach.subject))} is missing. Change one pick."
        if isinstance(breach.constraint, AllDifferent):
            return f"{_shortened(str(breach.subject).rpartition(',')[0])} is taken. Change it."
        if isinstance(breach.constraint, Linear) and breach.constraint.terms[0].column == "cost":
            return f"That is {money(major(breach.amount), self._currency)} too much. Change one pick."
        return f"That breaks the rule of {feedback.violation.rule.replace('_', ' ')}. Change one pick."

    def _short_names(self, slot: Slot) -> dict[int, str]:
        names = [_label(row) for row in slot.menu]
        repeated = {name for name, count in Counter(names).items() if count > 1}
        return {
            id(row): f"{name} {place}" if name in repeated else name
            for place, (row, name) in enumerate(zip(slot.menu, names, strict=True), 1)
        }

    def _facts(self, slot: Slot, row: Row) -> str:
        if "cost" not in row:
            return ""
        facts = [f"{row['rating'] / 10:g}"] if row.get("rating") else []
        facts += [money(row["cost"] // MINOR_UNITS, self._currency)] if row["cost"] else []
        if kind_of(slot.names[0]) == "restaurant":
            facts += [
                cuisine
                for cuisine in self._request.local_constraint.cuisine or ()
                if cuisine in (row["cuisines"] or ())
            ]
        return "".join(f" {fact}" for fact in facts)


def _label(row: Row) -> str:
    if "mode" in row:
        return (
            f"{'drive' if row['mode'] == 'self-driving' else row['mode']} at "
            f"{spelled(row['departs']).removeprefix('0')}"
        )
    return _shortened(row["name"]) if "id" in row else row["name"]


def _shortened(name: str) -> str:
    name = one_line(name)
    name = name.title() if name.isupper() else name  # Capitals take about twice the tokens.
    return (
        re.sub(r"\W+$", "", name[: SHORT_NAME + 1].rpartition(" ")[0]) or name[:SHORT_NAME]
        if len(name) > SHORT_NAME
        else name
    )
