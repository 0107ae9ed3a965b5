"""Hold Ctrl-C back from code that would lose it, or lose work by it."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, current_thread, main_thread


@contextmanager
def interrupts_held() -> Iterator[Event]:
    """A first Ctrl-C only sets the event, and takes effect when the block ends. A second takes effect at once."""
    pressed, usual = Event(), signal.getsignal(signal.SIGINT)
    if current_thread() is not main_thread() or not callable(usual):
        yield pressed
        return

    def note(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed.is_set():
            signal.raise_signal(signal.SIGINT)
