"""Import what an optional extra installs."""

from importlib import import_module
from types import ModuleType


def needing(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module, __package__)
    except ModuleNotFoundError as error:
        from ..travel.errors import InputError

        raise InputError(f'This needs {error.name}: run pip install ".[{extra}]" in the Planloom folder.') from None
