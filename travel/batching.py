"""Plan a file of queries: a line is written as each finishes, and a second run takes up where the first stopped."""

import json
import logging
import os
import signal
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from functools import lru_cache
from hashlib import sha256
from itertools import count
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread
from typing import Any

from filelock import FileLock, Timeout

from ..constraints import ProblemError
from ..llm import ModelError
from .catalogues import read_reference
from .catalogues.fingerprint import fingerprint
from .catalogues.parsed import state_of
from .errors import InputError
from .options import Options
from .phrases import one_line
from .planner import Planner
from .request.queries import Query, read_queries, warn_of_unread_columns
from .trip.trip import Trip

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
    content = _content_of(settings)
    run = json.dumps([asdict(replace(settings, threads=None, gpu_layers=None)), content, from_text], default=str)
    keys = [
        sha256(f"{run} {position} {json.dumps(row, default=str)}".encode()).hexdigest()[:16]
        for position, row in enumerate(rows)
    ]
    with ExitStack() as stack:
        stack.enter_context(_sole_writer(out))
        if not executor:
            _planner(settings, content).catalogue  # noqa: B018 (a bad catalogue stops the run before the file is touched)
        statuses = _finished(out, set(keys))
        waiting = [(key, row) for key, row in zip(keys, rows, strict=True) if key not in statuses]
        if jobs > 1 and not executor and waiting:
            settings = replace(settings, threads=settings.threads or max((os.process_cpu_count() or 1) // jobs, 1))
            executor = ProcessPoolExecutor(min(jobs, len(waiting)), get_context("spawn"), _start_worker)
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        stack.callback(_planner.cache_clear)
        file = stack.enter_context(out.open("a", encoding="utf-8"))
        progress(len(statuses), len(rows))
        for (key, _), line in zip(
            waiting, _in_order(executor, ((settings, content[0], row, from_text) for _, row in waiting)), strict=True
        ):
            file.write(json.dumps(line | {"run": key}) + "\n")
            file.flush()
            statuses[key] = line["status"]
            progress(len(statuses), len(rows))
    return Counter(statuses.values())


def _content_of(options: Options) -> tuple[str, tuple[int, ...]]:
    """Changes with the catalogue's content and with a model's file, so that nothing outdated is reused."""
    model = Path(options.model or "").expanduser()
    return fingerprint(options.data), tuple(state_of(model)[:2]) if model.is_file() else ()


def _start_worker() -> None:
    """Ctrl-C, or the end of the parent, ends a worker at once and in silence. The next run plans its row again."""

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=follow_parent, daemon=True).start()


@contextmanager
def _sole_writer(out: Path) -> Iterator[None]:
    """The lock lies beside the file, where every process that can write it will look."""
    if out.exists() and not out.is_file():
        yield
        return
    if not (file := out.resolve().with_name(f".{out.name}.lock")).parent.is_dir():
        raise InputError(f"Cannot write {out}: its folder does not exist.")
    try:
        with FileLock(file, timeout=0):
            try:
                yield
            finally:
                with suppress(OSError):
                    file.unlink()
    except Timeout:
        raise InputError(f"Another batch is writing {out}.") from None


def _finished(out: Path, keys: set[str]) -> dict[str, str]:
    """The statuses of this run's lines in `out`. Those of other runs are first moved to a backup, never lost."""
    if not out.is_file():
        return {}
    *lines, cut_short = out.read_bytes().split(b"\n")
    ours: dict[str, tuple[str, bytes]] = {}
    of_a_batch = False
    for line in lines:
        try:
            stored = json.loads(line)
            ours |= {stored["run"]: (stored["status"], line)} if stored["run"] in keys else {}
            of_a_batch |= "format_version" in stored
        except ValueError, KeyError, TypeError, RecursionError:
            continue
    started_by_us = b'{"format_version":'.startswith(cut_short[:18])
    if not of_a_batch and (any(map(bytes.strip, lines)) or not started_by_us or cut_short.endswith(b"}")):
        raise InputError(f"{out} is not the output of a batch, so it is kept. Give another name, or delete it.")
    if len(ours) < len(lines) or not started_by_us:
        backup = next(path for number in count(1) if not (path := out.with_name(f"{out.name}.{number}.bak")).exists())
        out.rename(backup)
        log.warning("%s held lines for other queries, options or data; it is kept as %s.", out, backup)
        out.write_bytes(b"".join(line + b"\n" for _, line in ours.values()))
    elif cut_short:
        os.truncate(out, out.stat().st_size - len(cut_short))
    return {key: status for key, (status, _) in ours.items()}


def _in_order(executor: Executor | None, calls: Iterable[tuple[Options, str, Query, bool]]) -> Iterator[dict[str, Any]]:
    if executor is None:
        yield from (plan_row(*call) for call in calls)
        return
    pending: deque[Future[dict[str, Any]]] = deque()
    for call in calls:
        pending.append(executor.submit(plan_row, *call))
        if len(pending) > IN_FLIGHT:
            yield _result(pending.popleft())
    while pending:
        yield _result(pending.popleft())


def _result(future: Future[dict[str, Any]]) -> dict[str, Any]:
    try:
        return future.result()
    except InputError, ModelError, OSError, MemoryError:
        raise
    except Exception as error:  # `plan_row` raises no other, so the executor has lost the row.
        cause = one_line(str(error))[:200] or type(error).__name__
        raise BrokenExecutor(f"A worker died; the same command goes on from here. {cause}") from error


@lru_cache(1)
def _planner(options: Options, _content: object) -> Planner:
    """A worker keeps its catalogue and model from row to row, for as long as their files stay the same."""
    return Planner(**asdict(options))


def plan_row(options: Options, catalogue_key: str, query: Query, from_text: bool) -> dict[str, Any]:
    """One query's line. A fault in the row gives an `error` line; one in the model or catalogue raises."""
    catalogue = (planner := _planner(options, content := _content_of(options))).catalogue
    if content[0] != catalogue_key:
        raise InputError(f"{options.data or 'The sample'} has changed since the batch began, or differs on a worker.")
    try:
        if query.fault or (from_text and not query.text):
            raise InputError(query.fault or "The row has no 'query' text.")
        if options.data is None and (information := query.row.get("reference_information")):
            catalogue = read_reference(information)
        trip = planner.plan(query.text if from_text else query, catalogue=catalogue)
    except (InputError, ProblemError) as error:
        trip = Trip(status="error", message=str(error), currency=catalogue.currency)
    except ModelError, OSError, MemoryError:
        raise
    except Exception as error:  # A fault of ours in one row must not cost the others.
        trip = Trip(status="error", message=f"Planloom failed on this row, which is a bug: {error!r}")
    return trip.but(idx=query.idx, query=query.text).to_dict() | (
        {"level": query.row["level"]} if query.row.get("level") else {}
    )
