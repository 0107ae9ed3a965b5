"""A seeded search for the smallest example that fails."""

from collections.abc import Callable
from typing import Any

from hypothesis import HealthCheck, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample


def smallest[Drawn](
    strategy: st.SearchStrategy[Drawn], fails: Callable[[Drawn], object], examples: int, *, shrink: bool = True
) -> list[Drawn]:
    """The example, or nothing."""
    phases: Any = ["generate", "shrink"] if shrink else ["generate"]
    how = settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=phases,
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.filter_too_much],
    )
    try:
        return [find(strategy, lambda drawn: bool(fails(drawn)), settings=how)]
    except NoSuchExample:
        return []
