"""Check one plan, or join a file of plans to a file of queries."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, Literal

from ..catalogues import Catalogue, load_catalogue, read_reference
from ..cells import literal
from ..errors import InputError
from ..queries import index_of, json_rows, read_queries
from ..request import Request
from ..resolve import resolved
from ..tabular import read_text
from .official import Official
from .report import Report, unusable
from .strict import Strict

RulesName = Literal["strict", "official"]


class Checker:
    """Checks plans against one catalogue, remembering the names that it has looked up."""

    def __init__(self, data: str | Path | Catalogue | None = None, rules: RulesName = "strict") -> None:
        if rules not in ("strict", "official"):
            raise InputError(f"Unknown rules {rules!r}; choose from strict, official.")
        self.catalogue = data if isinstance(data, Catalogue) else load_catalogue(data)
        self._reading = (Strict if rules == "strict" else Official)(self.catalogue)
        self._resolved: dict[int, tuple[Request, Request]] = {}

    def check(self, request: Request, plan: Any, idx: int | str = 1) -> Report:
        """Judge a plan in TravelPlanner's submission form. A malformed plan is invalid; a bad request raises."""
        if id(request) not in self._resolved:
            if len(self._resolved) > 4096:
                self._resolved.clear()
            self._resolved[id(request)] = (
                request,
                request if isinstance(self._reading, Official) else resolved(request, self.catalogue),
            )
        if isinstance(plan, str) and plan.strip():
            try:
                plan = literal(plan)
            except ValueError:
                return unusable(idx, request, "the plan is text, not a list of days")
        return self._reading.report(idx, self._resolved[id(request)][1], plan)


def check(
    queries: str | Path,
    plans: str | Path,
    *,
    data: str | Path | Catalogue | None = None,
    reference: str | Path | None = None,
    rules: RulesName = "strict",
) -> list[Report]:
    """A report for each line of `plans`, joined to `queries` on `idx`. Queries without a plan are left out."""
    rows = read_queries(Path(queries), Path(reference) if reference else None)
    by_idx, repeated = (
        {query.idx: query for query in rows},
        {idx for idx, count in Counter(query.idx for query in rows).items() if count > 1},
    )
    shared, text = Checker(data, rules), read_text(Path(plans))
    shared.catalogue.timetable.numbered(
        set(re.findall(r"\bF\d+", text))
    )  # One pass over a large timetable finds them all.

    @cache
    def prepared(idx: int | str) -> tuple[Checker, Request]:
        if idx not in by_idx or idx in repeated:
            raise InputError(f"{'several queries have' if idx in repeated else 'no query has'} idx {idx}")
        query = by_idx[idx]
        if query.fault:
            raise InputError(query.fault)
        information = data is None and query.row.get("reference_information")
        checker = Checker(read_reference(information), rules) if information else shared
        if query.is_structured:
            return checker, query.request
        from ..reading import read

        return checker, read(query.text, checker.catalogue, query.fields).request

    reports = []
    for position, (line, fault) in enumerate(json_rows(text), 1):
        idx, request, plan = index_of(line, position), None, line.get("plan") if isinstance(line, dict) else line
        try:
            checker, request = prepared(idx)
            report = unusable(idx, request, fault, delivered=False) if fault else checker.check(request, plan, idx)
        except InputError as error:
            report = unusable(idx, request, fault or f"it cannot be checked: {error}", delivered=bool(plan))
        reports.append(report._replace(level=str(by_idx[idx].row.get("level") or "") if idx in by_idx else ""))
    if not reports:
        raise InputError(f"{plans} has no plans.")
    return reports
