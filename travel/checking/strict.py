"""The strict reading: turn a written plan into picks, and have the constraint layer judge them."""

import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from typing import Any

from ...constraints import Rule
from ...encoders import check
from ..catalogues import Catalogue
from ..phrases import major
from ..problem import rows
from ..problem.choices import MEALS, PLANNED_SIGHTS, Choices, choices_for
from ..problem.hours import EARLIEST_DRIVE, MOST_SIGHTS, ROAD_MODES, WIDEST
from ..problem.rows import Party, Row
from ..problem.rules import trip_rules
from ..problem.violations import Finding, finding
from ..request.request import Request
from ..request.resolve import destination_cities, resolved
from ..tables.cells import DAY, clock
from .lookup import Lookup
from .official import PADDING
from .report import COMMONSENSE, HARD, Judge, Report, unusable

BLANK = frozenset({"", "-", "–", "—", "none", "n/a", "null", PADDING.lower()})
KEYS = {
    "day": "days",
    "city": "current_city",
    "transport": "transportation",
    "attractions": "attraction",
    "accommodations": "accommodation",
    "hotel": "accommodation",
}
USUAL_KEYS = frozenset({"days", "day", "current_city", "transportation", *MEALS, "attraction", "accommodation"})
MOVE = re.compile(r"\bfrom\s+([^,;]{1,80}?(?:, [A-Z][\w ]{1,30}?)?)\s+to\s+([^,;]{1,80})", re.IGNORECASE)
NUMBER = re.compile(
    r"\b(?i:flight|train|bus|ferry)(?i: ?number| no\.?|s)?:? ?#?"
    r"([^\s,;:]+(?: [^\s,;:]+)*?(?=, from)|[A-Z]*\d[\w-]*)|\b(F\d{5,})"
)
PRICE_TAG = re.compile(r"\s*(?:total |average )?(?:cost|price)\b", re.IGNORECASE)
NO_LEG = {"arrives": 0}
BUILD = {"stay": rows.stay_row, "restaurant": rows.meal_row, "sight": rows.sight_row}


def _text(cell: Any) -> str:
    """A cell's words; a cell that holds a record or a list gives its names."""
    if type(cell) is not str:
        if isinstance(cell, Mapping):
            named = {str(key).lower(): value for key, value in cell.items()}
            cell = ", ".join(str(named[key]) for key in ("name", "city") if key in named) or str(cell)
        else:
            cell = (
                ";".join(_text(part) if not isinstance(part, list) else "?" for part in cell)
                if isinstance(cell, list)
                else ""
                if cell is None
                else str(cell)
            )
    cell = cell.strip()
    return "" if cell == "-" or cell.lower() in BLANK else cell


@lru_cache(2**14)
def _mode(text: str) -> str:
    lower = text[:40].lower()
    if re.search(r"\bself[- ]?driv|^driv(?:e|ing)\b", lower):
        return "self-driving"
    return "taxi" if "taxi" in lower else "scheduled"


