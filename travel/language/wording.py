"""The words in which travel agents are briefed. Every token here is paid for on every plan, so they are few."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from ...constraints import AllDifferent, Cover, Linear, Row, names_in
from ...engine import Feedback, Part, Slot, Task
from ...llm import Message
from ..phrases import counted, joined, major, money, one_line
from ..problem.choices import day_and_slot, kind_of
from ..problem.hours import spelled
from ..problem.requirements import described, many
from ..request.request import Request
from ..tables.cells import MINOR_UNITS

SHORT_NAME, SHORTER_NAME = 22, 13  # Characters, on a pruned menu and on a whole one.
ROLES = {
    "aspect": "You plan one part of a trip. Other agents plan the rest from the same budget, so leave them room.",
    "period": "You plan one day of a trip, within that day's budget. Other agents plan the other days.",
    "coordinator": "You choose the route of a trip.",
    "allocation": "You divide a trip's budget. Give each day a tiny, small, medium, large or huge part.",
}
# Answers have the form of the list, which is what lets a very small model follow its order.
PLANNING_EXAMPLE = (
    "Spend up to $90.\nFood, best first:\n- Nonna 4.8 $20\n- Blue Door 4.6 $25\n- The "
    "Grill 4.5 $30\n- Pit Stop 3.1 $70",
    "- Nonna\n- Blue Door\n- The Grill\n",
)
WHOLE_MENU_EXAMPLE = (
    "Food in Bath, best first:\n- $20 Nonna\n- $70 Pit Stop\n- $25 Blue Door\nSpend up to $50.",
    "lunch: $20 Nonna\ndinner: $25 Blue Door\n",
)
EXAMPLES = {
    "coordinator": ("Routes, best first:\n- Bath (2)\n- York (2)", "- Bath (2)\n"),
    "allocation": (
        "Spend up to $900.\nDay 1: 1 journey, 2 nights, from $400\nDay 2: 3 meals, from $50",
        "Day 1, 1 journey, 2 nights: large\nDay 2, 3 meals: tiny\n",
    ),
}
TOLD_ANYWAY = ("budget", "cuisine")
NOUNS = {"leg": "journey", "stay": "night", "restaurant": "meal", "sight": "sight"}
HEADINGS = {"leg": "Ways", "stay": "Beds", "restaurant": "Food", "sight": "Sights"}


class TravelWording:
    def __init__(self, request: Request, currency: str) -> None:
        self._request, self._currency = request, currency
        self._needs = {rule: words for rule, words in described(request, currency).items() if rule not in TOLD_ANYWAY}
        self.task = cache(self.task)  # type: ignore[method-assign]
        self._names = cache(self._short_names)

    def preamble(self, task: Task) -> tuple[Message, ...]:
        example = EXAMPLES.get(task.role) or (PLANNING_EXAMPLE if _is_pruned(task) else WHOLE_MENU_EXAMPLE)
        role = ROLES[task.role] if task.knows_of_others else ROLES[task.role].partition(" Other")[0]
        return Message("system", role), Message("user", example[0]), Message("assistant", example[1])

    def task(self, task: Task) -> str:
        lines = [f"Spend up to {self._money(limit.at_most)}." for _, limit in task.allowances if limit.at_most]
        if task.role == "allocation":
            return "\n".join([*lines, *map(self._day, task.parts)])
        covers = (
            one for rule in task.rules if rule.name == "cuisine" for one in rule.constraints if isinstance(one, Cover)
        )
        lines += [f"Include {joined(map(str, cover.values))} food." for cover in covers if cover.values]
        if task.role == "coordinator" or _is_pruned(task):
            lines += [f"The traveller says: {one_line(wish)}" for wish in self._request.requirements.wishes]
        if _is_pruned(task):
            return "\n".join([*lines, *self._menus(task)])
        # The solver has seen to none of the needs, so they are stated, and last, where a small model minds them.
        asked = {name for slot in task.slots if len(slot.menu) > 1 for name in slot.names}
        at_stake = {rule.name for rule in task.rules for one in rule.constraints if asked.intersection(names_in(one))}
        needs = [words for rule, words in self._needs.items() if rule in at_stake]
        return "\n".join([*self._menus(task), *(f"We need: {need}." for need in needs), *lines])

    def cue(self, task: Task, slot: Slot) -> str:
        if task.role == "allocation":
            day = next(part.task for part in task.parts if part.task.group == slot.names[0])
            return f"Day {day.group}, {_contents(day)}:"
        return "-" if slot.pruned else f"{day_and_slot(slot.names[0])[1].rstrip('123')}:"

    def number(self, slot: Slot, row: Row) -> str:
        """A bed's or a leg's name says nothing of its worth, and a small model would choose by its first word."""
        return f"{slot.menu.index(row) + 1}. " if slot.pruned and ("moves" in row or "room_type" in row) else ""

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

    def _money(self, amount: int) -> str:
        return money(amount // MINOR_UNITS, self._currency)

    def _day(self, part: Part) -> str:
        short = f", {self._money(part.shortfall)} short" if part.shortfall else ""
        return f"Day {part.task.group}: {_contents(part.task)}, from {self._money(part.task.least(part.total))}{short}"

    def _menus(self, task: Task) -> Iterator[str]:
        """Menus with one row are left out, since nobody is asked about them."""
        for slot in {id(slot.menu): slot for slot in task.slots if len(slot.menu) > 1}.values():
            heading = "Routes" if task.role == "coordinator" else HEADINGS[kind_of(slot.names[0])]
            yield f"{heading}{'' if slot.pruned else _whereabouts(slot)}, best first:"
            for row in slot.menu:
                yield f"- {self.number(slot, row)}{self.spell(slot, row)}{self._facts(slot, row)}"

    def _by_facts(self, slot: Slot, row: Row) -> str:
        """What the rules read comes first, so that a model can hold to a need word by word as it spells the row."""
        request, kind = self._request, kind_of(slot.names[0])
        price = self._money(row["cost"] * len(slot.names)) if row["cost"] else ""
        wanted = {
            one for field in ("must_see", "cuisine", "sight_types", "stay_features") for one in many(request.get(field))
        }
        facts = [one for one in (*(row.get("cuisines") or ()), *(row.get("tags") or ())) if one in wanted]
        if kind == "leg":
            facts += [_label(row).replace(" at ", f" {price} at ")]
        elif kind == "stay":
            facts += [f"min {row['minimum_nights']}"]
            facts += [(row["room_type"] or "any").split()[0].lower()] if request.get("room_type") else []
            facts += [counted(row["beds"] or 0, "bed")] if request.get("beds") else []
            for need in many(request.get("house_rule")):
                facts.append(
                    f"{'no' if row['forbids'] is None or need in row['forbids'] else 'with'} {need.split()[0]}"
                )
            facts += [price, row["name"] if row["name"] in wanted else ""]
        else:
            facts += [price, _shortened(row["name"], SHORT_NAME if row["name"] in wanted else SHORTER_NAME)]
        return " ".join(filter(None, facts))

    def _short_names(self, slot: Slot) -> dict[int, str]:
        names = [_label(row) if slot.pruned else self._by_facts(slot, row) for row in slot.menu]
        repeated = {name for name, count in Counter(names).items() if count > 1}
        return {
            id(row): f"{name} {place}" if name in repeated else name
            for place, (row, name) in enumerate(zip(slot.menu, names, strict=True), 1)
        }

    def _facts(self, slot: Slot, row: Row) -> str:
        if "cost" not in row or not slot.pruned:
            return ""
        facts = [f"{row['rating'] / 10:g}"] if row.get("rating") else []
        facts += [self._money(row["cost"])] if row["cost"] else []
        if kind_of(slot.names[0]) == "restaurant":
            facts += [
                cuisine
                for cuisine in self._request.local_constraint.cuisine or ()
                if cuisine in (row["cuisines"] or ())
            ]
        return "".join(f" {fact}" for fact in facts)


def _contents(task: Task) -> str:
    nouns = Counter(NOUNS[kind_of(name)] for slot in task.slots if len(slot.menu) > 1 for name in slot.names)
    return ", ".join(counted(count, noun) for noun, count in nouns.items())


def _is_pruned(task: Task) -> bool:
    return all(slot.pruned for slot in task.slots)


def _whereabouts(slot: Slot) -> str:
    row = slot.menu[0]
    nights = f" for {counted(len(slot.names), 'night')}" if "room_type" in row else ""
    return f" to {row['reaches']}" if "moves" in row else f" in {row['city']}{nights}"


def _label(row: Row) -> str:
    if "mode" in row:
        return (
            f"{'drive' if row['mode'] == 'self-driving' else row['mode']} at "
            f"{spelled(row['departs']).removeprefix('0')}"
        )
    return _shortened(row["name"]) if "id" in row else row["name"]


def _shortened(name: str, longest: int = SHORT_NAME) -> str:
    name = one_line(name)
    name = name.title() if name.isupper() else name  # Capitals take about twice the tokens.
    if len(name) <= longest:
        return name
    return re.sub(r"\W+$", "", name[: longest + 1].rpartition(" ")[0]) or name[:longest]
