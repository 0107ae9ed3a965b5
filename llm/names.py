"""Models' names as people paste them, and the files that a name stands for."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from .model import ModelError

HUB = r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/"
NAME = re.compile(
    rf"(?:{HUB}|hf://)?(?P<repository>\w[\w.-]*/\w[\w.-]*)"
    r"(?::(?P<tag>\w[\w.-]*)|/(?:blob|resolve)/main/(?P<file>[\w./-]+\.gguf)|/tree/main)?/?(?:\?.*)?"
)
PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")
# Projectors, drafts for speculative decoding and importance matrices are GGUF files too.
COMPANION = re.compile(r"mmproj|imatrix|(?:^|[-_.])(?:mtp|eagle3|dflash)-")
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
QUANTISATIONS = ("Q8_0", "Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K", "F16")
PREFERRED_QUANTISATIONS = QUANTISATIONS[:3]


class HubName(NamedTuple):
    """`tag` is a quantisation, or the name of a GGUF file."""

    repository: str
    tag: str | None

    def __str__(self) -> str:
        return f"{self.repository}:{self.tag}" if self.tag else self.repository


def is_server(name: str) -> bool:
    return bool(re.match(r"https?://", name)) and not re.match(HUB, name)


def hub_name(name: str) -> HubName | None:
    if not (match := NAME.fullmatch(name.strip())) or match["repository"].endswith(".gguf"):
        return None
    tag = PurePosixPath(match["file"]).name if match["file"] else match["tag"]
    return HubName(match["repository"], None if tag == "latest" else tag)


def first_part(file: str) -> str:
    """llama.cpp opens a split model by its first file."""
    return PART.sub(r"-00001-of-\2", file)


def vet_quantisation(quantisation: str) -> None:
    if quantisation.upper() not in QUANTISATIONS:
        raise ModelError(f"Unknown quantisation {quantisation!r}; choose from {', '.join(QUANTISATIONS)}.")


def weights_among(files: Sequence[str]) -> list[str]:
    """The model's safetensors, without an adapter or a second copy in another layout. Shards outrank a stray whole."""
    shards = [file for file in files if re.fullmatch(r"model[^/]*-\d+-of-\d+\.safetensors", file)]
    return sorted(shards) or [file for file in files if file == "model.safetensors"]


def files_to_fetch(files: Sequence[str], tag: str | None) -> list[str]:
    """Pick, from a listing, all parts of one GGUF model or else the safetensors model."""
    models = _gguf_models(files)
    for wanted in [tag] if tag else PREFERRED_QUANTISATIONS:
        ending = re.compile(rf"(?<![a-z\d]){re.escape(PART.sub('', wanted).removesuffix('.gguf'))}\.gguf$", re.I)
        if found := [model for model in models if ending.search(model)]:
            return _whole(models[min(found, key=len)])  # The shortest, since Q4_K_XL also ends UD-Q4_K_XL.
    if len(models) == 1 and not tag:
        return _whole(*models.values())
    if not (weights := weights_among(files)):
        listed = f"name one of its GGUF files' quantisations after a colon: {', '.join(models)}"
        raise ModelError(f"it has no safetensors weights{f'; {listed}' if models else ' and no GGUF model'}.")
    vet_quantisation(tag or PREFERRED_QUANTISATIONS[0])
    return [file for file in ("config.json", *TOKENIZER_FILES) if file in files] + weights


def _gguf_models(files: Sequence[str]) -> dict[str, list[str]]:
    models: dict[str, list[str]] = {}
    for file in sorted(files):
        if file.endswith(".gguf") and not COMPANION.search(PurePosixPath(file).name):
            models.setdefault(PART.sub("", file), []).append(file)
    return models


def _whole(files: list[str]) -> list[str]:
    if unsplit := [file for file in files if not PART.search(file)]:
        return unsplit
    if len(files) != (count := int(PART.findall(files[0])[0][1])):
        raise ModelError(f"it has {len(files)} of the {count} parts of {files[0]}.")
    return files
