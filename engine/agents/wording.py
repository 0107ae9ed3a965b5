"""Agents' questions in words, for a language model."""

from typing import Protocol

from ...constraints import Row
from ...llm import Ask, Message, Prompt
from .menus import Slot
from .questions import Answer, Feedback, Question
from .tasks import Task

END_OF_ANSWER = "\n"
MOST_FACTS = 3


class Wording(Protocol):
    """A domain's words for its agents."""

    def preamble(self, task: Task) -> tuple[Message, ...]:
        """The role and an example. It is cached between plans, so it should depend on the role alone."""
        ...

    def task(self, task: Task) -> str: ...

    def cue(self, task: Task, slot: Slot) -> str:
        """The start of the line on which the model names its pick."""
        ...

    def number(self, slot: Slot, row: Row) -> str:
        """What stands before a row's name as an option, if anything. Past answers omit it, or they read as a count."""
        ...

    def spell(self, slot: Slot, row: Row) -> str:
        """One line that tells this row from the others on the slot's menu."""
        ...

    def feedback(self, feedback: Feedback) -> str: ...


class PlainWording:
    """Words for any problem: rows go by their `name`, and show their first few other cells."""

    def preamble(self, task: Task) -> tuple[Message, ...]:
        others = " Other agents make the rest, so leave them room." if task.knows_of_others else ""
        role = Message("system", f"You make one part of a plan.{others}")
        return (
            role,
            Message("user", "Options, best first:\n- Oak 20\n- Elm 25\n- Ash 70"),
            Message("assistant", "- Oak\n- Elm\n"),
        )

    def task(self, task: Task) -> str:
        lines = [f"Keep {rule} within {limit.at_most}." for rule, limit in task.allowances]
        if task.parts:
            needs = (f"- {part.task.group}: at least {part.task.least(part.total)}" for part in task.parts)
            return "\n".join([*lines, "Give each a tiny, small, medium, large or huge part:", *needs])
        for slot in {id(slot.menu): slot for slot in task.slots if len(slot.menu) > 1}.values():
            lines.append(f"{slot.names[0]}, best first:")
            for row in slot.menu:
                facts = [str(cell)[:20] for column, cell in row.items() if column != "name"][:MOST_FACTS]
                lines.append(f"- {self.spell(slot, row)} {' '.join(facts)}")
        return "\n".join(lines)

    def cue(self, task: Task, slot: Slot) -> str:
        return "-"

    def number(self, slot: Slot, row: Row) -> str:
        return ""

    def spell(self, slot: Slot, row: Row) -> str:
        name = " ".join(str(row.get("name", "option")).split())[:40]
        alone = sum(other.get("name") == row.get("name") for other in slot.menu) == 1 and len(name) < 40
        return name if alone else f"{name} {slot.menu.index(row) + 1}"

    def feedback(self, feedback: Feedback) -> str:
        return (
            f"That {f'breaks {feedback.violation.rule}' if feedback.violation else 'plan is taken'}. Change one pick."
        )


def ask(question: Question, wording: Wording) -> Ask:
    """A question in words: the task, the answers and feedback so far, and the options as they must be spelled."""
    task, preamble = question.task.pages[question.slot], wording.preamble(question.task)
    messages, reply = [*preamble, Message("user", wording.task(task))], ""
    for turn in question.history:
        if isinstance(turn, Feedback):
            messages += [Message("assistant", reply), Message("user", wording.feedback(turn))]
            reply = ""
        elif turn.slot in task.slots and len(turn.slot.menu) > 1:
            reply += answer_line(task, turn, wording)
    slot = question.slot
    options = (f" {wording.number(slot, row)}{wording.spell(slot, row)}{END_OF_ANSWER}" for row in question.options)
    return Ask(
        Prompt(tuple(messages), reply + wording.cue(task, slot), len(preamble)), tuple(options), question.temperature
    )


def answer_line(task: Task, answer: Answer, wording: Wording) -> str:
    """A past answer. From a short menu its first words are enough to tell it, and the rest would only cost tokens."""
    slot, words = answer.slot, wording.spell(answer.slot, answer.row).split(" ")
    if slot.pruned:
        others = [wording.spell(slot, row).split(" ") for row in slot.menu if row is not answer.row]
        needed = (count for count in range(1, len(words)) if all(other[:count] != words[:count] for other in others))
        words = words[: next(needed, len(words))]
    return f"{wording.cue(task, slot)} {' '.join(words)}{END_OF_ANSWER}"
