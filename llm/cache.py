"""Where Planloom keeps what it can make again."""

import os
from pathlib import Path


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("PLANLOOM_CACHE") or user_cache_path("planloom"))
