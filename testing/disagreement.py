"""How a ready-made property fails."""

from typing import Any


class Disagreement(AssertionError):
    """`case` is the smallest example found, a `Counterexample` or a travel `Case`, which can be saved."""

    def __init__(self, message: str, case: Any) -> None:
        super().__init__(f"{message}\n{case!r}")
        self.case = case
