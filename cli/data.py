"""The data commands."""

import typer

from . import flags

app = typer.Typer(help="Look at, start and check catalogues.", no_args_is_help=True)


@app.command()
def cities(data: flags.Data = None) -> None:
    """List the cities and dates that a catalogue covers."""
    from ..travel import load_catalogue
    from ..travel.outputs.text import columns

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
