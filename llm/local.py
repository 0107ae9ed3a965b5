"""A GGUF model in this process, held to spelling options that exist."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from random import Random
from threading import RLock

import llama_cpp
import numpy as np

from .cache import cache_folder
from .cells import Cells
from .chat import Chat
from .context import Context
from .model import Ask, ModelError, Prompt, Usage
from .native import open_model, usable_cores
from .offloading import fitted
from .spelling import Fork, sample, spell
from .tokens import Tokens

PROMPT_FORM = 2  # Raised when prompts become tokens in another way, so that scores kept on disk are not reused.


class LocalModel:
    """Threads may share one; they take turns."""

    def __init__(
        self, file: Path, name: str | None = None, threads: int | None = None, gpu_layers: int | None = None
    ) -> None:
        def start(layers: int) -> tuple[llama_cpp.llama_model_p, llama_cpp.llama_vocab_p, Cells]:
            model, vocabulary = open_model(file, gpu_layers=layers)
            return model, vocabulary, Cells(model, threads or usable_cores(), on_gpu=layers > 0)

        model, vocabulary, cells = fitted(file, gpu_layers, start)
        if not cells.memory or llama_cpp.llama_model_has_encoder(model):
            raise ModelError(f"{file.name} is an encoder or a diffusion model; Planloom needs one that continues text.")
        self.name, self.usage = name or file.stem, Usage()
        self.identity = f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns} {PROMPT_FORM}"
        self._chat = Chat(model, vocabulary)
        self._context = Context(cells, llama_cpp.llama_vocab_n_tokens(vocabulary), self.usage)
        self._lock, self._sessions = RLock(), 0

    @contextmanager
    def session(self) -> Iterator[None]:
        with self._lock:
            if not self._sessions:  # Calls made outside a session may have left something.
                self._context.release()
            self._sessions += 1
            try:
                yield
            finally:
                self._sessions -= 1
                if not self._sessions:
                    self._context.release()

    def choose(self, asks: Sequence[Ask], random: Random) -> list[int]:
        def decide(forks: list[Fork]) -> list[int]:
            rows = zip(forks, self._context.logits([fork.tokens for fork in forks]), strict=True)
            return [fork.allowed[sample(row[fork.allowed], asks[fork.ask].temperature, random)] for fork, row in rows]

        with self._lock:
            self.usage.calls += len(asks)
            options = [list(map(self._chat.continuation, ask.options)) for ask in asks]
            return spell(self._prompts([ask.prompt for ask in asks]), options, decide)

    def write(self, prompt: Prompt, most_tokens: int, temperature: float, random: Random) -> str:
        with self._lock:
            self.usage.calls += 1
            [tokens], written = self._prompts([prompt]), ()
            while len(written) < most_tokens:
                token = sample(self._context.logits([tokens + written])[0], temperature, random)
                if self._chat.ends_reply(token):
                    break
                written += (token,)
            return self._chat.text(written)

    def score(self, prompt: Prompt, continuations: Sequence[str]) -> list[float]:
        with self._lock:
            [tokens] = self._prompts([prompt])
            found = self._context.log_probabilities(tokens, [self._chat.continuation(text) for text in continuations])
        return np.nan_to_num(found).tolist()

    def _prompts(self, prompts: Sequence[Prompt]) -> list[Tokens]:
        for prefix in dict.fromkeys(self._chat.fixed_prefix(prompt) for prompt in prompts if prompt.fixed):
            key = sha256(f"{self.identity} {llama_cpp.__version__} {prefix}".encode()).hexdigest()[:24]
            self._context.pin(prefix, cache_folder() / "prefixes" / key)
        return [self._chat.prompt(prompt) for prompt in prompts]
