"""From a model's name to the runtime that answers for it."""

from pathlib import Path
from typing import TYPE_CHECKING

from .model import DEFAULT_EMBEDDER, LanguageModel, ModelError
from .names import is_server
from .store import cached_models, fetch, prepare_runtime

if TYPE_CHECKING:
    from .embedding import Embedder


def load(name: str | Path, threads: int | None = None, gpu_layers: int | None = None) -> LanguageModel:
    """Load a model, fetching it first if it is not cached.

    Parameters
    ----------
    name
        A name that `fetch` takes, or a server's URL.
    gpu_layers
        How many layers to put on the GPU. None is as many as fit, and 0 leaves the GPU alone.
    """
    if is_server(str(name)):
        from .served import ServedModel

        return ServedModel(str(name))
    prepare_runtime()
    from .local import LocalModel

    file = fetch(name)
    try:
        return LocalModel(file, str(name), threads, gpu_layers)
    except ModelError as error:
        if cached := [key for key, path in cached_models().items() if path in (file, file.parent)]:
            advice = f"To fetch it afresh, first run `planloom model remove {cached[0]}`."
            raise ModelError(f"{str(error).rstrip('.')}. {advice}") from None
        raise


def load_embedder(name: str | Path = DEFAULT_EMBEDDER, threads: int | None = None) -> Embedder:
    """Load a sentence encoder of the BERT family, fetching it first if it is not cached."""
    prepare_runtime()
    from .embedding import Embedder

    return Embedder(fetch(name), threads)
