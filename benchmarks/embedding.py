"""The speed of the public API and the testing kit."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from common import SHARED, read_lines, table
from hypothesis import HealthCheck, given, settings

from planloom.testing import valid_plans

sys.path.append(str(Path(__file__).parent.parent / "examples"))
import natural_meetings
import natural_trip


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    began = perf_counter()
    work(*arguments)
    return perf_counter() - began


def process(*arguments: str) -> float:
    return median(seconds(subprocess.check_output, [sys.executable, *arguments]) for _ in range(5))


@settings(max_examples=300, database=None, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(valid_plans())
def draw_plans(case: Any) -> None:
    drawn.append(case)


if __name__ == "__main__":
    drawn: list[Any] = []
    trips, meetings = (read_lines(SHARED / f"data/naturalplan/{task}_planning.jsonl") for task in ("trip", "meeting"))
    figures = {
        "NATURAL PLAN trips, median s": median(seconds(natural_trip.plan, case["prompt_0shot"]) for case in trips),
        "NATURAL PLAN meetings, median s": median(seconds(natural_meetings.plan, case) for case in meetings),
        "Valid plans drawn a second": 1 / seconds(draw_plans) * len(drawn),
        "A process that imports the API, s": process("-c", "import planloom.constraints, planloom.engine"),
        "planloom --help, s": process("-m", "planloom.cli", "--help"),
    }
    table({"": name, "figure": figure} for name, figure in figures.items())
