"""A GGUF model in this process, held to spelling options that exist."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from threading import RLock

import llama_cpp
import numpy as np

from .chat import Chat
from .context import Context, Tokens, common_length, usable_cores
from .model import Ask, ModelError, Prompt, Usage
from .native import last_error, start

ALL_LAYERS = 999


class LocalModel:
    """Threads may share one; they take turns."""

    def __init__(self, file: Path, name: str | None = None, threads: int | None = None) -> None:
        start()
        parameters = llama_cpp.llama_model_default_params()
        parameters.n_gpu_layers = ALL_LAYERS if llama_cpp.llama_supports_gpu_offload() else 0
        model = llama_cpp.llama_model_load_from_file(bytes(file), parameters)
        vocabulary = llama_cpp.llama_model_get_vocab(model) if model else None
        if not model or not vocabulary:
            raise ModelError(f"Cannot load {file}: {last_error()}")
        self.name, self.usage = name or file.stem, Usage()
        self.identity = f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}"
        self._chat = Chat(model, vocabulary)
        self._context = Context(
            model, llama_cpp.llama_vocab_n_tokens(vocabulary), threads or usable_cores(), self.usage
        )
        self._lock = RLock()

    @contextmanager
    def session(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            finally:
                self._context.release()

    def choose(self, asks: Sequence[Ask], random: Random) -> list[int]:
        """Sample only where the remaining options part ways; tokens that they share are fed in as prompt."""
        with self._lock:
            prompts = self._prompts([ask.prompt for ask in asks])
            remaining = [dict(enumerate(map(self._chat.continuation, ask.options))) for ask in asks]
            while forks := {index: fork for index, left in enumerate(remaining) if (fork := _fork(left)) is not None}:
                logits = self._context.logits([prompts[index] + spelled for index, spelled in forks.items()])
                for (index, spelled), row in zip(forks.items(), logits, strict=True):
                    following = {option: tokens[len(spelled)] for option, tokens in remaining[index].items()}
                    token = _sample(row, sorted(set(following.values())), asks[index].temperature, random)
                    remaining[index] = {key: rest for key, rest in remaining[index].items() if following[key] == token}
            return [min(left, key=lambda option: len(left[option])) for left in remaining]

    def score(self, prompt: Prompt, continuations: Sequence[str]) -> list[float]:
        with self._lock:
            [tokens] = self._prompts([prompt])
            found = self._context.log_probabilities(tokens, [self._chat.continuation(text) for text in continuations])
        return np.nan_to_num(found).tolist()

    def _prompts(self, prompts: Sequence[Prompt]) -> list[Tokens]:
        for prefix in dict.fromkeys(self._chat.fixed_prefix(prompt) for prompt in prompts if prompt.fixed):
            self._context.pin(prefix)
        return [self._chat.prompt(prompt) for prompt in prompts]


def _fork(options: dict[int, Tokens]) -> Tokens | None:
    """The tokens that all options start with, or None once one of them is wholly spelled."""
    first, last = min(options.values()), max(options.values())
    shared = common_length(first, last)
    return None if shared == len(first) else first[:shared]


def _sample(logits: np.ndarray, allowed: list[int], temperature: float, random: Random) -> int:
    values = np.nan_to_num(logits[allowed].astype(float))  # A broken model then chooses blindly, but chooses.
    if temperature == 0:
        return allowed[int(values.argmax())]
    return random.choices(allowed, np.exp((values - values.max()) / temperature).tolist())[0]
