"""A request's fields as people type them, after `--set` or in a spreadsheet's cell."""

from typing import Any, get_origin

from . import cells
from .request import Requirements

SEQUENCES = [name for name, field in Requirements.model_fields.items() if get_origin(field.annotation) is tuple]
REPEATABLE = ("house_rule", "cuisine", *SEQUENCES)
SENTENCES = ("wishes", "dislikes")  # Their commas separate nothing.


def field_value(name: str, text: str, decimal_mark: str | None = ".") -> Any:
    """A list is separated by commas; JSON serves for names with commas, and for mappings."""
    if text.lower() in ("", "none"):
        return None
    if text[0] in "[{":
        return cells.literal(text)
    if name == "budget" or name.endswith(("_cap", "_rating", "_drive")):
        return float(cells.number(text, decimal_mark))
    return [text] if name in SENTENCES else list(cells.listed(text)) if name in REPEATABLE else text
