"""Fields given on the command line, and the questions that an unclear request raises on a terminal."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import typer

from ..travel import InputError, UnclearRequest
from ..travel.request.typed_fields import REPEATABLE, field_value

Answer = TypeVar("Answer")

ASKED = ("org", "dest", "date", "days", "people_number", "budget")
MOST_QUESTIONS = 8


def given_fields(settings: list[str]) -> dict[str, Any]:
    """Read each FIELD=VALUE. A list is separated by commas; JSON serves for names with commas, and for mappings."""
    given: dict[str, Any] = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes FIELD=VALUE, not {setting!r}.")
        name = name.strip().lower().replace("-", "_").replace(" ", "_")
        value = _value(name, text.strip())
        given[name] = [*(given.get(name) or ()), *value] if name in REPEATABLE and isinstance(value, list) else value
    return given


def _value(name: str, text: str) -> Any:
    try:
        return field_value(name, text)
    except ValueError as error:
        raise InputError(f"Bad value for {name}: {error}.") from None


def with_questions[Answer](work: Callable[[dict[str, Any]], Answer], given: dict[str, Any]) -> Answer:
    """Do the work; on a terminal, ask about what is unclear and try again."""
    for _ in range(MOST_QUESTIONS):
        try:
            return work(given)
        except UnclearRequest as question:
            if question.field not in ASKED or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
                raise
            answer = typer.prompt(f"{question}\n{question.field}", default=next(iter(question.options), None), err=True)
            given = given | {question.field: _value(question.field, answer.strip())}
    return work(given)
