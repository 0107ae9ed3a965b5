"""What the travel domain raises when it is given something that it cannot use."""

from collections.abc import Iterable

from pydantic import ValidationError


class InputError(ValueError):
    """A request, file or catalogue is at fault. The message names the cause."""


class UnclearRequest(InputError):
    """A request lacks something or can be read in several ways. Setting `field` settles it."""

    def __init__(self, message: str, field: str, options: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.field, self.options = field, tuple(options)


def invalid(error: ValidationError, what: str) -> InputError:
    """One line for pydantic's first complaint."""
    first = error.errors()[0]
    where = ".".join(part for part in first["loc"] if isinstance(part, str) and "[" not in part)
    given = f" (got {first['input']!r:.60})" if where and first["type"] != "missing" else ""
    return InputError(f"{what}: {f'{where}: ' if where else ''}{first['msg'].removeprefix('Value error, ')}{given}.")


def near_matches(name: str, known: Iterable[str]) -> list[str]:
    from rapidfuzz import fuzz, process, utils

    found = process.extract(
        name, list(known), scorer=fuzz.ratio, processor=utils.default_process, limit=3, score_cutoff=65
    )
    return [match for match, _, _ in found]


def did_you_mean(options: Iterable[str]) -> str:
    return f" Did you mean {listed}?" if (listed := " or ".join(options)) else ""
