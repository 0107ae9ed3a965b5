"""The check command."""

from pathlib import Path
from typing import Annotated

import typer

from . import flags

INVALID = 1


def check(
    queries: Annotated[Path, typer.Argument(help="CSV or JSON Lines, a query a row.")],
    plans: Annotated[Path, typer.Argument(help="JSON Lines in TravelPlanner's submission form.")],
    data: flags.Data = None,
    reference: flags.Reference = None,
    rules: Annotated[
        flags.Reading, typer.Option(help="official is the benchmark evaluator's reading.")
    ] = flags.Reading.strict,
    as_json: flags.AsJson = False,
) -> None:
    """Check plans from any system, and print the benchmark's metrics."""
    import json

    from ..travel import checking
    from ..travel.phrases import one_line
    from ..travel.trip.outputs.text import columns

    reports = checking.check(
        queries, plans, data=data, reference=reference, rules="official" if rules == "official" else "strict"
    )
    for report in reports:
        if as_json:
            print(json.dumps(report.to_dict()))
        for violation in () if as_json else report.violations:
            print(one_line(f"{report.idx}: {violation}"))
    if not as_json:
        groups = {name: (len(group), checking.metrics(group)) for name, group in checking.breakdowns(reports).items()}
        table = [
            [name, str(size), *(f"{rate:.1%}" for rate in rates.values())] for name, (size, rates) in groups.items()
        ]
        print("", *columns([["", "plans", *groups["all"][1]], *table]), "", sep="\n")
        print(
            *columns(
                [
                    [rule, f"{passed} of {applies}", f"{passed / applies:.1%}"]
                    for rule, (passed, applies) in checking.rule_rates(reports).items()
                ]
            ),
            sep="\n",
        )
        print(f"\n{sum(report.valid for report in reports)} of {len(reports)} valid, by the {rules} reading.")
    raise typer.Exit(0 if all(report.valid for report in reports) else INVALID)
