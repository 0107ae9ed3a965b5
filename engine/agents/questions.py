"""What agents ask, and who answers."""

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from random import Random
from typing import Any, NamedTuple, Protocol

from ...constraints import Row, Violation
from .menus import Slot
from .tasks import Task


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
        """Entered around each run of questions that belong together."""
        ...

    def propose(self, questions: Sequence[Question], random: Random) -> Sequence[int]:
        """For each question, the position of one of its options."""
        ...


Work = Generator[Question, int]
