"""One drawn example, which a person can read and a regression test can load."""

import datetime as dt
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter

from ..travel import Catalogue, Checker, InputError, Report, Request
from ..travel.catalogues import ListedTimetable, Restaurant, Road, Service, Sight, Stay
from ..travel.request.request import flattened
from ..travel.request.resolve import destination_cities

RECORDS = {"stays": Stay, "restaurants": Restaurant, "sights": Sight, "roads": Road, "services": Service}


@dataclass(frozen=True, repr=False)
class Case:
    """A request on a catalogue, perhaps with a plan in submission form. `broken` names the one rule that it breaks."""

    catalogue: Catalogue
    request: Request
    plan: list[dict[str, Any]] | None = None
    broken: str | None = None

    def report(self) -> Report:
        """Planloom's strict verdict."""
        return Checker(self.catalogue).check(self.request, self.plan)

    def __repr__(self) -> str:
        stated = flattened(self.request.fields()) | {"date": self.request.date[0]}
        lines = [
            ", ".join(
                f"{name}={value}" for name, value in stated.items() if value is not None and not isinstance(value, dict)
            )
        ]
        lines += [" | ".join(str(cell) for cell in day.values() if cell != "-") for day in self.plan or ()]
        verdict = ([str(violation) for violation in self.report().violations] or ["valid"]) if self.plan else []
        return "Case(\n" + "".join(f"    {line}\n" for line in lines + verdict) + ")"

    def save(self, path: str | Path) -> None:
        """Write the case as JSON, with the part of the catalogue that it can touch."""
        catalogue, text = self.catalogue, json.dumps(self.plan, ensure_ascii=False)
        cities = sorted(
            {
                self.request.home,
                *destination_cities(self.request, catalogue),
                *(city for city in catalogue.cities if city in text),
            }
        )
        dates = [self.request.date[0] + dt.timedelta(days=day) for day in range(-7, self.request.days + 7)]
        records = {
            f"{kind}s": [place for city in cities for place in catalogue.places(kind).get(city, ())]
            for kind in ("stay", "restaurant", "sight")
        }
        records["roads"] = [road for ends, road in catalogue.roads.items() if set(ends) <= set(cities)]
        records["services"] = list(catalogue.timetable.between(cities, cities, dates))
        settings = {
            "regions": {
                name: kept
                for name, members in catalogue.regions.items()
                if (kept := [city for city in members if city in cities])
            },
            "currency": catalogue.currency,
            "matched_loosely": catalogue.matched_loosely,
            "transport_columns": list(catalogue.no_transport_extras),
        }
        stored = {
            "format_version": 1,
            "request": self.request.fields(),
            "plan": self.plan,
            "broken": self.broken,
            "catalogue": settings,
        }
        stored |= {kind: [record._asdict() for record in listed] for kind, listed in records.items()}
        Path(path).write_text(
            json.dumps(stored, default=lambda value: str(value) if isinstance(value, dt.date) else dict(value)),
            encoding="utf-8",
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        stored = json.loads(Path(path).read_bytes())
        if stored.get("format_version") != 1:
            raise InputError(f"{path} is not a saved case of format version 1.")

        records = {kind: [*map(TypeAdapter(record).validate_python, stored[kind])] for kind, record in RECORDS.items()}
        catalogue = Catalogue(
            "saved case", timetable=ListedTimetable(records.pop("services")), **records, **stored["catalogue"]
        )
        return cls(catalogue, Request.of(stored["request"]), stored["plan"], stored["broken"])
