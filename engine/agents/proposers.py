"""Proposers: a language model, and the two that stand in for it or beside it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from random import Random
from typing import Any

from ...llm import Ask, LanguageModel
from .questions import Question
from .wording import PlainWording, Wording, ask


class HeuristicProposer:
    """Takes the objective's favourite; when sampling, each next option is half as likely."""

    def session(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def propose(self, questions: Sequence[Question], random: Random) -> list[int]:
        return [self._rank(len(one.options), random) if one.temperature else 0 for one in questions]

    def _rank(self, count: int, random: Random) -> int:
        return random.choices(range(count), [0.5**rank for rank in range(count)])[0]


class RandomProposer:
    """Takes any option. It shows how much of a result is owed to the solver alone."""

    def session(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def propose(self, questions: Sequence[Question], random: Random) -> list[int]:
        return [random.randrange(len(question.options)) for question in questions]


@dataclass(frozen=True)
class ModelProposer:
    """Has a language model spell one of the options."""

    model: LanguageModel
    wording: Wording = field(default_factory=PlainWording)

    def session(self) -> AbstractContextManager[Any]:
        return self.model.session()

    def propose(self, questions: Sequence[Question], random: Random) -> list[int]:
        return self.model.choose([self.ask(question) for question in questions], random)

    def ask(self, question: Question) -> Ask:
        return ask(question, self.wording)
