"""Problems from six fields, built and solved to a proved optimum by Planloom, by plain CP-SAT and by CPMpy.

Each gets every core and the same time limit. A row is the geometric mean over its seeded instances.
"""

import argparse
from collections.abc import Iterator
from importlib import import_module
from inspect import getsource
from pathlib import Path
from random import Random
from statistics import geometric_mean
from time import perf_counter
from typing import Any

from common import table
from ortools.sat.python import cp_model

from planloom.engine import solve

FIELDS = sorted(file.stem for file in Path(__file__).with_name("fields").glob("*.py"))


def by_planloom(problem: Any, seconds: float | None, **_: Any) -> int | None:
    result = solve(problem, time_limit=seconds)
    return result.loss if result.status == "optimal" else None


def by_cpsat(model: Any, seconds: float, **tuning: Any) -> int | None:
    solver = cp_model.CpSolver()
    for name, value in (tuning | {"max_time_in_seconds": seconds}).items():
        setattr(solver.parameters, name, value)
    return round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else None


def by_cpmpy(model: Any, seconds: float, **tuning: Any) -> int | None:
    model.solve(solver="ortools", time_limit=seconds, **tuning)
    return model.objective_value() if model.status().exitstatus.name == "OPTIMAL" else None


WAYS = {"planloom": by_planloom, "cpsat": by_cpsat, "cpmpy": by_cpmpy}


def measure(field: str, size: int, arguments: argparse.Namespace) -> dict[str, Any]:
    module, times, unproved = import_module(f"fields.{field}"), {name: [] for name in arguments.ways}, []
    for seed in arguments.seeds:
        data, optima = module.data(size, Random(seed)), set()
        for name, taken in times.items():
            way, began = name.removesuffix("-repeatable"), perf_counter()
            limit, tuning = arguments.seconds if way == name else None, getattr(module, "TUNING", {})
            optimum = WAYS[way](getattr(module, way)(data), limit, **tuning)
            taken.append(perf_counter() - began)
            optima, unproved = optima | {optimum}, unproved + [name] * (optimum is None)
        assert len(optima - {None}) <= 1, f"{field} {size}, seed {seed}: the optima differ: {optima}"
    seconds = {name: geometric_mean(taken) for name, taken in times.items()}
    lines = [len(getsource(getattr(module, way)).splitlines()) - 1 for way in ("planloom", "cpmpy")]
    ratios = {f"/ {name}": seconds[arguments.ways[0]] / seconds[name] for name in ("cpsat", "cpmpy") if name in seconds}
    facts = {"lines, and CPMpy's": "{}, {}".format(*lines), "unproved": " ".join(unproved)}
    return {"problem": field, "size": size} | {f"{name}, s": one for name, one in seconds.items()} | ratios | facts


def rows(arguments: argparse.Namespace) -> Iterator[dict[str, Any]]:
    found = []
    for field in arguments.fields:
        for size in import_module(f"fields.{field}").SIZES:
            found.append(measure(field, size, arguments))
            yield found[-1]
    means = {
        key: geometric_mean(row[key] for row in found) if isinstance(cell, float) else ""
        for key, cell in found[0].items()
    }
    yield means | {"problem": "geometric mean"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="*", default=FIELDS)
    parser.add_argument("--ways", nargs="+", default=["planloom", "planloom-repeatable", "cpsat", "cpmpy"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--seconds", type=float, default=20)
    table(rows(parser.parse_args()))
