"""Start llama.cpp once, with its log kept off the terminal and its last errors noted.

Ctrl-C inside the log callback would be printed and then ignored, so calls that log much hold it back.
"""

import ctypes
from collections import deque
from functools import cache
from pathlib import Path

import llama_cpp

from .interrupts import interrupts_held
from .model import ModelError

ALL_LAYERS = 999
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


def open_model(file: Path, *, weights: bool = True) -> tuple[llama_cpp.llama_model_p, llama_cpp.llama_vocab_p]:
    start()
    parameters = llama_cpp.llama_model_default_params()
    parameters.n_gpu_layers = ALL_LAYERS if llama_cpp.llama_supports_gpu_offload() else 0
    parameters.vocab_only = not weights
    with interrupts_held():
        model = llama_cpp.llama_model_load_from_file(bytes(file), parameters)
    vocabulary = llama_cpp.llama_model_get_vocab(model) if model else None
    if not model or not vocabulary:
        raise ModelError(f"Cannot load {file}: {last_error()}")
    return model, vocabulary


def last_error() -> str:
    """The cause of the latest failure, which llama.cpp logs before its summaries."""
    cause = _errors[0] if _errors else "llama.cpp gave no reason"
    _errors.clear()
    return cause
