"""Reward functions in TRL's form: completions and a data set's columns in, a number for each completion out.

With a `scheme` column, as `exercises` gives, a completion answers one of the planner's prompts. With a `request`
column (fields, or their JSON), it is a whole plan in submission form, on the catalogue whose path is in `data`.
Rewards run from 0 to 1. What is no answer at all gets `LOWEST`.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..travel import Checker, InputError, Request
from ..travel.catalogues.fingerprint import fingerprint
from .marking import LONGEST_ANSWER, Marks, mark_plan, scheme_from

LOWEST = -1.0
SPELLED = "planloom_spelled"  # Our rollouts' completions hold only the tokens where options part; this has the text.


def validity_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """1 if every rule holds, else 0."""
    return _rewards(completions, columns, lambda marks: float(not marks.broken_rules))


def rule_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """1, halved for each rule broken."""
    return _rewards(completions, columns, lambda marks: 0.5**marks.broken_rules)


def budget_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """1 within the budget; beyond it, the budget over what was spent."""
    return _rewards(completions, columns, lambda marks: marks.afforded)


def taste_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """How high the picks stand on the solver's menus, which are best first. Without such menus it is 1."""
    return _rewards(completions, columns, lambda marks: marks.taste)


REWARDS = {validity_reward: 1.0, rule_reward: 1.0, budget_reward: 1.0, taste_reward: 0.5}
"""Each reward with the weight that `train` gives it."""


def _rewards(completions: Sequence[Any], columns: Mapping[str, Any], worth: Callable[[Marks], float]) -> list[float]:
    if "scheme" not in columns and "request" not in columns:
        raise InputError("A reward needs the data set's `scheme` or `request` column.")
    rows = (columns.get(name) or [None] * len(completions) for name in ("scheme", "request", "data"))
    marked = map(_marks, map(_text, columns.get(SPELLED) or completions), *rows, strict=True)
    return [LOWEST if marks is None else worth(marks) for marks in marked]


def _marks(text: str, scheme: str | None, fields: str | Mapping[str, Any], data: str | None) -> Marks | None:
    if scheme:
        return scheme_from(scheme).mark(text)
    request = Request.from_row(json.loads(fields) if isinstance(fields, str) else fields)
    return mark_plan(_plan_in(text), request, _checker(data, fingerprint(data)))


def _text(completion: Any) -> str:
    """A completion is a text, or a chat whose last message holds it."""
    if isinstance(completion, list) and completion and isinstance(completion[-1], Mapping):
        completion = completion[-1].get("content")
    return completion if isinstance(completion, str) else ""


def _plan_in(text: str) -> Any:
    """The list of days, without any words or code fence around it."""
    if not (start := re.search(r"\[\s*\{", text := text[:LONGEST_ANSWER])):
        return ""
    try:
        return json.JSONDecoder().raw_decode(text, start.start())[0]
    except ValueError, RecursionError:
        return text[start.start() : text.rfind("]") + 1]  # The checker also reads Python's way of writing it.


@lru_cache(4)
def _checker(data: str | None, _content: str) -> Checker:
    return Checker(data)
