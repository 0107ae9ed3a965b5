"""Hold a model to spelling one of several options. It is consulted only where their tokens part ways."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from .tokens import Tokens, common_length


class Fork(NamedTuple):
    """In ask number `ask`, one of `allowed` must follow `tokens`."""

    ask: int
    tokens: Tokens
    allowed: list[int]


def spell(
    prompts: Sequence[Tokens], options: Sequence[Sequence[Tokens]], decide: Callable[[list[Fork]], list[int]]
) -> list[int]:
    """For each prompt, the position of the option spelled. `decide` gives a token for each fork of one step."""
    remaining = [dict(enumerate(listed)) for listed in options]
    while shared := {ask: start for ask, left in enumerate(remaining) if (start := _shared_start(left)) is not None}:
        forks = [
            Fork(ask, prompts[ask] + start, sorted({tokens[len(start)] for tokens in remaining[ask].values()}))
            for ask, start in shared.items()
        ]
        for (ask, start), token in zip(shared.items(), decide(forks), strict=True):
            remaining[ask] = {key: tokens for key, tokens in remaining[ask].items() if tokens[len(start)] == token}
    return [min(left, key=lambda option: len(left[option])) for left in remaining]


def sample(logits: np.ndarray, temperature: float, random: Random) -> int:
    """A position among `logits`; at temperature 0, the likeliest."""
    values = np.nan_to_num(logits.astype(float))  # A broken model then chooses blindly, but chooses.
    if temperature == 0:
        return int(values.argmax())
    return random.choices(range(len(values)), np.exp((values - values.max()) / temperature).tolist())[0]


def _shared_start(options: dict[int, Tokens]) -> Tokens | None:
    """The tokens that all options start with, or None once one of them is wholly spelled."""
    first, last = min(options.values()), max(options.values())
    shared = common_length(first, last)
    return None if shared == len(first) else first[:shared]
