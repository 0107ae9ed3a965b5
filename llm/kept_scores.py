"""Scores of prompts that depend on no request, kept on disk between processes."""

import json
import sqlite3
from contextlib import closing, suppress
from hashlib import sha256

from .cache import cache_folder
from .model import Prompt, ScoringModel


def kept_scores(model: ScoringModel, prompt: Prompt, names: list[str]) -> list[float]:
    """`model.score`, computed once. A cache that fails is done without."""
    keys = [sha256(json.dumps([model.identity, prompt, name]).encode()).digest() for name in names]
    known: dict[bytes, float] = {}
    with suppress(sqlite3.Error, OSError), closing(_database()) as database:
        known = {
            key: row[0] for key in keys for row in database.execute("SELECT score FROM scores WHERE key = ?", (key,))
        }
    if new := {key: name for key, name in zip(keys, names, strict=True) if key not in known}:
        known |= zip(new, model.score(prompt, list(new.values())), strict=True)
        with suppress(sqlite3.Error, OSError), closing(_database()) as database, database:
            database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", [(key, known[key]) for key in new])
    return [known[key] for key in keys]


def _database() -> sqlite3.Connection:
    cache_folder().mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_folder() / "scores.sqlite")
    database.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, score REAL)")
    return database
