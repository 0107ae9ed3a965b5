"""Tell the files that Planloom wrote, which it may replace, from all others."""

import json
import re
from hashlib import sha256
from pathlib import Path

# People write their own notes into these, so each ends in a digest of the rest.
SEALS = {".md": "\n<!-- Planloom {} -->\n", ".txt": "\n(Planloom {})\n", ".html": "\n<!-- Planloom {} -->\n"}
SEALS[".htm"] = SEALS[".html"]
LARGEST_OUTPUT = 50 * 2**20


def sealed(content: bytes, path: Path) -> bytes:
    return content + SEALS.get(path.suffix.lower(), "").format(sha256(content).hexdigest()[:8]).encode()


def is_replaceable(path: Path) -> bool:
    """Whether nothing of the user's would be lost with the file."""
    if not path.is_file():
        return True
    if path.stat().st_size > LARGEST_OUTPUT:
        return False
    if not (content := path.read_bytes().replace(b"\r\n", b"\n")).strip():
        return True
    if path.suffix.lower() in SEALS:
        return content == sealed(content[: -len(sealed(b"", path))], path)
    if path.suffix.lower() == ".ics":
        return bool(re.search(rb"^PRODID:-//Planloom//", content, re.MULTILINE))
    try:
        stored = json.loads(content)
    except ValueError, RecursionError:
        return False
    return isinstance(stored, dict) and {"format_version", "itinerary"} <= stored.keys() and "run" not in stored
