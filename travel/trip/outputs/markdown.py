"""A trip as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...phrases import money, one_line
from ..stored import StoredTrip
from . import summary


def _text(text: str) -> str:
    """Users' and catalogues' words stay words."""
    return re.sub(r"([\\`*_\[\]<>|#&~$!])", r"\\\1", one_line(text))


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    header, *body = (f"| {' | '.join(map(_text, row))} |" for row in rows)
    return [header, "|" + "---|" * len(rows[0]), *body, ""]


def _list(heading: str, items: Iterable[str]) -> list[str]:
    lines = [f"- {_text(item)}" for item in items]
    return [f"**{heading}**", "", *lines, ""] if lines else []


def _trip(trip: StoredTrip) -> Iterator[str]:
    yield from (f"# {_text(summary.title(trip))}{f' ({trip.label})' if trip.label else ''}", "")
    yield from (_text(f"{trip.message} {summary.status_line(trip)} {trip.notice}"), "")
    yield from (
        _list("Not enforced", trip.not_enforced) + _list("It breaks", trip.breaks) + _list("Assumed", trip.assumptions)
    )
    yield from _list("Fixes", (fix.text for fix in trip.fixes)) + _list("Changes", summary.changes(trip))
    for day in trip.itinerary:
        rows = [
            [
                item.starts,
                summary.slot_title(item),
                item.name,
                money(item.cost, trip.currency) if item.cost else "",
                f"{item.detail}. {item.why}".strip(". "),
            ]
            for item in day.items
        ]
        yield from (f"## {_text(summary.day_title(day))}", "", *_table([["Time", "", "What", "Cost", "Notes"], *rows]))
    if trip.itinerary:
        yield from (
            f"**Total:** {_text(summary.total(trip))}",
            "",
            *_list("Rules checked", summary.rules_checked(trip)),
        )


def render(trips: Sequence[StoredTrip]) -> str:
    comparison = _table(summary.comparison(list(trips))) if len(trips) > 1 else []
    return "\n".join([*comparison, *(line for trip in trips for line in _trip(trip))])
