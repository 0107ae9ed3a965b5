"""How often the reader gets every field right: on model-labelled requests, and on the benchmark's queries."""

import argparse
import datetime as dt
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import DATABASE, cases, read_lines, table

from planloom.travel import InputError, Planner, Request, load_catalogue
from planloom.travel.language import Reading, read
from planloom.travel.request.request import flattened

REQUESTS = Path(__file__).parent / "requests"
LABELLED_ON = dt.date(2027, 1, 2)
SOFT = ("wishes", "dislikes", "not_enforced")


def plain_fields(request: Request) -> dict[str, Any]:
    fields = flattened(request.fields())
    return fields | {"date": fields["date"][0]}


def _comparable(fields: dict[str, Any]) -> dict[str, Any]:
    """Lists as sets, unless their order is required; and without what is at its default."""
    ordered = ("cities",) if fields.get("cities_in_order") else ()
    fields = {
        name: [value] if name == "house_rule" and isinstance(value, str) else value for name, value in fields.items()
    }
    stated = {
        name: value
        for name, value in fields.items()
        if value not in (None, False, [], "round trip") and name not in SOFT
    }
    return {
        name: set(value) if isinstance(value, list) and name not in ordered else value for name, value in stated.items()
    }


def mistakes(reading: Reading, expected: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Each field that differs, with what was read and what was expected. Of a soft field, only a miss counts."""
    got, wanted = _comparable(plain_fields(reading.request)), _comparable(expected)
    wrong = {name: (got.get(name), wanted.get(name)) for name in got | wanted if got.get(name) != wanted.get(name)}
    return wrong | {name: (None, True) for name in SOFT if expected.get(name) and not _soft(reading)[name]}


def _soft(reading: Reading) -> dict[str, Any]:
    return {
        "wishes": reading.request.requirements.wishes,
        "dislikes": reading.request.requirements.dislikes,
        "not_enforced": reading.not_enforced,
    }


def measure(name: str, planner: Planner, labelled: list[tuple[str, dict[str, Any]]], show: bool) -> dict[str, Any]:
    right = unflagged = refused = needless = 0
    for text, expected in labelled:
        try:
            reading = read(text, planner.catalogue, today=LABELLED_ON, model=lambda: planner.model)
        except InputError as error:
            refused += 1
            print(f"{text}\n    {error}") if show else None
            continue
        wrong = mistakes(reading, expected)
        extra = {name: found for name, found in _soft(reading).items() if found and not expected.get(name)}
        right += not wrong
        needless += bool(extra)
        # A rule that is missed but listed as not enforced has been flagged; one with a wrong value has not.
        if any(re.search("travels?[.,]|children are", line) for line in reading.assumptions):
            wrong.pop("people_number", None)  # It is shown as an assumption.
        unflagged += any(
            got is not None or not reading.not_enforced
            for field, (got, _) in wrong.items()
            if field not in ("wishes", "dislikes")
        )
        print(f"{text}\n    {wrong or ''} {extra or ''}") if show and (wrong or extra) else None
    counts = {
        "requests": len(labelled),
        "every field right": right,
        "wrong and unflagged": unflagged,
        "refused": refused,
        "needless wish or flag": needless,
    }
    return {"set": name, "model": planner.model.name if planner.model else "none"} | counts


def rows(sets: list[str], models: list[str | None], show: bool) -> Iterator[dict[str, Any]]:
    for model in models:
        for name in sets:
            if name == "travelplanner":
                yield measure(
                    name,
                    Planner(load_catalogue(DATABASE), model=model),
                    [(case.row["query"], plain_fields(case.request)) for case in cases()],
                    show,
                )
            else:
                yield measure(
                    name,
                    Planner(model=model),
                    [(line["text"], line["expected"]) for line in read_lines(REQUESTS / f"{name}.jsonl")],
                    show,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["tuning", "varied", "held_out", "travelplanner"])
    parser.add_argument("--model", action="append")
    parser.add_argument("--show", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    table(rows(arguments.sets, arguments.model or [None, "none"], arguments.show))
