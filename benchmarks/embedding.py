"""The speed of the public API and the testing kit."""

import re
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import Any

from common import SHARED, read_lines, seconds, table
from hypothesis import HealthCheck, given, settings

from planloom.testing import valid_plans

sys.path.append(str(Path(__file__).parent.parent / "examples"))
import natural_meetings
import natural_trip

README_TRIP = re.search(r'planloom plan "(.+?)"', (Path(__file__).parent.parent / "README.md").read_text())[1]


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
        "A process that imports OR-Tools' helper, s": process("-c", "import ortools.sat.python.cp_model_helper"),
        "A process that imports its cp_model, s": process("-c", "import ortools.sat.python.cp_model"),
        "planloom --help, s": process("-m", "planloom.cli", "--help"),
        "The README's trip, s": process(
            "-m", "planloom.cli", "plan", README_TRIP, "--out", str(Path(mkdtemp()) / "trip.html")
        ),
    }
    table({"": name, "figure": figure} for name, figure in figures.items())
