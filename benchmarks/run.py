"""Run the papers' methods on a benchmark's official query files, and write results.json, table.md and plots.

A second run with the same --out takes up where the first stopped. docs/experiments.md has the commands.
"""

import argparse
import json
import sys
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from filelock import FileLock
from methods import BASELINES, Named, named
from rich.console import Console
from rich.progress import track
from suites import Item, items_in, stratified

from planloom import llm
from planloom.travel import InputError, Trip
from planloom.travel.problem.requirements import stated

Record = dict[str, Any]


def first_proposals_rejected(trip: Trip) -> int:
    """Of HiMAP's executors, those whose first proposal was not committed."""
    firsts = {text.partition(":")[0]: kind for kind, text, _ in reversed(trip.trace) if text.startswith("period ")}
    return sum(kind != "commit" for kind in firsts.values())


def measure(
    method: Named, item: Item, model: llm.LanguageModel | None, seed: int, arguments: argparse.Namespace
) -> Record:
    catalogue, before = item.catalogue(not method.is_helped), replace(model.usage) if model else llm.Usage()
    request = item.text if arguments.from_text and method.name not in BASELINES else item.request
    began, used = perf_counter(), process_time()
    trip = method.plan(request, catalogue, model, seed, solver=arguments.solver)
    seconds, cpu, after = perf_counter() - began, process_time() - used, model.usage if model else before
    report, more = item.judge(trip)
    cost = {
        "seconds": seconds,
        "cpu seconds": cpu,
        "tokens": after.tokens - before.tokens,
        "calls": after.calls - before.calls,
    }
    return {
        "level": item.level,
        "request": item.request.fields(),
        "constraints": len(stated(item.request)),
        "status": trip.status,
        "report": report.to_dict() | {"delivered": report.delivered},
        **more,
        **({} if arguments.warm and model else cost),
        "score": trip.score,
        "model share": trip.model_share,
        "rounds": sum(size for kind, _, size in trip.trace if kind == "rounds"),
        "rejected first": first_proposals_rejected(trip),
        "day costs": [day.cost for day in trip.itinerary],
        "plan": trip.plan,
    }


class Log:
    """One line a finished plan. Several runs may share it; a line cut short by a crash is planned again."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._file, self._lock = folder / "plans.jsonl", FileLock(folder / ".lock")

    def read(self) -> dict[str, Record]:
        records = {}
        for line in self._file.read_bytes().split(b"\n") if self._file.exists() else ():
            try:
                record = json.loads(line)
                records[record["key"]] = record
            except ValueError, KeyError, TypeError:
                continue
        return records

    def add(self, record: Record) -> None:
        with self._lock, self._file.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(record)}")


def run(arguments: argparse.Namespace) -> list[Record]:
    methods, log = named(arguments.methods), Log(arguments.out)
    items = stratified([*items_in(arguments.queries, arguments.data)], arguments.sample, arguments.sample_seed)
    model, done = cache(lambda: llm.load(arguments.model, arguments.threads)), log.read()
    weights = Path(arguments.model).stat().st_mtime_ns if Path(arguments.model).exists() else 0

    def key(method: Named, item: Item, seed: int) -> str:
        settings = arguments.data, arguments.from_text and method.name not in BASELINES, arguments.solver
        who = method.needs_model and [arguments.model, weights, arguments.warm]
        return sha256(
            json.dumps([method.name, item.name, item.text, seed, who, settings], default=str).encode()
        ).hexdigest()[:20]

    jobs = {item: {key(one, item, seed): (one, seed) for seed in arguments.seeds for one in methods} for item in items}
    waiting = [item for item in items if jobs[item].keys() - done.keys()]
    for number, item in enumerate(track(waiting, "Planning", console=(console := Console(stderr=True))), 1):
        with model().session() if arguments.warm else nullcontext():
            for name, (method, seed) in jobs[item].items():
                if name not in done:
                    record = measure(method, item, model() if method.needs_model else None, seed, arguments)
                    done[name] = {"key": name, "method": method.name, "query": item.name, "seed": seed} | record
                    log.add(done[name])
        if not console.is_terminal:
            print(f"{number} of {len(waiting)} queries", file=sys.stderr)
    return [done[name] for item in items for name in jobs[item]]


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="+", type=Path, help="such as validation.csv, or ChinaTravel's easy.jsonl")
    parser.add_argument("--out", type=Path, required=True, help="a folder")
    parser.add_argument("--methods", nargs="+", default=["main"], help="methods or groups; see methods.py")
    parser.add_argument("--data", type=Path, help="the benchmark's database folder")
    parser.add_argument("--model", default=llm.DEFAULT_MODEL)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--solver", default="cpsat")
    parser.add_argument("--sample", type=int, help="take this many queries, evenly by level and length")
    parser.add_argument("--sample-seed", type=int, default=0)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="for the planners' sampling")
    parser.add_argument("--from-text", action="store_true", help="planners read the query's text, not its fields")
    parser.add_argument("--warm", action="store_true", help="share a query's prompts between methods, and time nothing")
    return parser


def main(words: list[str] | None = None) -> None:
    arguments = parser().parse_args(words)
    try:
        records = run(arguments)
    except (InputError, ValueError, llm.ModelError, OSError) as error:
        parser().exit(2, f"Error: {error}\n")
    except KeyboardInterrupt:
        parser().exit(130, "Stopped. The same command goes on from here.\n")
    from results import write_results

    write_results(records, arguments.out, {"model": arguments.model, "seeds": arguments.seeds})


if __name__ == "__main__":
    main()
