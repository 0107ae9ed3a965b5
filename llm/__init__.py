"""Local language models: fetch, load and ask them. Importing this loads no model library."""

from .cache import cache_folder
from .loading import load, load_embedder
from .model import (
    DEFAULT_MODEL,
    NO_ANSWER,
    Ask,
    LanguageModel,
    Message,
    ModelError,
    Prompt,
    ScoringModel,
    Usage,
    WritingModel,
)
from .stopping import stopped_by
from .store import cached_models, fetch, remove, runtime_installed

__all__ = [
    "DEFAULT_MODEL",
    "NO_ANSWER",
    "Ask",
    "LanguageModel",
    "Message",
    "ModelError",
    "Prompt",
    "ScoringModel",
    "Usage",
    "WritingModel",
    "cache_folder",
    "cached_models",
    "fetch",
    "load",
    "load_embedder",
    "remove",
    "runtime_installed",
    "stopped_by",
]
