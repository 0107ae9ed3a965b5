"""Take arguments in the forms that people give them, and name the argument where one is wrong."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, ClassVar

from .table import ProblemError

Reader = Callable[[Any], Any]
"""Gives a value in its stored form, or raises `_Wrong`."""


class Closed:
    """Plain data whose fields pass through `_readers`. From JSON it refuses unknown keys, so that none is lost."""

    __slots__ = ()
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}
    _readers: ClassVar[Mapping[str, Reader]] = {}

    def __post_init__(self) -> None:
        for field, reader in self._readers.items():
            given = getattr(self, field)
            if (value := read(type(self).__name__, field, given, reader)) is not given:
                object.__setattr__(self, field, value)


def read(owner: str, argument: str, given: Any, reader: Reader) -> Any:
    try:
        return reader(given)
    except _Wrong as error:
        raise ProblemError(f"{owner}: `{argument}` takes {error.args[0]}, not {error.args[1]!r:.60}.") from None


class _Wrong(Exception):
    """What was wanted, and what was given."""


def whole(value: Any) -> int:
    if type(value) is int:
        return value
    if isinstance(value, Integral):
        return int(value)
    raise _Wrong("a whole number" + " (scale fractions up, as money to cents)" * isinstance(value, float), value)


def at_least(least: int) -> Reader:
    def reader(value: Any) -> int:
        if whole(value) < least:
            raise _Wrong(f"a whole number from {least} up", value)
        return whole(value)

    return reader


def text(value: Any) -> str:
    if isinstance(value, str):
        return value
    raise _Wrong("a name", value)


def instance(kind: Any, wanted: str) -> Reader:
    """`kind` may be a function that gives the type, for one that is defined later."""

    def reader(value: Any) -> Any:
        if isinstance(value, kind if isinstance(kind, type) else kind()):
            return value
        raise _Wrong(wanted, value)

    return reader


def optional(reader: Reader) -> Reader:
    return lambda value: None if value is None else reader(value)


def name_or(reader: Reader) -> Reader:
    return lambda value: value if isinstance(value, str) else reader(value)


def each(reader: Reader, plain: type | None = None) -> Reader:
    """Any iterable but a text. Members of the type `plain` need no reading, which is quicker."""

    def read_all(values: Any) -> tuple[Any, ...]:
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise _Wrong("a list or a tuple", values)
        values = tuple(values)
        return values if plain and set(map(type, values)) <= {plain} else tuple(map(reader, values))

    return read_all


def one_or_more(reader: Reader) -> Reader:
    """One value, or any nesting of iterables of them, as a flat tuple."""

    def read_all(given: Any) -> tuple[Any, ...]:
        if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
            return (reader(given),)
        return tuple([one for part in given for one in read_all(part)])

    return read_all


def pair(first: Reader, second: Reader) -> Reader:
    def reader(given: Any) -> tuple[Any, Any]:
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise _Wrong("pairs", given)
        return first(given[0]), second(given[1])

    return reader


def names(given: Any) -> tuple[str, ...]:
    found = _texts(given)
    if len(set(found)) < len(found):
        raise _Wrong("different names", found)
    return found


_texts = each(text, str)
