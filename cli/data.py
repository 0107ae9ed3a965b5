"""The data commands."""

from pathlib import Path
from typing import Annotated

import typer

from . import flags

app = typer.Typer(help="Look at, start and check catalogues.", no_args_is_help=True)


@app.command()
def cities(data: flags.Data = None) -> None:
    """List the cities and dates that a catalogue covers."""
    from ..travel import load_catalogue
    from ..travel.trip.outputs.text import columns

    catalogue = load_catalogue(data)
    rows = [
        [
            city,
            catalogue.region_of.get(city, ""),
            *(str(len(catalogue.places(kind).get(city, ()))) for kind in ("stay", "restaurant", "sight")),
        ]
        for city in catalogue.cities
    ]
    print(
        *columns(
            [["City", "Region", "Stays", "Restaurants", "Sights"], *sorted(rows, key=lambda row: (not row[1], row[1]))]
        ),
        sep="\n",
    )
    span = catalogue.timetable.dates()
    print(
        f"\nThe timetable runs from {span[0]} to {span[1]}; roads are open on any date."
        if span
        else "\nThe timetable holds on any date."
    )


@app.command()
def init(path: Annotated[Path, typer.Argument(help="A new folder for CSV files, or a new .xlsx workbook.")]) -> None:
    """Write a small catalogue to start your own from."""
    from ..travel.catalogues.template import EXAMPLE_REQUEST, write_template

    write_template(path)
    print(
        f'Wrote {path}. Replace its rows with your own, or try it:\n  planloom plan --data "{path}" "{EXAMPLE_REQUEST}"'
    )


@app.command()
def check(path: Annotated[Path, typer.Argument(help="A catalogue's folder or workbook.")]) -> None:
    """Report each problem in a catalogue, with its file, row and column."""
    from ..travel.catalogues import inspect_catalogue
    from ..travel.phrases import counted, one_line

    catalogue, problems, notes = inspect_catalogue(path)
    for line in [*problems, *(f"Note: {note}" for note in notes)]:
        print(one_line(line))
    if catalogue is None:
        print(f"{counted(len(problems), 'problem')}.")
        raise typer.Exit(2)
    sizes = (counted(sum(map(len, catalogue.places(kind).values())), kind) for kind in ("stay", "restaurant", "sight"))
    print(
        f"No problems: {counted(len(catalogue.cities), 'city', 'cities')}, {', '.join(sizes)}; "
        f"prices in {catalogue.currency or 'an unnamed currency'}."
    )
