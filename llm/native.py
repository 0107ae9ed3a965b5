"""Start llama.cpp once, with its log kept off the terminal and its last errors noted.

Ctrl-C inside the log callback would be printed and then ignored, so calls that log much hold it back.
"""

import ctypes
import os
from collections import deque
from functools import cache
from pathlib import Path

import llama_cpp

from .interrupts import interrupts_held
from .model import ModelError

ALL_LAYERS = 999
NO_DEVICES = (ctypes.c_void_p * 1)(None)
ERROR_LEVEL = 4  # GGML_LOG_LEVEL_ERROR in ggml.h
_errors: deque[str] = deque(maxlen=3)


@llama_cpp.llama_log_callback
def _record(level: int, text: bytes, _: object) -> None:
    if level == ERROR_LEVEL:
        _errors.append(text.decode(errors="replace").strip())


@cache
def start() -> None:
    llama_cpp.llama_log_set(_record, ctypes.c_void_p(0))
    llama_cpp.llama_backend_init()


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def open_model(
    file: Path, *, weights: bool = True, gpu_layers: int = 0
) -> tuple[llama_cpp.llama_model_p, llama_cpp.llama_vocab_p]:
    start()
    _errors.clear()
    parameters = llama_cpp.llama_model_default_params()
    parameters.n_gpu_layers, parameters.vocab_only = gpu_layers, not weights
    if not gpu_layers:  # Else llama.cpp would still reserve the GPU's memory for large batches.
        parameters.devices = ctypes.cast(NO_DEVICES, ctypes.c_void_p)  # type: ignore[assignment]
    with interrupts_held():
        model = llama_cpp.llama_model_load_from_file(bytes(file), parameters)
    vocabulary = llama_cpp.llama_model_get_vocab(model) if model else None
    if not model or not vocabulary:
        raise ModelError(f"Cannot load {file}: {last_error()}")
    return model, vocabulary


def free(
    contexts: list[llama_cpp.llama_context_p], batch: llama_cpp.llama_batch, model: llama_cpp.llama_model_p
) -> None:
    llama_cpp.llama_batch_free(batch)
    for context in contexts:
        llama_cpp.llama_free(context)
    llama_cpp.llama_model_free(model)


def count_layers(file: Path) -> int:
    model, _ = open_model(file, weights=False)

    def fact(key: str) -> str:
        buffer = ctypes.create_string_buffer(256)
        llama_cpp.llama_model_meta_val_str(model, key.encode(), buffer, len(buffer))  # type: ignore[arg-type]
        return buffer.value.decode()

    try:
        return int(fact(f"{fact('general.architecture')}.block_count") or 0)
    finally:
        llama_cpp.llama_model_free(model)


def last_error() -> str:
    """The cause of the latest failure, which llama.cpp logs before its summaries."""
    cause = _errors[0] if _errors else "llama.cpp gave no reason"
    _errors.clear()
    return cause
