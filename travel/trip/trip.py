"""A trip that can show and save itself."""

from pathlib import Path

from .outputs import save, text
from .stored import StoredTrip


class Trip(StoredTrip):
    """The answer to a request. docs/commands.md describes each field."""

    def save(self, path: str | Path) -> None:
        """Write the trip in the form that the file's extension names, whole or not at all."""
        save([self], Path(path))

    def __str__(self) -> str:
        return text.as_text(self)
