"""Where Planloom keeps what it can make again."""

import atexit
import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("PLANLOOM_CACHE") or user_cache_path("planloom"))


def compiled_folder() -> Path:
    """For compiled code. Where the cache cannot be written, it is a folder of this process's own."""
    with suppress(OSError):
        (folder := cache_folder() / "compiled").mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    atexit.register(shutil.rmtree, scratch := mkdtemp(), ignore_errors=True)
    return Path(scratch)
