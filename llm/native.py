"""Start llama.cpp once, with its log sent to ours instead of the terminal."""

import ctypes
import logging
from collections import deque
from functools import cache

import llama_cpp

log = logging.getLogger(__name__)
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


def last_error() -> str:
    """The cause of the latest failure, which llama.cpp logs before its summaries."""
    cause = _errors[0] if _errors else "llama.cpp gave no reason"
    _errors.clear()
    return cause
