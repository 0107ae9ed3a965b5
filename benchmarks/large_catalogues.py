"""A flights table of the real one's size, and a region ten times the size of Texas. Both are generated."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl
from common import DATABASE, table

from planloom.travel import load_catalogue
from planloom.travel.catalogues.travelplanner import FILES

WEEK = "Two of us from Denver to 3 cities in {}, March 10-16 2022, $9,000"


def generate(folder: Path, flights: int, region_size: int) -> None:
    """The real database with random flights. As in the real table, a few cities have most of them."""
    for file in FILES.values():
        (folder / file).parent.mkdir(parents=True)
        shutil.copyfile(DATABASE / file, folder / file)
    real, random = load_catalogue(DATABASE), np.random.default_rng(0)
    cities = sorted(
        real.region_of,
        key=lambda city: (city not in ("Denver", "Dallas", "Houston"), -len(real.restaurants.get(city, ()))),
    )
    traffic = 1 / np.arange(5, len(cities) + 5)
    start, end = (
        pl.Series(cities).gather(random.choice(len(cities), flights, p=traffic / traffic.sum())) for _ in range(2)
    )
    departs, minutes = random.integers(5 * 60, 23 * 60, flights), random.integers(45, 330, flights)
    clocks = pl.Series([f"{minute // 60:02}:{minute % 60:02}" for minute in range(24 * 60)])
    lengths = pl.Series([f"{minute // 60} hours {minute % 60} minutes" for minute in range(330)])
    columns = {
        "Flight Number": "F" + pl.int_range(flights, eager=True).cast(pl.String).str.zfill(7),
        "Price": 30 + minutes + random.integers(0, 200, flights),
        "DepTime": clocks.gather(departs),
        "ArrTime": clocks.gather((departs + minutes) % (24 * 60)),
        "ActualElapsedTime": lengths.gather(minutes),
        "FlightDate": np.datetime64("2022-01-01") + random.integers(0, 212, flights),
        "OriginCityName": start,
        "DestCityName": end,
        "Distance": minutes * 8.0,
    }
    pl.DataFrame(columns).write_csv(folder / FILES["flights"])
    members = [city for city in cities if city in real.stays and city in real.sights and city != "Denver"][:region_size]
    with (folder / FILES["regions"]).open("a") as file:
        file.write("".join(f"\n{city}\tBigland" for city in members))


def process(name: str, *arguments: Any) -> dict[str, Any]:
    began = perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "planloom.cli", *map(str, arguments)], stdout=subprocess.PIPE)
    output = child.stdout.read()
    usage = os.wait4(child.pid, 0)[2]
    trip = json.loads(output) if "--json" in arguments else {}
    return {
        "": name,
        "process s": perf_counter() - began,
        "peak MB": usage.ru_maxrss // 1024,
        "planning s": trip.get("seconds", ""),
        "status": trip.get("status", ""),
    }


def measure(folder: Path) -> Iterator[dict[str, Any]]:
    exact = "--data", folder, "--planner", "exact", "--model", "none", "--json"
    yield process("Indexing", "data", "cities", "--data", folder)
    yield process("3 days, one city", "plan", "Two of us from Denver to Dallas, March 10-12 2022, $3,000", *exact)
    yield process("7 days, 3 of Texas's cities", "plan", WEEK.format("Texas"), *exact)
    yield process("The same, cheapest", "plan", WEEK.format("Texas"), *exact, "--objective", "cheapest")
    yield process("7 days, 3 of 230 cities", "plan", WEEK.format("Bigland"), *exact)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generate", type=Path, help="only write the data, into this folder")
    parser.add_argument("--data", type=Path, help="use data that was written before")
    options = parser.parse_args()
    if options.generate:
        generate(options.generate, 3_800_000, 230)
        sys.exit()
    with TemporaryDirectory() as scratch:
        os.environ["PLANLOOM_CACHE"] = scratch
        data = options.data or Path(scratch) / "database"
        if not options.data:  # In a process of its own, since children inherit their parent's peak memory.
            subprocess.run([sys.executable, __file__, "--generate", data], check=True)
        table(measure(data))
