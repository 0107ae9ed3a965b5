"""A llama.cpp context whose cache of computed tokens starts small, grows once, and can keep a sequence on disk."""

import weakref
from contextlib import suppress
from ctypes import c_uint8
from hashlib import sha256
from pathlib import Path
from typing import cast

import llama_cpp

from .interrupts import interrupts_held
from .model import ModelError
from .native import free, last_error
from .stopping import current_check

FIRST_CAPACITY, CAPACITY = 2048, 8192  # Tokens, over all sequences. Clearing the larger takes a third of a second.
SLOTS, BATCH = 64, 512
RECURRENT_SLOTS = 16  # Each holds a whole state, of up to tens of megabytes.
DIGEST = sha256().digest_size


class CacheFull(Exception):
    """llama.cpp has no room for a batch."""


class Cells:
    """Owns the model, and frees it with itself. `recurrent` says that a sequence can be continued, but not cut back."""

    def __init__(self, model: llama_cpp.llama_model_p, threads: int, on_gpu: bool) -> None:
        self._model, self._threads = model, threads
        self._contexts: list[llama_cpp.llama_context_p] = []  # A list, so that the finaliser sees each successor.
        self.batch = llama_cpp.llama_batch_init(BATCH, 0, 1)
        release = weakref.finalize(self, free, self._contexts, self.batch, model)
        self.recurrent = llama_cpp.llama_model_is_recurrent(model) or llama_cpp.llama_model_is_hybrid(model)
        self.slots = RECURRENT_SLOTS if self.recurrent else SLOTS
        # Only a plain cache moves whole into a larger one, and on a GPU the larger might not fit.
        grows = not (self.recurrent or llama_cpp.llama_model_n_swa(model) or on_gpu)
        try:
            self._contexts.append(self._new_context(FIRST_CAPACITY if grows else CAPACITY))
        except ModelError:
            release()
            raise

    @property
    def context(self) -> llama_cpp.llama_context_p:
        return self._contexts[0]

    @property
    def memory(self) -> llama_cpp.llama_memory_t:
        return cast(llama_cpp.llama_memory_t, llama_cpp.llama_get_memory(self.context))

    def can_cut_back(self, slot: int) -> bool:
        """A sliding window may have let a sequence's first cells go, and a recurrent state has none to go back to."""
        return not self.recurrent and llama_cpp.llama_memory_seq_pos_min(self.memory, slot) == 0

    def copy(self, source: int, slot: int) -> None:
        """Whole, since some caches ignore a range and others refuse one."""
        llama_cpp.llama_memory_seq_cp(self.memory, source, slot, -1, -1)

    def cut_back(self, slot: int, length: int) -> int:
        """Keep the first `length` tokens of a sequence, or none if llama.cpp cannot. Returns how many are kept."""
        if length and llama_cpp.llama_memory_seq_rm(self.memory, slot, length, -1):
            return length
        llama_cpp.llama_memory_seq_rm(self.memory, slot, -1, -1)
        return 0

    def decode(self) -> None:
        """Compute `batch`. One that finds no room leaves the cache as it was."""
        status = self._decode()
        if status == 1 and llama_cpp.llama_n_ctx(self.context) < CAPACITY:
            self._grow()
            status = self._decode()
        if status:
            raise CacheFull if status == 1 else ModelError(f"The model failed: {last_error()}")

    def _decode(self) -> int:
        if not (check := current_check.get()):
            return llama_cpp.llama_decode(self.context, self.batch)
        raised: list[BaseException] = []

        @llama_cpp.ggml_abort_callback
        def should_stop(_: object) -> bool:
            try:
                check()
            except BaseException as error:  # It cannot pass through llama.cpp.
                raised.append(error)
            return bool(raised)

        check()
        llama_cpp.llama_set_abort_callback(self.context, should_stop, None)  # type: ignore[arg-type]
        status = llama_cpp.llama_decode(self.context, self.batch)
        llama_cpp.llama_set_abort_callback(self.context, llama_cpp.ggml_abort_callback(), None)  # type: ignore[arg-type]
        if raised:
            raise raised[0]
        return status

    def save(self, slot: int, file: Path) -> None:
        """A cache that cannot be written is done without."""
        state = (c_uint8 * llama_cpp.llama_state_seq_get_size(self.context, slot))()  # type: ignore[arg-type]
        llama_cpp.llama_state_seq_get_data(self.context, state, len(state), slot)  # type: ignore[arg-type]
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(sha256(state).digest() + bytes(state))

    def restore(self, slot: int, file: Path) -> bool:
        """False if the file is missing, damaged or still being written."""
        with suppress(OSError):
            stored = memoryview(file.read_bytes())
            if sha256(stored[DIGEST:]).digest() == stored[:DIGEST]:
                state = (c_uint8 * (len(stored) - DIGEST)).from_buffer_copy(stored, DIGEST)
                return llama_cpp.llama_state_seq_set_data(self.context, state, len(state), slot) > 0  # type: ignore[arg-type]
        return False

    def _new_context(self, capacity: int) -> llama_cpp.llama_context_p:
        parameters = llama_cpp.llama_context_default_params()
        parameters.n_ctx, parameters.n_batch, parameters.n_seq_max = capacity, BATCH, self.slots
        parameters.n_threads = parameters.n_threads_batch = self._threads
        parameters.kv_unified = True  # Sequences then share a prefix's cells instead of copying them.
        parameters.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO  # It skips other sequences' cells.
        with interrupts_held():
            context = llama_cpp.llama_init_from_model(self._model, parameters)
        if not context:
            raise ModelError(f"Cannot start the model: {last_error()}")
        return context

    def _grow(self) -> None:
        with interrupts_held():
            small, large = self.context, self._new_context(CAPACITY)
            state = (c_uint8 * llama_cpp.llama_state_get_size(small))()
            size = llama_cpp.llama_state_get_data(small, state, len(state))
            if not llama_cpp.llama_state_set_data(large, state, size):
                llama_cpp.llama_free(large)
                raise ModelError(f"Cannot enlarge the model's cache: {last_error()}")
            self._contexts[0] = large
            llama_cpp.llama_free(small)
