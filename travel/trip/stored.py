"""The answer to a request. As JSON it is a submission line, a row of queries, and what `revise` reads."""

import datetime as dt
import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import InputError, invalid
from ..request.request import HOME_OF, Request
from ..tables.tabular import read_text

FORMAT_VERSION = 1
NOTHING = "-"

Money = Annotated[float, Field(ge=-(10**15), le=10**15)]


def version_fault(stored: Any) -> str:
    """Why a stored row cannot be read, if it is of a format that this release does not know."""
    version = stored.get("format_version", FORMAT_VERSION) if isinstance(stored, Mapping) else FORMAT_VERSION
    return (
        ""
        if version == FORMAT_VERSION
        else f"has format version {version!r:.20}; this Planloom reads {FORMAT_VERSION}."
    )


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Understood(_Part):
    """A field of the request, with the words that state it."""

    field: str
    value: Any
    words: str


class Item(_Part):
    """One pick. `by` is "model" or "solver" where there were three or more options; `text` is its submission form.

    Times are local, with "+1" for the next day. `minutes` is the time under way.
    """

    choice: str = Field(pattern=r"^day\d+\.(transport|bed|breakfast|lunch|dinner|sight[123])$")
    id: str
    name: str
    city: str
    text: str
    cost: Money
    starts: str = ""
    ends: str = ""
    minutes: int = 0
    rating: float | None = None
    detail: str = ""
    why: str = ""
    serves: tuple[str, ...] = ()
    position: tuple[float, float] | None = None
    by: Literal["model", "solver", ""] = ""

    @property
    def slot(self) -> str:
        return self.choice.partition(".")[2]


class Day(_Part):
    """`start` and `end` are the cities where the day begins and where it takes the party."""

    number: int
    date: dt.date
    start: str
    end: str
    items: tuple[Item, ...]
    cost: Money

    def submission(self) -> dict[str, Any]:
        text = {item.slot: item.text for item in self.items}
        sights = "".join(f"{item.text};" for item in self.items if item.slot.startswith("sight"))
        return {
            "days": self.number,
            "current_city": self.end if self.start == self.end else f"from {self.start} to {self.end}",
            "transportation": text.get("transport", NOTHING),
            "breakfast": text.get("breakfast", NOTHING),
            "attraction": sights or NOTHING,
            "lunch": text.get("lunch", NOTHING),
            "dinner": text.get("dinner", NOTHING),
            "accommodation": text.get("bed", NOTHING),
        }


class Fix(_Part):
    """`change` holds new values for the request's fields, under which a plan was found."""

    text: str
    change: dict[str, Any]


class Change(_Part):
    choice: str
    before: str | None
    after: str | None


class Allocation(_Part):
    """A day's (HiMAP) or an aspect's (DPPM) part of a limit. A stay counts on the day that it begins."""

    rule: str
    group: str
    allocated: Money
    spent: Money


class StoredTrip(_Part):
    """docs/commands.md describes each field."""

    idx: int | str = 1
    query: str = ""
    request: Request | None = None
    status: Literal["optimal", "feasible", "infeasible", "not_found", "error"]
    message: str = ""
    label: str = ""
    revises: str = ""
    understood: tuple[Understood, ...] = ()
    assumptions: tuple[str, ...] = ()
    not_enforced: tuple[str, ...] = ()
    cost: Money | None = None
    currency: str = "USD"
    score: int | None = None
    bound: float | None = None
    stopped: str = ""
    conflict: tuple[str, ...] = ()
    fixes: tuple[Fix, ...] = ()
    breaks: tuple[str, ...] = ()
    changes: tuple[Change, ...] | None = None
    cost_difference: Money | None = None
    planner: str = ""
    proposer: str = ""
    objective: Literal["best", "cheapest"] = "best"
    seconds: float = 0.0
    catalogue: str = ""
    notice: str = ""
    rules: tuple[str, ...] = ()
    allocation: tuple[Allocation, ...] = ()
    itinerary: tuple[Day, ...] = ()
    trace: tuple[tuple[str, str, int], ...] = Field(default=(), exclude=True, repr=False)

    @property
    def valid(self) -> bool:
        """Whether there is a plan that keeps every rule."""
        return self.status in ("optimal", "feasible")

    @property
    def plan(self) -> list[dict[str, Any]] | None:
        """The plan in TravelPlanner's submission form."""
        return [day.submission() for day in self.itinerary] or None

    @property
    def model_share(self) -> float:
        """Of the choices that had three or more options, the share that stands as the model proposed it."""
        credited = [item.by for item in self.items() if item.by]
        return round(credited.count("model") / len(credited), 4) if credited else 0.0

    @property
    def lineage(self) -> str:
        """What a trip shares with its revisions, and with no other trip."""
        return self.revises or sha256(json.dumps(self.request and self.request.fields()).encode()).hexdigest()[:16]

    def items(self) -> Iterator[Item]:
        return (item for day in self.itinerary for item in day.items)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def to_dict(self) -> dict[str, Any]:
        request = self.request.fields() if self.request else dict.fromkeys(Request.model_fields)
        rest = self.model_dump(mode="json", exclude={"request"})
        first = {"format_version": FORMAT_VERSION, "idx": self.idx, "query": self.query}
        return first | request | {"status": self.status, "plan": self.plan, "model_share": self.model_share} | rest

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), indent=indent)

    @classmethod
    def from_dict(cls, stored: Any, source: str = "The saved plan") -> Self:
        if not isinstance(stored, Mapping) or "format_version" not in stored:
            raise InputError(f"{source} is not a plan that Planloom saved: it has no format_version.")
        if fault := version_fault(stored):
            raise InputError(f"{source} {fault}")
        request = Request.from_row(stored) if stored.get("dest") else None
        try:
            trip = cls.model_validate({**stored, "request": request})
        except ValidationError as error:
            raise invalid(error, source) from None
        if trip.itinerary and (trip.request is None or trip.cost is None):
            raise InputError(f"{source} was edited: it has an itinerary, but no request or no cost.")
        if unknown := {one.field for one in trip.understood} - HOME_OF.keys():
            raise InputError(f"{source} was edited: a request has no field {min(unknown)!r}.")
        if trip.plan != stored.get("plan"):
            raise InputError(
                f"{source} was edited: its `plan` and its `itinerary` disagree. Ask `revise` for the change instead."
            )
        return trip

    @classmethod
    def load(cls, path: str | Path) -> Self:
        text = read_text(Path(path))
        try:
            stored = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not one saved plan in JSON: {error}.") from None
        return cls.from_dict(stored, str(path))
