"""When a search must stop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import inf, isfinite
from threading import Event, Thread
from time import monotonic

POLL_SECONDS = 0.02
USUAL_WORK, BRIEF_SHARE = 2.0, 0.05


class OutOfTime(Exception):
    """Raised by `Limit.check`, for whoever can still make an answer of what is in hand."""


@dataclass(frozen=True)
class Limit:
    """`work` is counted, not timed, so load does not change an answer; one unit takes a few seconds.

    `deadline`, a reading of `time.monotonic`, is optional. So is `cancel`, which another thread may set.
    With more than one of `workers`, the answer depends on their race.
    """

    work: float = USUAL_WORK
    deadline: float | None = None
    cancel: Event | None = None
    workers: int = 1

    @classmethod
    def within(cls, seconds: float | None, cancel: Event | None = None, work: float | None = None) -> Limit:
        """A time limit takes the place of the usual limit on work."""
        work = work if work is not None else USUAL_WORK if seconds is None else inf
        return cls(work, None if seconds in (None, inf) else monotonic() + (seconds or 0), cancel)

    def brief(self) -> Limit:
        """For a search that need not end in a proof."""
        return replace(self, work=BRIEF_SHARE * (self.work if isfinite(self.work) else USUAL_WORK), workers=1)

    def keeping_back(self, seconds: float) -> Limit:
        return self if self.deadline is None else replace(self, deadline=self.deadline - seconds)

    def part(self, share: float) -> Limit:
        """With that share of the time that is left."""
        return self.keeping_back((self.seconds_left or 0) * (1 - share))

    def check(self) -> None:
        if (self.deadline and monotonic() > self.deadline) or (self.cancel and self.cancel.is_set()):
            raise OutOfTime

    @property
    def watch(self) -> Callable[[], None] | None:
        """`check`, unless it could never raise."""
        return self.check if self.deadline or self.cancel else None

    @property
    def why_stopped(self) -> str:
        """Of a search that ended without a proof. One stops a little early, to have time for its answer."""
        left = self.seconds_left
        return self.reached or ("work limit" if left is None or (isfinite(self.work) and left > 1) else "deadline")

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
