"""Let a caller stop a model in mid-answer, whichever runtime it has."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

current_check: ContextVar[Callable[[], None] | None] = ContextVar("current_check", default=None)


@contextmanager
def stopped_by(check: Callable[[], None] | None) -> Iterator[None]:
    """Within the block, models call `check` often. What it raises ends their work and reaches the caller."""
    token = current_check.set(check)
    try:
        yield
    finally:
        current_check.reset(token)