class Strict:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._lookup = catalogue, Lookup(catalogue)
        self._place = lru_cache(2**16)(self._lookup.place)
        self._row = lru_cache(2**16)(self._row_for)
        self._ends = lru_cache(2**14)(self._ends_of)
        self._party = cache(lambda people, rooms: Party.of(people, catalogue, rooms))
        self._staying = cache(lambda city, day: rows.staying_row(city, day, WIDEST))
        self._built: dict[tuple[int, Party], Row] = {}
        self._road = lru_cache(2**14)(rows.road_row)

    def judge_for(self, request: Request) -> Judge:
        request = resolved(request, self._catalogue)
        if request.requirements.rules:
            from ..problem.offer import Offer
            from ..search.space import Space

            Space(Offer(self._catalogue, request))  # Refuses a faulty rule of the user's own, as planning would.
        cities = destination_cities(request, self._catalogue)
        return partial(self._judge, request, cache(partial(trip_rules, request, self._catalogue, cities)))

    def _judge(
        self, request: Request, rules_for: Callable[[Choices], tuple[Rule, ...]], idx: int | str, plan: Any
    ) -> Report:
        if not plan:
            return unusable(idx, request, "there is no plan", delivered=False)
        if not isinstance(plan, list) or not (days := _days(plan)):
            return unusable(idx, request, "the plan is not a list of days")
        found: list[Finding] = []
        if len(days) != request.days:
            found.append(
                Finding(
                    "complete",
                    None,
                    None,
                    abs(len(days) - request.days),
                    f"the plan has {len(days)} days, not {request.days}",
                )
            )
        sights = [
            [piece for piece in map(_text, text.split(";")) if piece and not PRICE_TAG.match(piece)]
            if (text := _text(day.get("attraction")))
            else []
            for day in days[: request.days]
        ]
        choices = choices_for(request.days, min(max(PLANNED_SIGHTS, *map(len, sights)), MOST_SIGHTS))
        picks: dict[str, Any] = {}
        for number, (day, names) in enumerate(zip(days, sights, strict=False), 1):
            self._read_day(request, choices, number, day, names, picks, found)
        if blank := self._catalogue.no_transport_extras:
            picks |= {leg: blank | picks[leg] for leg in choices.legs if leg in picks}
        rules = rules_for(choices)
        verdict = check(rules, picks)
        found += (
            dict.fromkeys(finding(violation, picks, self._catalogue.currency) for violation in verdict.violations)
            if verdict.violations
            else ()
        )
        broken = {one.rule for one in found} | ({"route"} if len(days) < request.days else set())
        known = len(picks) == len(choices.everything) and "in_catalogue" not in broken
        hard: dict[str, bool | None] = dict.fromkeys(HARD.values())
        # What an unknown item leaves undecided is null, and so is a pass on a plan with parts missing.
        hard |= {
            HARD.get(rule.name, rule.name): False
            if rule.name in broken
            else True
            if known and "complete" not in broken
            else None
            for rule in rules
            if rule.name not in COMMONSENSE
        }
        cost = major(sum([row["cost"] for row in picks.values() if row])) if known else None
        commonsense: dict[str, bool | None] = {key: rule not in broken for rule, key in COMMONSENSE.items()}
        return Report(idx, request, tuple(found), commonsense, hard, cost)

    def _ends_of(self, text: str) -> tuple[str, str]:
        """Where a day starts and ends. A city that the catalogue lacks keeps its spelling."""
        parts = (
            match.groups()
            if (match := MOVE.search(text[:400]))
            else text.split(" to ")
            if text.count(" to ") == 1
            else (text, text)
        )
        start, end = (self._lookup.city(part.strip()) or part.strip() for part in parts)
        return start, end

    def _row_for(self, kind: str, text: str, cities: tuple[str, ...], party: Party, home: str) -> Row | str:
        place = self._place(kind, text, cities)
        if isinstance(place, str):
            return place
        if len(self._built) > 2**16:
            self._built.clear()
        key = id(place), party  # The catalogue keeps its places alive.
        row = self._built.get(key) or self._built.setdefault(key, BUILD[kind](place, party))
        return row | {"cuisines": ()} if kind == "restaurant" and place.city == home else row

    def _read_day(
        self,
        request: Request,
        choices: Choices,
        number: int,
        day: Mapping[str, Any],
        sights: list[str],
        picks: dict[str, Any],
        found: list[Finding],
    ) -> None:
        """Add the day's picks. An item that cannot be identified is reported, and its choice is left open."""
        party, home = (
            self._party(request.people_number, request.requirements.rooms),
            request.home if request.travels_out else "",
        )
        where, transport, bed = (
            _text(day.get("current_city")),
            _text(day.get("transportation")),
            _text(day.get("accommodation")),
        )
        start, end = self._ends(where or (transport if MOVE.search(transport[:400]) else ""))
        cities = (start,) if start == end else (start, end)
        cells = [
            (name, "restaurant", _text(day.get(meal)))
            for name, meal in zip(choices.meals_on(number), MEALS, strict=True)
        ]
        cells += [
            (name, "sight", sights[slot] if slot < len(sights) else "")
            for slot, name in enumerate(choices.sights_on(number))
        ]
        if len(sights) > MOST_SIGHTS:
            found.append(
                Finding(
                    "current_city",
                    number,
                    None,
                    len(sights) - MOST_SIGHTS,
                    f"a day has no time for {len(sights)} sights",
                )
            )
        if number == request.days:
            found += [Finding("current_city", number, bed, 1, f"{bed} is booked after the trip has ended")] * bool(bed)
        elif bed or not request.requirements.own_lodging:
            cells.append((choices.beds[number - 1], "stay", bed))
        else:
            picks[choices.beds[number - 1]] = rows.own_lodging_row(end, party)
        for name, kind, text in cells:
            row = self._row(kind, text, cities, party, home) if text else None
            if type(row) is str:
                found.append(Finding("in_catalogue", number, text, 1, f"{text} {row}"))
            else:
                picks[name] = row
        leg = choices.legs[number - 1]
        up_from = picks.get(choices.legs[number - 2], NO_LEG)["arrives"] - DAY if number > 1 else 0
        if not start:
            found.append(Finding("complete", number, None, 1, "the day does not say where the party is"))
        elif start == end:
            picks[leg] = self._staying(start, number)
            found += [Finding("current_city", number, transport, 1, f"{transport} is on a day without a move")] * bool(
                transport
            )
        else:
            visits = [
                (name.partition(".")[2], row["city"])
                for name, kind, _ in cells
                if kind != "stay" and (row := picks.get(name))
            ]
            picks[leg] = self._move(request, number, transport, start, end, visits, found, up_from)

    def _move(
        self,
        request: Request,
        number: int,
        text: str,
        start: str,
        end: str,
        visits: list[tuple[str, str]],
        found: list[Finding],
        up_from: int,
    ) -> Row:
        day_trip = request.days == 1 and request.travels_back
        if request.requirements.shape == "booked" and request.home in (start, end):
            return rows.untimed_row("booked", start, end, WIDEST) | ({"end": start} if day_trip else {})
        earliest = max(EARLIEST_DRIVE, up_from, clock(request.requirements.earliest_departure or "00:00"))
        out_text, _, back_text = text.partition(";") if day_trip else (text, "", "")
        busy_until = {
            city: max([earliest] + [WIDEST.windows[slot].earliest for slot, place in visits if place == city])
            for city in (start, end)
        }
        out = self._leg(request, number, out_text, start, end, busy_until[start], found)
        if not day_trip:
            return out
        back = self._leg(request, number, back_text.strip(), end, start, max(busy_until[end], out["arrives"]), found)
        return rows.day_trip_row(out, back, WIDEST) | {
            "mode": back["mode"]
            if back["mode"] in ("unknown", "missing", *request.requirements.refused_transport)
            else out["mode"]
        }

    def _leg(
        self, request: Request, number: int, text: str, start: str, end: str, can_leave: int, found: list[Finding]
    ) -> Row:
        """A drive is taken to start as soon as the day's visits in its first city allow."""
        party, date, text = (
            self._party(request.people_number, request.requirements.rooms),
            request.date[number - 1],
            text[:400],
        )
        if not text:
            return rows.untimed_row("missing", start, end, WIDEST)
        if MOVE.search(text) and self._ends(text) != (start, end):
            found.append(Finding("current_city", number, text, 1, f"{text} does not lead from {start} to {end}"))
        if (mode := _mode(text)) in ROAD_MODES:
            road = self._catalogue.roads.get((start, end))
            if road and (fare := dict(rows.road_fares(road)).get(mode)) is not None:
                return self._road(road, mode, fare, can_leave, party, WIDEST)
        elif match := NUMBER.search(text):
            code = match[1] or match[2]
            services = [
                one for one in self._catalogue.timetable.numbered([code])[code] if one.start == start and one.end == end
            ]
            running = [one for one in services if one.runs_on(date)]
            stated = re.search(r"Departure Time: (\d\d):(\d\d)", text) if len(running) > 1 else None
            running = [
                one for one in running if stated and one.departs == int(stated[1]) * 60 + int(stated[2])
            ] or running
            if services:
                row = rows.service_row((running or services)[0], party, WIDEST)
                return row if running or row["date"] != rows.ANY_DATE else row | {"date": "other weekdays"}
        return rows.untimed_row("unknown", start, end, WIDEST)


def _days(plan: list[Any]) -> list[Mapping[str, Any]]:
    """The days in order, with their keys in the usual spelling, and without padding at the end."""
    days = [day if isinstance(day, Mapping) else {} for day in plan]
    days = [
        day
        if day.keys() <= USUAL_KEYS
        else {KEYS.get(key := str(name).lower().strip().replace(" ", "_"), key): cell for name, cell in day.items()}
        for day in days
    ]
    while days and not any(_text(cell) for key, cell in days[-1].items() if key not in ("day", "days")):
        days.pop()
    numbers = [str(day.get("days", day.get("day"))) for day in days]
    in_order = [str(number) for number in range(1, len(days) + 1)]
    return (
        [days[numbers.index(number)] for number in in_order]
        if numbers != in_order and sorted(numbers) == sorted(in_order)
        else days
    )
