"""Plans checked a second, beside TravelPlanner's own evaluator, on the plans in official_verdicts.jsonl."""

import argparse
import contextlib
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from time import perf_counter

from common import DATABASE, TRAVELPLANNER, cases, read_lines, table

from planloom.travel import Checker, load_catalogue


def ours(rules: str, verdicts: list[dict]) -> float:
    """A new catalogue and checker each time, so that nothing is remembered from an earlier pass."""
    checker, requests = (
        Checker(load_catalogue(DATABASE), rules),
        {(case.split, case.row["idx"]): case.request for case in cases()},
    )
    gc.collect()
    began = perf_counter()
    for verdict in verdicts:
        checker.check(requests[verdict["split"], verdict["idx"]], verdict["plan"])
    return perf_counter() - began


def theirs(checkout: Path, verdicts: list[dict]) -> float:
    queries = {(case.split, case.row["idx"]): case.row for case in cases()}
    sys.path[:0] = [str(checkout), str(checkout / "evaluation")]
    os.chdir(checkout / "evaluation")
    with contextlib.redirect_stdout(io.StringIO()):
        commonsense, hard = import_module("commonsense_constraint"), import_module("hard_constraint")
        began = perf_counter()
        for verdict in verdicts:
            if verdict["plan"] and "crash" not in verdict:
                query = queries[verdict["split"], verdict["idx"]]
                found = commonsense.evaluation(query, verdict["plan"])
                if found["is_not_absent"][0] and found["is_valid_information_in_sandbox"][0]:
                    hard.evaluation(query, verdict["plan"])
        return perf_counter() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "checkout",
        type=Path,
        nargs="?",
        help="OSU-NLP-Group/TravelPlanner, with its database and requirements in place",
    )
    checkout = parser.parse_args().checkout
    plans = read_lines(TRAVELPLANNER / "official_verdicts.jsonl")
    seconds = {f"--rules {rules}": sorted(ours(rules, plans) for _ in range(3))[1] for rules in ("official", "strict")}
    seconds |= {"official evaluator": theirs(checkout.resolve(), plans)} if checkout else {}
    table(
        {"": name, "plans a second": len(plans) / taken, "ratio": max(seconds.values()) / taken}
        for name, taken in seconds.items()
    )
