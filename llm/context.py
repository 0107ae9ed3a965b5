"""Evaluate many token sequences in one llama.cpp batch, computing each shared prefix once."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from time import perf_counter

import llama_cpp
import numpy as np

from .cells import BATCH, CAPACITY, CacheFull, Cells
from .model import ModelError, Usage
from .tokens import Tokens, common_length

Logits = dict[Tokens, np.ndarray]

LONGEST_PROMPT = 7000  # The rest of the cache is for the pinned prefixes.
WORTH_SHARING = 4  # A shorter common prefix costs less to repeat than to decode in a batch of its own.


class Context:
    """A pool of cached sequences. Callers pass whole prompts; only their unseen ends are computed."""

    def __init__(self, cells: Cells, vocabulary_size: int, usage: Usage) -> None:
        self._cells, self._vocabulary_size, self._usage = cells, vocabulary_size, usage
        self._at_once = cells.slots // 2
        self._held: dict[int, Tokens] = {}  # By slot, least recently used first.
        self._pinned: set[int] = set()

    def pin(self, prefix: Tokens, file: Path) -> None:
        """Keep `prefix` cached until `release`, and in `file` for later sessions and processes."""
        if len(self._pinned) == self._cells.slots // 8 or any(self._held[slot] == prefix for slot in self._pinned):
            return
        slot = self._emptied_slot(self._pinned)
        if self._cells.restore(slot, file):
            self._held[slot] = prefix
        else:
            self.logits([prefix])
            self._cells.save(slot := next(slot for slot, held in self._held.items() if held == prefix), file)
        self._pinned.add(slot)

    def release(self) -> None:
        """Empty the cache. Attention pays for every cell in use, and its rounding depends on where the cells lie."""
        llama_cpp.llama_memory_clear(self._cells.memory, False)
        self._held, self._pinned = {}, set()

    def logits(self, prompts: Sequence[Tokens]) -> list[np.ndarray]:
        """The next token's logits after each prompt."""
        distinct = sorted(set(prompts))
        found: Logits = {}
        for start in range(0, len(distinct), self._at_once):
            found |= self._evaluate_within_capacity(distinct[start : start + self._at_once], CAPACITY)
        return [found[prompt] for prompt in prompts]

    def log_probabilities(self, prompt: Tokens, continuations: Sequence[Tokens]) -> list[float]:
        """How likely each continuation is after the prompt."""
        totals: list[float] = []
        opening = _log_softmax(self.logits([prompt])[0])
        for start in range(0, len(continuations), self._at_once):
            group = continuations[start : start + self._at_once]
            found = self._evaluate_within_capacity(
                sorted({prompt + one[:-1] for one in group if len(one) > 1}), len(prompt)
            )
            after = {(): opening} | {tokens[len(prompt) :]: _log_softmax(row) for tokens, row in found.items()}
            totals += [float(sum(after[one[:at]][token] for at, token in enumerate(one))) for one in group]
        return totals

    def _evaluate_within_capacity(self, prompts: list[Tokens], wanted_from: int, *, emptied: bool = False) -> Logits:
        if (longest := max(map(len, prompts), default=0)) > LONGEST_PROMPT:
            raise ModelError(f"A prompt of {longest:,} tokens is over the limit of {LONGEST_PROMPT:,}.")
        try:
            return self._evaluate(prompts, wanted_from)
        except BaseException as error:
            self.release()  # A batch that stopped part-way leaves slots short of what we recorded.
            if not isinstance(error, CacheFull):
                raise
        if not emptied:
            return self._evaluate_within_capacity(prompts, wanted_from, emptied=True)
        if len(prompts) == 1:
            raise ModelError("The model's cache has no room for a prompt.")
        half = len(prompts) // 2
        first, second = (self._evaluate_within_capacity(part, wanted_from) for part in (prompts[:half], prompts[half:]))
        return first | second

    def _evaluate(self, prompts: list[Tokens], wanted_from: int = CAPACITY) -> Logits:
        """The logits after each prompt, and after each of its tokens from position `wanted_from` on."""
        shared = {first[: min(common_length(first, second), wanted_from)] for first, second in pairwise(prompts)}
        if unseen := sorted(prefix for prefix in shared if len(prefix) - self._closest(prefix)[1] >= WORTH_SHARING):
            self._evaluate(unseen)
        claimed: dict[int, Tokens] = {}
        work: list[tuple[int, int]] = []
        for prompt in prompts:
            slot, cached = self._claim(prompt, min(wanted_from, len(prompt) - 1), claimed)
            claimed[slot] = prompt
            work += [(slot, position) for position in range(cached, len(prompt))]
        found: Logits = {}
        for start in range(0, len(work), BATCH):
            found |= self._decode(work[start : start + BATCH], claimed, wanted_from)
        self._held |= claimed
        return found

    def _closest(self, prompt: Tokens, at_most: int = CAPACITY) -> tuple[int, int]:
        """The slot that can supply most of `prompt`, and how much; of equals, one that holds nothing else."""
        shares = ((min(common_length(held, prompt), at_most), -len(held), slot) for slot, held in self._held.items())
        for length, whole, slot in sorted(shares, reverse=True):
            if length == -whole or self._cells.can_cut_back(slot):
                return slot, length
        return -1, 0

    def _claim(self, prompt: Tokens, at_most: int, claimed: dict[int, Tokens]) -> tuple[int, int]:
        """Prepare a slot with the cached start of `prompt`, short of the tokens whose logits are wanted."""
        source, cached = self._closest(prompt, at_most)
        busy = claimed.keys() | self._pinned
        held = self._held.pop(source) if cached else ()
        if cached:
            self._held[source] = held
        # A state that is continued in place is gone, unless it can be cut back to.
        if cached and held == prompt[: len(held)] and source not in busy and self._cells.can_cut_back(source):
            slot = source
        else:
            slot = self._emptied_slot(busy | {source})
            if cached:
                self._cells.copy(source, slot)
        if cached < len(held):
            cached = self._cells.cut_back(slot, cached)
        self._held[slot] = prompt[:cached]
        return slot, cached

    def _emptied_slot(self, busy: set[int]) -> int:
        free = (slot for slot in range(self._cells.slots) if slot not in self._held)
        self._drop(slot := next(slot for slot in (*free, *self._held) if slot not in busy))
        return slot

    def _drop(self, slot: int) -> None:
        self._cells.cut_back(slot, 0)
        self._held.pop(slot, None)

    def _decode(self, work: list[tuple[int, int]], prompts: dict[int, Tokens], wanted_from: int) -> Logits:
        batch, ends = self._cells.batch, {}
        batch.n_tokens = len(work)
        tokens, positions, counts, slots, wanted = batch.token, batch.pos, batch.n_seq_id, batch.seq_id, batch.logits
        for index, (slot, position) in enumerate(work):
            prompt = prompts[slot]
            tokens[index], positions[index], counts[index], slots[index][0] = prompt[position], position, 1, slot
            wanted[index] = is_wanted = position >= min(wanted_from, len(prompt) - 1)
            if is_wanted:
                ends[prompt[: position + 1]] = index
        began = perf_counter()
        self._cells.decode()
        rows = {prompt: llama_cpp.llama_get_logits_ith(self._cells.context, index) for prompt, index in ends.items()}
        self._usage.seconds += perf_counter() - began
        self._usage.tokens += len(work)
        self._usage.batches += 1
        return {prompt: np.ctypeslib.as_array(row, (self._vocabulary_size,)).copy() for prompt, row in rows.items()}


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max()
    return shifted - np.log(np.exp(shifted).sum())
