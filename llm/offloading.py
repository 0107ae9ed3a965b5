"""Put as much of a model on the GPU as fits."""

import logging
from collections.abc import Callable
from pathlib import Path

import llama_cpp

from .model import ModelError
from .native import ALL_LAYERS, count_layers, start

log = logging.getLogger(__name__)

STEPS = 12  # Tries on the way from all layers to none.


def fitted[Started](file: Path, wanted: int | None, attempt: Callable[[int], Started]) -> Started:
    """What `attempt` gives for `wanted` layers or, if that is None, for the most at which it raises no ModelError.

    llama.cpp allocates before it reads the weights, so a try that is too large fails quickly.
    """
    start()
    if not llama_cpp.llama_supports_gpu_offload():
        if wanted:
            raise ModelError("llama-cpp-python finds no GPU. docs/models.md says how to build it for one.")
        return attempt(0)
    if wanted is not None:
        return attempt(wanted)
    try:
        return attempt(ALL_LAYERS)
    except ModelError:
        layers = count_layers(file)
    for count in sorted({layers * step // STEPS for step in range(1, STEPS + 1)} - {0}, reverse=True):
        try:
            started = attempt(count)
        except ModelError:
            continue
        log.info("The GPU holds %d of the model's %d layers; the rest run on the CPU.", count, layers)
        return started
    started = attempt(0)
    log.warning("The model does not fit on the GPU, and runs on the CPU.")
    return started
