"""What can be asked of a language model, whichever runtime answers."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple, Protocol, runtime_checkable

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
NO_ANSWER = -1  # A position that no option has.


class ModelError(Exception):
    """A model cannot be found, fetched, converted or run."""


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class Prompt(NamedTuple):
    """A chat and the start of the model's reply. The first `fixed` messages stay cached between sessions."""

    messages: tuple[Message, ...]
    reply: str = ""
    fixed: int = 0


class Ask(NamedTuple):
    """Continue `prompt` with exactly one of `options`. Temperature 0 takes the likeliest token at each step."""

    prompt: Prompt
    options: tuple[str, ...]
    temperature: float = 0.0


@dataclass
class Usage:
    """Running totals of a model's work."""

    tokens: int = 0
    batches: int = 0
    seconds: float = 0.0
    calls: int = 0


class LanguageModel(Protocol):
    name: str
    usage: Usage

    def session(self) -> AbstractContextManager[None]:
        """Hold the model for one job, and drop that job's cached text afterwards. Sessions may nest."""
        ...

    def choose(self, asks: Sequence[Ask], random: Random) -> list[int]:
        """Answer all `asks` together, each with the position of one of its options."""
        ...


@runtime_checkable
class WritingModel(Protocol):
    def write(self, prompt: Prompt, most_tokens: int, temperature: float, random: Random) -> str:
        """Continue `prompt` freely."""
        ...


@runtime_checkable
class ScoringModel(Protocol):
    """A model whose probabilities can be read. `identity` changes whenever its weights may have."""

    identity: str

    def score(self, prompt: Prompt, continuations: Sequence[str]) -> list[float]:
        """The log-probability of each continuation of `prompt`."""
        ...
