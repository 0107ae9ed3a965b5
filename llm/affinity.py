"""How well texts suit a wish: embeddings retrieve, and a language model reranks."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Protocol

import numpy as np

from .kept_scores import kept_scores
from .model import Ask, LanguageModel, Message, Prompt, ScoringModel

# Affinities are in standard deviations above the median text.
SERVES, STRONGEST = 1.2, 3.0
RERANKED = 48
# Cosines. Under the first a text has nothing to do with a wish, and under the second it cannot be said to serve it.
UNRELATED, FLOOR = 0.05, 0.25


class Embedding(Protocol):
    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - np.median(values)) / max(values.std(), 1e-6)


def lifts(
    model: LanguageModel, wished: Prompt, neutral: Prompt, question: Callable[[str], str], texts: Sequence[str]
) -> np.ndarray:
    """How much likelier each text is after `wished` than after `neutral`. A model that cannot score gets `question`."""
    if not isinstance(model, ScoringModel):
        asks = [Ask(Prompt((Message("user", question(text)),)), (" no", " yes")) for text in texts]
        yes = np.array(model.choose(asks, Random(0))) == 1
        return (yes - yes.mean()) * STRONGEST
    names = [f" {text}" for text in texts]
    return standardised(np.array(model.score(wished, names)) - kept_scores(model, neutral, names))


def affinities(wish: str, subject: str, texts: Sequence[str], embedder: Embedding, model: LanguageModel) -> np.ndarray:
    """From 0 to `STRONGEST`, for texts of any kind. `subject` is what they all are, which tells none from another."""
    vectors, (asked, common) = embedder.embed(texts), embedder.embed([wish, subject])
    cosines, retrieved = vectors @ asked, standardised(vectors @ (asked - (asked @ common) * common))
    nearest = np.argsort(-retrieved, kind="stable")[:RERANKED]
    with model.session():
        reranked = lifts(
            model,
            _asking(f"I would like this: {wish}."),
            _asking("I would like anything."),
            lambda text: f'Someone asks for "{wish}". Is "{text}" just that?',
            [texts[int(at)] for at in nearest],
        )
    found = np.zeros(len(texts))
    found[nearest] = (retrieved[nearest] + reranked) / np.sqrt(2)
    return np.clip(found * (cosines >= UNRELATED), 0, np.where(cosines >= FLOOR, STRONGEST, 0.9 * SERVES))


def _asking(words: str) -> Prompt:
    return Prompt((Message("user", f"{words} What do you suggest?"),), "I suggest:")
