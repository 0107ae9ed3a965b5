"""When a search must stop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread
from time import monotonic

POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Limit:
    """`work` is counted, not timed, so load does not change an answer; one unit takes a few seconds.

    `deadline`, a reading of `time.monotonic`, is optional. So is `cancel`, which another thread may set.
    """

    work: float = 2.0
    deadline: float | None = None
    cancel: Event | None = None

    @classmethod
    def within(cls, seconds: float | None, cancel: Event | None = None, work: float = work) -> Limit:
        return cls(work, None if seconds is None else monotonic() + seconds, cancel)

    @property
    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - monotonic(), 0.0)

    @property
    def reached(self) -> str:
        """Why no more work may start; empty while it may."""
        return "cancelled" if self.cancel and self.cancel.is_set() else "deadline" if self.seconds_left == 0 else ""

    @contextmanager
    def interrupting(self, stop: Callable[[], None]) -> Iterator[None]:
        """Call `stop` from another thread if the search is cancelled meanwhile."""
        if self.cancel is None:
            yield
            return
        cancel, done = self.cancel, Event()

        def watch() -> None:
            while not done.wait(POLL_SECONDS):
                if cancel.is_set():
                    stop()

        watcher = Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
