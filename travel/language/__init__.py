"""Read English requests. A field is set only together with the words that state it."""

from .reader import Reading, read
from .revisions import read_revision

__all__ = ["Reading", "read", "read_revision"]
