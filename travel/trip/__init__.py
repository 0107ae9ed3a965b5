"""The result, its stored format and its outputs."""
