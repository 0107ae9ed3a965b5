"""Check one plan, or join a file of plans to a file of queries."""

import logging
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, Literal

from ..catalogues import Catalogue, load_catalogue, read_reference
from ..cells import literal
from ..errors import InputError
from ..phrases import one_line
from ..queries import index_of, json_rows, read_queries, warn_of_unread_columns
from ..request import Request
from ..tabular import read_text
from .official import Official
from .report import Judge, Report, unusable
from .strict import Strict

log = logging.getLogger(__name__)

RulesName = Literal["strict", "official"]
MOST_REMEMBERED = 4096


class Checker:
    """Checks plans against one catalogue, remembering the names that it has looked up."""

    def __init__(self, data: str | Path | Catalogue | None = None, rules: RulesName = "strict") -> None:
        if rules not in ("strict", "official"):
            raise InputError(f"Unknown rules {rules!r}; choose from strict, official.")
        self.catalogue = data if isinstance(data, Catalogue) else load_catalogue(data)
        self._reading = (Strict if rules == "strict" else Official)(self.catalogue)
        # By identity, since a request holds lists and cannot be hashed. Keeping it stops the id from being reused.
        self._judges: dict[int, tuple[Request, Judge]] = {}

    def check(self, request: Request, plan: Any, idx: int | str = 1) -> Report:
        """Judge a plan in TravelPlanner's submission form. A malformed plan is invalid; a bad request raises."""
        if len(self._judges) > MOST_REMEMBERED:
            self._judges.clear()
        _, judge = self._judges.get(id(request)) or self._judges.setdefault(
            id(request), (request, self._reading.judge_for(request))
        )
        if isinstance(plan, str) and plan.strip():
            try:
                plan = literal(plan)
            except ValueError:
                return unusable(idx, request, "the plan is text, not a list of days")
        return judge(idx, plan)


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
    warn_of_unread_columns(rows, queries)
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

        reading = read(query.text, checker.catalogue, query.fields)
        if reading.not_enforced:
            log.warning("%s", one_line(f"{idx}: not checked: {'; '.join(reading.not_enforced)}"))
        return checker, reading.request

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
