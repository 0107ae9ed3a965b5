"""An assignment that some code judged wrongly, which a person can read and a regression test can load."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap
from typing import Any, Self

from ..constraints import Assignment, Problem, ProblemError, Verdict
from ..engine import check

FORMAT_VERSION = 1
LONGEST_LINE = 110


@dataclass(frozen=True, repr=False)
class Counterexample:
    """`picks` is None where a solver gave no answer. `edge` says which boundary was being tried."""

    problem: Problem
    picks: Assignment | None
    edge: str = ""

    def verdict(self) -> Verdict:
        """Planloom's own."""
        return check(self.problem, self.picks or {})

    def __repr__(self) -> str:
        lines = [f"tried: {self.edge}"] * bool(self.edge)
        if self.picks is not None:
            lines += [*self._grouped(self.picks), *map(str, self.verdict().violations)]
            lines += ["valid"] * (not self.verdict().violations)
        return "Counterexample(\n" + "".join(f"    {line}\n" for line in lines) + ")"

    def _grouped(self, picks: Assignment) -> list[str]:
        """A line for each aspect, such as a row of a grid, or else for each row with the choices that take it."""
        aspects = {one.aspect for one in self.problem.choices}
        groups: dict[str, list[str]] = {}
        for name, pick in picks.items():
            if name not in self.problem.choice:
                groups.setdefault("integers", []).append(f"{name}={pick}")
            elif 1 < len(aspects) < len(self.problem.choices):
                groups.setdefault(self.problem.choice[name].aspect, []).append(_spelled(pick))
            else:
                groups.setdefault(_spelled(pick), []).append(name)
        return [
            line
            for heading, parts in groups.items()
            for line in wrap(f"{heading}: {', '.join(parts)}", LONGEST_LINE, subsequent_indent="    ")
        ]

    def save(self, path: str | Path) -> None:
        """Write it as JSON, with its problem."""
        domains = self.problem.domains
        picks = self.picks and {
            name: pick if name in self.problem.ranges else domains[name].index(pick)
            for name, pick in self.picks.items()
        }
        stored = {"format_version": FORMAT_VERSION, "edge": self.edge, "picks": picks}
        Path(path).write_text(json.dumps(stored | {"problem": json.loads(self.problem.to_json())}), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """The counterexample that `save` wrote."""
        stored = json.loads(Path(path).read_bytes())
        if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION or "problem" not in stored:
            raise ProblemError(f"{path} is not a saved counterexample of format version {FORMAT_VERSION}.")
        problem = Problem.from_json(json.dumps(stored["problem"]))
        picks = stored["picks"] and {
            name: at if name in problem.ranges else problem.domains[name][at] for name, at in stored["picks"].items()
        }
        return cls(problem, picks, stored["edge"])


def _spelled(row: Mapping[str, Any] | None) -> str:
    if row is None:
        return "-"
    return next(
        (str(row[key]) for key in ("name", "id") if key in row), " ".join(f"{key}={cell}" for key, cell in row.items())
    )
