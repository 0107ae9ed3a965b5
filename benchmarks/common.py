"""What the benchmarks share: where the data is, the independent judge, and how figures are printed."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any, NamedTuple

from planloom.travel import Request

SHARED = Path(os.environ.get("PLANLOOM_SHARED", Path(__file__).resolve().parents[2] / "shared"))
TRAVELPLANNER = SHARED / "data/travelplanner"
DATABASE = TRAVELPLANNER / "database"
SPLITS = ("train", "validation")


class Case(NamedTuple):
    """A benchmark query with its reference information and the cheapest costs known."""

    split: str
    row: dict[str, Any]
    reference: dict[str, Any]
    cheapest: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.split} {self.row['idx']}"

    @property
    def request(self) -> Request:
        return Request.from_row(self.row)


def read_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def cases() -> Iterator[Case]:
    for split in SPLITS:
        files = (read_lines(TRAVELPLANNER / f"{split}_{kind}.jsonl") for kind in ("queries", "ref_info", "cheapest"))
        yield from (Case(split, *parts) for parts in zip(*files, strict=True))


def tool(name: str) -> ModuleType:
    """The independent judge, or the plain CP-SAT baseline."""
    if str(SHARED / "tools") not in sys.path:
        sys.path.append(str(SHARED / "tools"))
    return import_module(name)


def fault(case: Case, plan: Any) -> str | None:
    """The judge's reason against a plan, or None if it is valid."""
    return tool("judge").judge(case.row, plan)[1]


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    began = perf_counter()
    work(*arguments)
    return perf_counter() - began


def markdown(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    for number, row in enumerate(rows):
        if number == 0:
            yield f"| {' | '.join(row)} |\n|{'---|' * len(row)}"
        yield f"| {' | '.join(map(_cell, row.values()))} |"


def table(rows: Iterable[dict[str, Any]]) -> None:
    """Print rows as a Markdown table, each as soon as it is known."""
    for line in markdown(rows):
        print(line, flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return format(value, ".3g" if abs(value) < 100 else ".0f")
    return "" if value is None else str(value)
