"""From the runner's records to results.json, a table and plots."""

import json
from collections import defaultdict
from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from statistics import mean, median
from typing import Any

from common import markdown
from methods import PUBLISHED_RATES
from plots import draw_plots

from planloom.travel import Request
from planloom.travel.checking import Report, metrics, rule_rates
from planloom.travel.problem.violations import Finding

Record = dict[str, Any]

Z = 1.96


def interval(rate: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    centre, half = rate + Z**2 / 2 / count, Z * sqrt(rate * (1 - rate) / count + (Z / 2 / count) ** 2)
    return max(centre - half, 0) / (1 + Z**2 / count), (centre + half) / (1 + Z**2 / count)


def _report(record: Record) -> Report:
    stored = record["report"]
    violations = tuple(Finding(**one) for one in stored["violations"])
    return Report(
        0,
        Request.of(record["request"]),
        violations,
        stored["commonsense"],
        stored["hard"],
        delivered=stored["delivered"],
    )


def summary(records: Sequence[Record]) -> Record:
    """One method's figures. Seeds repeat the same queries, so the interval counts each query once."""
    reports, queries = list(map(_report, records)), len({one["query"] for one in records})
    rates, timed = metrics(reports), [one for one in records if "seconds" in one]

    def by(field: str) -> dict[Any, list[Record]]:
        return {
            value: [one for one in records if one[field] == value] for value in sorted({one[field] for one in records})
        }

    def passing(group: Sequence[Record]) -> float:
        return mean(one["report"]["valid"] for one in group)

    def average(field: str, among: Sequence[Record] = records) -> float | None:
        return float(mean(values)) if (values := [one[field] for one in among if one.get(field) is not None]) else None

    return {
        "queries": queries,
        "metrics": rates,
        "final interval": interval(rates["final"], queries),
        **{
            field: average(field) for field in ("strict", "proved impossible", "score", "model share", "rejected first")
        },
        "conflicts confirmed": sum(one.get("confirmed", False) for one in records),
        "unenforced": sum(one.get("unenforced", 0) > 0 for one in records),
        **{
            f"median {field}": median(one[field] for one in timed) if timed else None
            for field in ("seconds", "cpu seconds")
        },
        **{field: average(field, timed) for field in ("tokens", "calls")},
        "by level": {level: passing(group) for level, group in by("level").items()},
        "by constraints": {count: passing(group) for count, group in by("constraints").items()},
        "by seed": {
            seed: {"final": passing(group), "rejected first": average("rejected first", group)}
            for seed, group in by("seed").items()
        },
        "by rounds": [mean(one["report"]["valid"] and one["rounds"] <= most for one in records) for most in range(11)],
        "rules": {rule: passed / applies for rule, (passed, applies) in rule_rates(reports).items()},
        "budget spent by day": _drift(records),
    }


def _drift(records: Sequence[Record]) -> list[float]:
    """The median share of the budget that is gone after each day, on the longest trips."""
    budgeted = [one for one in records if one["day costs"] and one["request"]["budget"]]
    days = max((len(one["day costs"]) for one in budgeted), default=0)
    longest = [one for one in budgeted if len(one["day costs"]) == days]
    return [
        median(sum(one["day costs"][: day + 1]) / one["request"]["budget"] for one in longest) for day in range(days)
    ]


def _row(name: str, figures: Record) -> Record:
    def percent(rate: float | None) -> str:
        return "" if rate is None else f"{100 * rate:.1f}"

    return {
        "method": name,
        "queries": figures["queries"],
        **{metric: percent(rate) for metric, rate in figures["metrics"].items()},
        "95% interval": "-".join(f"{100 * end:.0f}" for end in figures["final interval"]),
        **{field: percent(figures[field]) for field in ("strict", "proved impossible")},
        **{f"final, {level}": percent(rate) for level, rate in figures["by level"].items()},
        **{
            field: figures[field]
            for field in (
                "score",
                "model share",
                "rejected first",
                "median seconds",
                "median cpu seconds",
                "tokens",
                "calls",
            )
        },
        "published final": PUBLISHED_RATES.get(name, "") if figures["strict"] is not None else "",
    }


def write_results(records: Sequence[Record], folder: Path, run: Record) -> None:
    grouped = defaultdict(list)
    for record in records:
        grouped[record["method"]].append(record)
    summaries = {name: summary(group) for name, group in grouped.items()}
    (folder / "results.json").write_text(json.dumps(run | {"methods": summaries}, indent=1), encoding="utf-8")
    rows = [_row(name, figures) for name, figures in summaries.items()]
    filled = [column for column in rows[0] if any(row[column] not in ("", None) for row in rows)]
    table = "\n".join(markdown({column: row[column] for column in filled} for row in rows))
    (folder / "table.md").write_text(f"{table}\n", encoding="utf-8")
    draw_plots(summaries, folder / "plots.png")
    print(table)
