"""Texts as unit vectors, from a small sentence encoder on llama.cpp."""

import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock

import llama_cpp
import numpy as np

from .interrupts import interrupts_held
from .model import ModelError
from .native import free, last_error, open_model, usable_cores
from .tokens import Tokens, tokenise

BATCH, AT_ONCE = 256, 64  # Tokens and texts. Attention pays for all pairs in a batch, so a larger one is slower.
LONGEST = 64  # tokens of one text


class Embedder:
    """Threads may share one; they take turns."""

    def __init__(self, file: Path, threads: int | None = None) -> None:
        model, self._vocabulary = open_model(file)
        parameters = llama_cpp.llama_context_default_params()
        parameters.n_ctx = parameters.n_batch = parameters.n_ubatch = BATCH
        parameters.n_seq_max, parameters.kv_unified, parameters.embeddings = AT_ONCE, True, True
        parameters.n_threads = parameters.n_threads_batch = threads or usable_cores()
        parameters.pooling_type = llama_cpp.LLAMA_POOLING_TYPE_MEAN
        with interrupts_held():
            context = llama_cpp.llama_init_from_model(model, parameters)
        if not context:
            raise ModelError(f"Cannot start the sentence encoder: {last_error()}")
        self._context, self._batch = context, llama_cpp.llama_batch_init(BATCH, 0, 1)
        self._width, self._lock = llama_cpp.llama_model_n_embd(model), Lock()
        weakref.finalize(self, free, [context], self._batch, model)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text."""
        whole = (tokenise(self._vocabulary, text, framed=True) for text in texts)
        with self._lock:
            rows = [
                row
                for group in _groups([one[:-1][: LONGEST - 1] + one[-1:] for one in whole])
                for row in self._embed(group)
            ]
        vectors = np.array(rows, np.float32).reshape(len(texts), self._width)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    def _embed(self, group: list[Tokens]) -> list[np.ndarray]:
        batch = self._batch
        work = [(slot, position, token) for slot, tokens in enumerate(group) for position, token in enumerate(tokens)]
        batch.n_tokens = len(work)
        tokens, positions, counts, slots, wanted = batch.token, batch.pos, batch.n_seq_id, batch.seq_id, batch.logits
        for index, (slot, position, token) in enumerate(work):
            tokens[index], positions[index], counts[index], slots[index][0], wanted[index] = (
                token,
                position,
                1,
                slot,
                True,
            )
        if llama_cpp.llama_encode(self._context, batch):
            raise ModelError(f"The sentence encoder failed: {last_error()}")
        rows = (llama_cpp.llama_get_embeddings_seq(self._context, slot) for slot in range(len(group)))
        return [np.ctypeslib.as_array(row, (self._width,)).copy() for row in rows]


def _groups(texts: list[Tokens]) -> Iterator[list[Tokens]]:
    group: list[Tokens] = []
    for tokens in texts:
        if len(group) == AT_ONCE or sum(map(len, group)) + len(tokens) > BATCH:
            yield group
            group = []
        group.append(tokens)
    yield from [group] if group else ()
