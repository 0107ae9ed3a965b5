"""Plan a file of queries: a line is written as each finishes, and a second run takes up where the first stopped."""

import json
import logging
import os
import signal
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import lru_cache
from hashlib import sha256
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..constraints import ProblemError
from ..llm import ModelError, cache_folder
from .catalogues import read_reference
from .errors import InputError
from .options import Options
from .planner import Planner
from .queries import Query, read_queries, warn_of_unread_columns
from .trip import Trip

log = logging.getLogger(__name__)

IN_FLIGHT = 256  # Rows handed to an executor ahead of the one being written.


def batch(
    queries: str | Path,
    out: str | Path,
    *,
    reference: str | Path | None = None,
    from_text: bool = False,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Any,
) -> Counter[str]:
    """Write one JSON line a query to `out`, in order, and return how many ended in each status.

    Parameters
    ----------
    reference
        Reference information, line for line with the queries. `data`, one of the `Options`, overrides it.
    jobs, executor
        Plan in that many processes, or on any `concurrent.futures` executor whose workers can read `data`.
    """
    out, settings = Path(out), Options(**options)
    if any(
        source and out.exists() and out.samefile(source)
        for source in (queries, reference)
        if source and Path(source).exists()
    ):
        raise InputError(f"The output would overwrite {out}, which is an input.")
    rows = read_queries(Path(queries), Path(reference) if reference else None)
    warn_of_unread_columns(rows, queries)
    settings = replace(settings, data=settings.data and str(Path(settings.data).expanduser().resolve()))
    run = json.dumps([asdict(replace(settings, threads=None)), from_text], default=str)
    keys = [
        sha256(f"{run} {position} {json.dumps(row, default=str)}".encode()).hexdigest()[:16]
        for position, row in enumerate(rows)
    ]
    with ExitStack() as stack:
        stack.enter_context(_sole_writer(out))
        if not executor:
            _planner(settings).catalogue  # noqa: B018 (a bad catalogue stops the run before the file is touched)
        statuses = _finished(out, set(keys))
        waiting = [(key, row) for key, row in zip(keys, rows, strict=True) if key not in statuses]
        if jobs > 1 and not executor and waiting:
            settings = replace(settings, threads=settings.threads or max((os.cpu_count() or 1) // jobs, 1))
            # Ctrl-C ends a worker at once and in silence. Its row is planned again by the next run.
            executor = ProcessPoolExecutor(
                min(jobs, len(waiting)), get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_DFL)
            )
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        stack.callback(_planner.cache_clear)
        file = stack.enter_context(out.open("a", encoding="utf-8"))
        progress(len(statuses), len(rows))
        for (key, _), line in zip(
            waiting, _in_order(executor, ((settings, row, from_text) for _, row in waiting)), strict=True
        ):
            file.write(json.dumps(line | {"run": key}) + "\n")
            file.flush()
            statuses[key] = line["status"]
            progress(len(statuses), len(rows))
    return Counter(statuses.values())


def _sole_writer(out: Path) -> Any:
    locks = cache_folder() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(locks / sha256(bytes(out.resolve())).hexdigest()[:16]).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another batch is writing {out}.") from None


def _finished(out: Path, keys: set[str]) -> dict[str, str]:
    """The statuses of this run's lines in `out`. Any other content is first moved to a backup, never lost."""
    if not out.is_file():
        return {}
    *lines, cut_short = out.read_bytes().split(b"\n")
    ours: dict[str, tuple[str, bytes]] = {}
    for line in lines:
        try:
            stored = json.loads(line)
            ours |= {stored["run"]: (stored["status"], line)} if stored["run"] in keys else {}
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
    started_by_us = b'{"format_version":'.startswith(cut_short[:18])
    if len(ours) < len(lines) or not started_by_us:
        backup = next(path for number in count(1) if not (path := out.with_name(f"{out.name}.{number}.bak")).exists())
        out.rename(backup)
        log.warning("%s held lines of another run; it is kept as %s.", out, backup)
        out.write_bytes(b"".join(line + b"\n" for _, line in ours.values()))
    elif cut_short:
        os.truncate(out, out.stat().st_size - len(cut_short))
    return {key: status for key, (status, _) in ours.items()}


def _in_order(executor: Executor | None, calls: Iterable[tuple[Options, Query, bool]]) -> Iterator[dict[str, Any]]:
    if executor is None:
        yield from (plan_row(*call) for call in calls)
        return
    pending: deque[Future[dict[str, Any]]] = deque()
    for call in calls:
        pending.append(executor.submit(plan_row, *call))
        if len(pending) > IN_FLIGHT:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


@lru_cache(1)
def _planner(options: Options) -> Planner:
    """A worker keeps its catalogue and model from row to row."""
    return Planner(**asdict(options))


def plan_row(options: Options, query: Query, from_text: bool) -> dict[str, Any]:
    """One query's line. A fault in the row gives an `error` line; one in the model or catalogue raises."""
    planner = _planner(options)
    catalogue = planner.catalogue
    try:
        if query.fault or (from_text and not query.text):
            raise InputError(query.fault or "The row has no 'query' text.")
        if options.data is None and (information := query.row.get("reference_information")):
            catalogue = read_reference(information)
        if from_text or not query.is_structured:
            trip = planner.plan(query.text, catalogue=catalogue, **({} if from_text else query.fields))
        else:
            trip = planner.plan(query.request, catalogue=catalogue)
            earlier = query.row.get("not_enforced")
            trip = trip.but(
                not_enforced=tuple(
                    dict.fromkeys((*map(str, earlier if isinstance(earlier, list) else ()), *trip.not_enforced))
                )
            )
    except (InputError, ProblemError) as error:
        trip = Trip(status="error", message=str(error), currency=catalogue.currency)
    except (ModelError, OSError, MemoryError):
        raise
    except Exception as error:  # A fault of ours in one row must not cost the others.
        trip = Trip(status="error", message=f"Planloom failed on this row, which is a bug: {error!r}")
    return trip.but(idx=query.idx, query=query.text).to_dict() | (
        {"level": query.row["level"]} if query.row.get("level") else {}
    )
