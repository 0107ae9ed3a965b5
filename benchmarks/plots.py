"""The papers' four plots, from the methods' summaries. A method that was not run is left out."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

Summaries = dict[str, dict[str, Any]]

COMPARED = ("direct", "modulo", "sequential", "dppm-published", "himap-published", "dppm", "himap")
COLOURS = {name: f"C{number}" for number, name in enumerate(COMPARED)}


def _lines(axes: Axes, summaries: Summaries, field: str, names: tuple[str, ...], first: int = 0) -> None:
    for name in (name for name in names if name in summaries):
        values = summaries[name][field]
        points = values if isinstance(values, dict) else dict(enumerate(values, first))
        axes.plot(list(points), list(points.values()), marker="o", markersize=4, label=name, color=COLOURS[name])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _rules(axes: Axes, summaries: Summaries) -> None:
    for shift, name in (-0.2, "dppm-published"), (0.2, "dppm-no-global-instruction"):
        if rates := summaries.get(name, {}).get("rules"):
            rules = sorted(rates)
            axes.barh([place + shift for place in range(len(rules))], [rates[rule] for rule in rules], 0.4, label=name)
            axes.set_yticks(range(len(rules)), rules, fontsize=8)
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def draw_plots(summaries: Summaries, file: Path) -> None:
    figure = Figure((12, 8), layout="constrained")
    rounds, constraints, rules, drift = figure.subplots(2, 2).flat
    _lines(rounds, summaries, "by rounds", ("modulo", "dppm-published", "himap-published"))
    rounds.set(title="Passes that needed at most this many refinements", xlabel="Rounds")
    _lines(constraints, summaries, "by constraints", COMPARED)
    constraints.set(title="Final pass rate", xlabel="Hard constraints in the query")
    _rules(rules, summaries)
    rules.set(title="Each rule's pass rate")
    _lines(drift, summaries, "budget spent by day", ("sequential", "himap-published", "himap"), first=1)
    drift.axhline(1, color="grey", linestyle=":")
    drift.set(title="Budget spent on the longest trips (median)", xlabel="Day")
    for axes in figure.axes:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.13), ncols=4, frameon=False)
    figure.savefig(file, dpi=80)
