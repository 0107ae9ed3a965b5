"""The user's cache of models: one GGUF file a model, which appears whole or not at all."""

import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from .model import LanguageModel, ModelError

log = logging.getLogger(__name__)

REPOSITORY = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<quantisation>\w+))?")
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
PREFERRED_QUANTISATIONS = ("Q8_0", "Q4_0", "Q4_K_M")


def runtime_installed() -> bool:
    return find_spec("llama_cpp") is not None


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("PLANLOOM_CACHE") or user_cache_path("planloom"))


def models_folder() -> Path:
    return cache_folder() / "models"


def cached_models() -> dict[str, Path]:
    """The cached files, by the name that loads them."""
    files = sorted(models_folder().glob("*.gguf"))
    return {file.stem.replace("--", "/", 1).replace("@", ":"): file for file in files}


def remove(name: str) -> Path:
    """Delete a model from the cache, and return the file that it had."""
    models = cached_models()
    if name not in models:
        raise ModelError(f"No cached model is named {name!r}. The cache has: {', '.join(models) or 'nothing'}.")
    models[name].unlink()
    return models[name]


def load(name: str | Path, threads: int | None = None) -> LanguageModel:
    """Load a model, fetching it first if it is not cached. It is a name that `fetch` takes, or a server's URL."""
    if re.match(r"https?://(?!huggingface\.co/)", str(name)):
        from .served import ServedModel

        return ServedModel(str(name))
    _need_runtime()
    from .local import LocalModel

    file = fetch(name)
    try:
        return LocalModel(file, str(name), threads)
    except ModelError as error:
        cached = [key for key, path in cached_models().items() if path == file]
        if cached:
            raise ModelError(f"{error}. To fetch it afresh, first run `planloom model remove {cached[0]}`.") from None
        raise


def fetch(name: str | Path) -> Path:
    """Return the GGUF file for a model; only a repository that is not yet cached uses the network.

    Parameters
    ----------
    name
        A GGUF file, a folder of Llama-family safetensors, or a Hugging Face repository that holds either.
        `owner/model:Q4_0` picks a quantisation.
    """
    path = Path(name).expanduser()
    if path.is_file():
        return path
    name = str(name).removeprefix("https://huggingface.co/")
    if name in (cached := cached_models()):
        return cached[name]
    if path.is_dir():
        return _make(_folder_key(path), path, None)
    if (match := REPOSITORY.fullmatch(name)) and not name.endswith(".gguf"):
        return _make(name.replace("/", "--").replace(":", "@"), match["repository"], match["quantisation"])
    raise ModelError(f"Model {name!r} is not a file, a folder or a Hugging Face repository (owner/model).")


def _need_runtime() -> None:
    if not runtime_installed():
        raise ModelError('Models need the llm extra: run pip install ".[llm]" in the Planloom folder.')


def _folder_key(folder: Path) -> str:
    """A name that changes with the folder's weights, so that a retrained model is converted again."""
    from hashlib import sha256

    weights = sorted(folder.resolve().glob("*.safetensors"))
    state = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in weights]
    return f"{folder.resolve().name}-{sha256(repr(state).encode()).hexdigest()[:10]}"


def _make(key: str, source: Path | str, quantisation: str | None) -> Path:
    _need_runtime()
    from filelock import FileLock

    from .convert import convert

    target = models_folder() / f"{key}.gguf"
    scratch = models_folder() / ".unfinished"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(models_folder() / ".lock"):
        if target.exists():
            return target
        shutil.rmtree(scratch, ignore_errors=True)  # A killed process cannot clean up after itself.
        scratch.mkdir()
        try:
            fetched = source if isinstance(source, Path) else _download(source, quantisation, scratch)
            if fetched.is_dir():
                log.info("Converting %s to GGUF; this happens once.", source)
                fetched = convert(fetched, scratch, quantisation or PREFERRED_QUANTISATIONS[0])
            fetched.replace(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return target


def weights_folder(name: str) -> Path:
    """A model's safetensors, for training: the folder itself, or a repository's files in Hugging Face's cache."""
    if (path := Path(name).expanduser()).is_dir():
        return path
    if path.is_file() or not (match := REPOSITORY.fullmatch(name)) or match["quantisation"] or name.endswith(".gguf"):
        raise ModelError(
            f"Training needs safetensors weights, as a folder or a repository (owner/model), not {name!r}."
        )
    from huggingface_hub import snapshot_download

    with _fetching(name):
        return Path(snapshot_download(name, allow_patterns=["config.json", "model*.safetensors*", *TOKENIZER_FILES]))


@contextmanager
def _fetching(repository: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        raise ModelError(f"Cannot fetch {repository}: {(str(error).strip() or repr(error)).splitlines()[0]}") from error


def _download(repository: str, quantisation: str | None, folder: Path) -> Path:
    """Download a repository's GGUF file, or else what is needed to make one."""
    from huggingface_hub import hf_hub_download, list_repo_files

    log.info("Fetching %s from Hugging Face; this happens once.", repository)
    with _fetching(repository):
        wanted = files_to_fetch(list_repo_files(repository), quantisation)
        files = [Path(hf_hub_download(repository, file, local_dir=folder)) for file in wanted]
    return files[0] if files[0].suffix == ".gguf" else folder


def files_to_fetch(files: list[str], quantisation: str | None) -> list[str]:
    """Pick, from a repository's listing, one whole GGUF file or else the safetensors model."""
    from .convert import vet_quantisation

    ggufs = [file for file in files if file.endswith(".gguf") and not re.search(r"mmproj|\d-of-\d", file)]
    for wanted in [quantisation] if quantisation else PREFERRED_QUANTISATIONS:
        if found := [file for file in ggufs if re.search(rf"(?<![a-z\d]){wanted}\.gguf$", file, re.I)]:
            return found[:1]
    if len(ggufs) == 1 and not quantisation:
        return ggufs
    weights = [file for file in files if re.fullmatch(r"model[^/]*\.safetensors", file)]
    if not weights:
        listed = f"name one of its GGUF files' quantisations after a colon: {', '.join(ggufs)}"
        raise ModelError(f"it has no safetensors weights{f'; {listed}' if ggufs else ' and no GGUF file'}.")
    vet_quantisation(quantisation or PREFERRED_QUANTISATIONS[0])
    return [file for file in ("config.json", *TOKENIZER_FILES) if file in files] + weights
