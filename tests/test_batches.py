"""Rows of queries are read whole, results follow the data, and no file of the user's is lost."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor

import psutil
import pytest
from common import read_lines
from openpyxl import Workbook

from planloom.travel import InputError, Planner, Trip, batch, check

TEXT = "Two of us from Denver to Dallas, May 3-5 2027"
ENDS = "org,dest,date"
TO_DALLAS = "Denver,Dallas,2027-05-03"


@pytest.fixture
def planned(tmp_path):
    def run(table, **options):
        (tmp_path / "rows.csv").write_text(table)
        batch(tmp_path / "rows.csv", tmp_path / "out.jsonl", model="none", **options)
        return read_lines(tmp_path / "out.jsonl")[-1]

    return run


def test_text_and_fields_are_both_read_and_fields_win(planned, tmp_path):
    line = planned(f'{ENDS},budget,query\n{TO_DALLAS},4000,"Three of us for 4 days, no flights, $800 at most"')
    assert (line["people_number"], line["days"], line["budget"]) == (3, 4, 4000)
    assert line["local_constraint"]["transportation"] == "no flight"
    [report] = check(tmp_path / "rows.csv", tmp_path / "out.jsonl")
    assert report.valid and report.request.people_number == 3


def test_a_date_alone_is_not_a_day_trip(planned):
    assert "no length" in planned(f"{ENDS}\n{TO_DALLAS}")["message"]
    assert "how long" in planned(f"{ENDS},query\n{TO_DALLAS},Two of us")["message"]


def test_a_column_that_is_no_field_is_not_enforced(planned):
    table = f"{ENDS},days,allergies\n{TO_DALLAS},3,nuts"
    assert "allergies: nuts" in planned(table)["not_enforced"][0]
    assert planned(table, strict=True)["status"] == "error"


def test_a_budgets_unit_is_converted_or_named(planned):
    assert planned(f"{ENDS},days,people,budget p.p.\n{TO_DALLAS},3,3,$700")["budget"] == 2100
    assert "number of people" in planned(f"{ENDS},days,budget (each)\n{TO_DALLAS},3,700")["message"]
    for header, cell in ("budget (GBP)", "900"), ("budget", "£900"), ("currency,budget", "gbp,900"):
        assert (
            "in GBP, but the catalogue's prices are in USD"
            in planned(f"{ENDS},days,{header}\n{TO_DALLAS},3,{cell}")["message"]
        )
    with pytest.raises(InputError, match="'budget per day': Planloom cannot convert"):
        planned(f"{ENDS},days,budget per day\n{TO_DALLAS},3,200")


def test_a_set_amount_in_another_currency_is_refused(cli):
    assert "in EUR" in cli("plan", TEXT, "--set", "budget=€900", code=2).stderr


def test_lists_are_read_as_set_reads_them(planned, lines, tmp_path):
    assert planned(f'query,house rule\n"{TEXT}","pets,smoking"')["local_constraint"]["house rule"] == [
        "pets",
        "smoking",
    ]
    batch(lines("q.jsonl", [{"query": TEXT, "house_rule": "pets, smoking"}]), tmp_path / "b.jsonl", model="none")
    assert read_lines(tmp_path / "b.jsonl")[0]["local_constraint"]["house rule"] == ["pets", "smoking"]


def test_queries_may_be_a_workbook(tmp_path):
    (book := Workbook()).create_sheet("trips")
    for row in ["Our trips"], ["Query", "Budget"], [TEXT, 1999.5]:
        book["trips"].append(row)
    book.save(tmp_path / "q.xlsx")
    batch(tmp_path / "q.xlsx", tmp_path / "out.jsonl", model="none")
    assert read_lines(tmp_path / "out.jsonl")[0]["budget"] == 1999.5


@pytest.mark.parametrize("on_workers", [False, True])
def test_results_follow_the_catalogues_content(folder, lines, tmp_path, on_workers):
    queries = lines("q.jsonl", [{"query": "Two of us from Paris to Lyon, June 4-6 2027"}])

    def cost(data):
        batch(queries, tmp_path / "out.jsonl", data=data, model="none", objective="cheapest", executor=executor)
        return read_lines(tmp_path / "out.jsonl")[0]["cost"]

    with ThreadPoolExecutor(1) as pool:
        executor = pool if on_workers else None
        before = cost(folder())
        assert cost(folder()) == before and not list(tmp_path.glob("*.bak"))  # Saved again, but the same.
        assert cost(folder(lambda text: text.replace("32.50", "33.50"))) == before + 4


def test_plans_that_count_from_zero_are_noticed(lines):
    texts = [TEXT, TEXT.replace("Two", "Three")]
    plans = [{"idx": at, "query": text, "plan": Planner().plan(text).plan} for at, text in enumerate(texts)]
    with pytest.raises(InputError, match="idx 0 has the text of query 1"):
        check(lines("q.jsonl", [{"query": text} for text in texts]), lines("p.jsonl", plans))


def test_an_unknown_format_version_is_refused(lines, tmp_path):
    line = Planner().plan(TEXT).to_dict()
    now, later = lines("now.jsonl", [line]), lines("later.jsonl", [line | {"format_version": 99}])
    for queries, plans in (now, later), (later, now):
        assert "format version 99" in str(check(queries, plans)[0].violations[0])
    assert batch(later, tmp_path / "out.jsonl") == {"error": 1}


@pytest.mark.parametrize("suffix", [".md", ".txt", ".html", ".ics", ".json"])
def test_only_a_file_as_planloom_wrote_it_is_replaced(tmp_path, suffix):
    trip, file = Planner().plan(TEXT), tmp_path / f"trip{suffix}"
    trip.save(file)
    trip.save(file)
    for mine in ['{"query": "mine"}'] + [f"Pack socks.\n{file.read_text()}"] * (suffix != ".ics"):
        file.write_text(mine)
        with pytest.raises(InputError, match="so it is kept"):
            trip.save(file)
        assert file.read_text() == mine


def test_a_batch_keeps_a_file_that_no_batch_wrote(lines):
    for content in "My notes\n", "no line end", Planner().plan(TEXT).to_json():
        (notes := lines("notes.jsonl", [])).write_text(content)
        with pytest.raises(InputError, match="so it is kept"):
            batch(lines("q.jsonl", [{"query": TEXT}]), notes)
        assert notes.read_text() == content


@pytest.mark.parametrize("change", [{"cost": 1e308}, {"date": ["0001-01-01"], "days": 3}])
def test_absurd_values_in_a_saved_trip_are_named(change):
    with pytest.raises(InputError, match=r"cost|year 1 "):
        Trip.from_dict(json.loads(Planner().plan(TEXT).to_json()) | change)


def test_a_batch_needs_no_cache(cli, lines, tmp_path):
    (tmp_path / "file").touch()
    cli("batch", lines("q.jsonl", [{"query": TEXT}]), "--out", "o.jsonl", PLANLOOM_CACHE=str(tmp_path / "file/cache"))
    assert {file.name for file in tmp_path.iterdir()} == {"file", "q.jsonl", "o.jsonl"}


def test_a_row_that_the_executor_loses_is_one_error(lines, tmp_path):
    class Losing(Executor):
        def submit(self, *_):
            (future := Future()).set_exception(RuntimeError("all workers were killed"))
            return future

    with pytest.raises(BrokenExecutor, match="all workers were killed"):
        batch(lines("q.jsonl", [{"query": TEXT}]), tmp_path / "out.jsonl", executor=Losing())


def test_workers_end_with_a_killed_batch(lines, tmp_path):
    out = tmp_path / "o.jsonl"
    words = "batch", lines("q.jsonl", [{"query": TEXT}] * 5000), "--out", out, "--jobs", "2"
    process = subprocess.Popen(
        [sys.executable, "-m", "planloom.cli", *map(os.fspath, words)], stderr=subprocess.DEVNULL
    )
    while process.poll() is None and not (out.exists() and out.stat().st_size):
        time.sleep(0.05)
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    left = psutil.wait_procs(workers, timeout=20)[1]
    assert len(workers) >= 2 and all(one.status() == psutil.STATUS_ZOMBIE for one in left)


def test_a_header_that_negates_a_field_is_not_that_field(planned):
    line = planned(f"{ENDS},days,Travellers (adults),Max budget (per trip),cuisine (avoid)\n{TO_DALLAS},3,2,3000,Thai")
    assert (line["people_number"], line["budget"], line["local_constraint"]["cuisine"]) == (2, 3000, None)
    assert "cuisine (avoid): Thai" in line["not_enforced"][0]
