"""The prompts to train on, recorded from HiMAP itself, each with the scheme that marks its answers."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Any

from ..constraints import Linear, Row, Rule, Term, total
from ..encoders import check
from ..engine import PUBLISHED, Answer, Method, Question, Slot, Task, Wording
from ..engine.proposers import answer_line, ask
from ..engine.ranking import spent
from ..llm import Message
from ..travel import Catalogue, InputError, Planner, Request, load_catalogue
from ..travel.catalogues import read_reference
from ..travel.cells import folded
from ..travel.queries import read_queries
from ..travel.wording import TravelWording
from .marking import Blank, MarkScheme
from .requests import drawn_requests

HELPED_SHARE = 0.2  # Of the requests, those that are also planned with the solver's help.
MARGIN = 0.4  # A day's allowance is enough if it has this much of its fair part of the slack.


@dataclass(frozen=True)
class Exercise:
    """One task of the coordinator or of an executor."""

    task: Task
    wording: Wording

    @property
    def asked(self) -> list[Slot]:
        return [slot for slot in self.task.slots if len(slot.menu) > 1]

    @property
    def messages(self) -> tuple[Message, ...]:
        slot = self.asked[0]
        return ask(Question(self.task, (), slot, slot.menu, 0.0), self.wording).prompt.messages

    def row(self) -> dict[str, Any]:
        """A row of a conversational data set."""
        task = self.task
        forced = {name: _cells(slot.menu[0]) for slot in task.slots if len(slot.menu) == 1 for name in slot.names}
        blanks = (Blank(slot.names, tuple(map(_cells, slot.menu)), self._lines(slot)) for slot in self.asked)
        rules = tuple(_enough_for_each(task)) if task.parts else task.rules
        # On a whole table the first row may break a rule, and a reward for rank would end all trying of others.
        ranked = not task.parts and all(slot.pruned for slot in task.slots)
        scheme = MarkScheme(rules, dict.fromkeys(task.empty) | forced, tuple(blanks), ranked)
        return {
            "prompt": [message._asdict() for message in self.messages],
            "role": task.role,
            "scheme": scheme.to_json(),
        }

    def _lines(self, slot: Slot) -> dict[str, int]:
        words, lines = self.wording, {}
        for place, row in enumerate(slot.menu):
            numbered = f"{words.cue(self.task, slot)} {words.number(slot, row)}{words.spell(slot, row)}"
            lines |= dict.fromkeys(map(folded, (numbered, answer_line(self.task, Answer(slot, row), words))), place)
        return lines


def _cells(row: Row) -> dict[str, Any]:
    return {column: cell for column, cell in row.items() if column not in ("description", "parts")}


def _least_valid(task: Task, cost: Linear) -> int:
    """The cost of a task whose every slot takes its cheapest row that breaks no rule by itself."""

    def least(slot: Slot) -> int:
        valid = [row for row in slot.menu if not check(task.rules, slot.taking(row)).violations]
        return min(spent(cost, slot.taking(row)) for row in valid or slot.menu)

    return sum(map(least, task.slots))


def _needs(task: Task) -> dict[str, int]:
    return {part.task.group: _least_valid(part.task, part.total) for part in task.parts}


def _enough_for_each(task: Task) -> Iterator[Rule]:
    """An allocation's rules: amount * weight / all weights is at least what the day needs, with a margin."""
    [(_, limit)], needs = task.allowances, _needs(task)
    amount = limit.at_most or 0
    scale = 1 + MARGIN * (amount / max(sum(needs.values()), 1) - 1)
    for day, need in needs.items():
        terms = (Term(day, "weight", amount), *total(needs, "weight", weight=-round(need * scale)))
        yield Rule(f"enough for {day}", (Linear(terms, at_least=0),))


class _Recorder:
    """Keeps each task that it is asked about. It divides budgets well, so that executors' tasks can be met."""

    def __init__(self) -> None:
        self.tasks: dict[Task, None] = {}

    def session(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def propose(self, questions: Sequence[Question], random: Random) -> list[int]:
        self.tasks |= dict.fromkeys(question.task for question in questions)
        return [self._weight(question) if question.task.parts else 0 for question in questions]

    def _weight(self, question: Question) -> int:
        needs = _needs(question.task)
        ideal = question.options[-1]["weight"] * needs[question.slot.names[0]] / max(*needs.values(), 1)
        return min(range(len(question.options)), key=lambda at: abs(question.options[at]["weight"] - ideal))


def _from_queries(file: Path, catalogue: Catalogue) -> Iterator[tuple[Request, Catalogue]]:
    for query in read_queries(file):
        if query.fault or not query.is_structured:
            raise InputError(
                f"{file}, query {query.idx}: {query.fault or 'training needs its fields, not its text alone.'}"
            )
        information = query.row.get("reference_information")
        yield Request.of(query.fields), read_reference(information) if information else catalogue


def recorded(
    data: str | Path | Catalogue | None, queries: str | Path | None, requests: int, seed: int
) -> list[Exercise]:
    catalogue, random = data if isinstance(data, Catalogue) else load_catalogue(data), Random(seed)
    given = _from_queries(Path(queries), catalogue) if queries else ()
    found: dict[tuple[Message, ...], Exercise] = {}
    for request, source in chain(given, islice(drawn_requests(catalogue, random), requests)):
        for method in (PUBLISHED, Method())[: 1 + (random.random() < HELPED_SHARE)]:
            recorder, tune = _Recorder(), {"method": replace(method, bargaining=False, repair=False)}
            trip = Planner(source, planner="himap", model="none", proposer=recorder, tune=tune).plan(request)
            wording = TravelWording(trip.request or request, source.currency)
            found |= {one.messages: one for one in (Exercise(task, wording) for task in recorder.tasks)}
    return list(found.values())


def exercises(
    data: str | Path | Catalogue | None = None, *, queries: str | Path | None = None, requests: int = 200, seed: int = 0
) -> list[dict[str, Any]]:
    """Rows of `prompt`, `role` and `scheme` for a trainer's data set.

    Parameters
    ----------
    queries
        A file of queries to take too, each within its reference information if it has any.
    requests
        How many requests to draw from the catalogue. Each gives about five rows.
    """
    return [exercise.row() for exercise in recorded(data, queries, requests, seed)]
