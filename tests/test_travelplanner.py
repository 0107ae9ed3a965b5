"""The benchmark's real queries, before the independent judge."""

from shutil import copyfile

import pytest
from common import DATABASE, TRAVELPLANNER, fault, tool

from planloom.travel import Checker, Planner, load_catalogue
from planloom.travel.catalogues import read_reference, travelplanner
from planloom.travel.request.queries import read_queries


def test_the_cheapest_trip_is_proved_and_never_dearer_than_the_cheapest_known(database, cases):
    planner, official = (
        Planner(database, planner="exact", objective="cheapest", model="none"),
        Checker(database, "official"),
    )
    for case in cases:
        for source, catalogue in ("database", database), ("reference", read_reference(case.reference)):
            trip = planner.plan(case.request, catalogue=catalogue)
            assert trip.status == "optimal" and trip.cost <= case.cheapest[source] and not fault(case, trip.plan), (
                case.name
            )
            assert official.check(case.request, trip.plan).cost == trip.cost


@pytest.mark.parametrize(
    ("planner", "solver", "every"), [("dppm", "cpsat", 1), ("himap", "cpsat", 1), ("dppm", "z3", 6), ("himap", "z3", 9)]
)
def test_plans_from_text_pass_the_judge(database, cases, planner, solver, every):
    engine = Planner(database, planner=planner, solver=solver, model="none")
    for number, case in enumerate(cases[::every]):
        trip = engine.plan(case.row["query"], catalogue=read_reference(case.reference) if number % 2 else database)
        assert not fault(case, trip.plan) and not trip.not_enforced, case.name


def test_both_forms_of_reference_information_give_one_catalogue(cases):
    printed = [query for split in ("train", "validation") for query in read_queries(TRAVELPLANNER / f"{split}.csv")]
    for query, case in zip(printed, cases, strict=True):
        one, other = read_reference(query.row["reference_information"]), read_reference(case.reference)
        assert (query.idx, query.request) == (case.row["idx"], case.request)
        assert (one.stays, one.restaurants, one.roads, one.cities) == (
            other.stays,
            other.restaurants,
            other.roads,
            other.cities,
        )


def test_sixty_days_in_twelve_cities(database, planner):
    trip = Planner(database, planner=planner, model="none").plan(
        "60 days in 12 cities in Texas from Denver, starting March 1, 2022, $30,000"
    )
    assert tool("judge").judge(trip.to_dict(), trip.plan) == (trip.cost, None)


def test_an_indexed_timetable_gives_the_same_plans_and_notices_changes_and_damage(
    database, cases, tmp_path, monkeypatch
):
    monkeypatch.setenv("PLANLOOM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(travelplanner, "LARGE_TIMETABLE", 0)
    folder = tmp_path / "database"
    for file in travelplanner.FILES.values():
        (folder / file).parent.mkdir(parents=True)
        copyfile(DATABASE / file, folder / file)

    def cheapest(catalogue, case=cases[0]):
        return Planner(catalogue, planner="exact", objective="cheapest", model="none").plan(case.request)

    indexed = load_catalogue(folder)
    assert all(cheapest(indexed, case).plan == cheapest(database, case).plan for case in cases[::10])
    before = cheapest(database)
    assert Checker(indexed).check(before.request, before.plan).valid
    flights = folder / travelplanner.FILES["flights"]
    flights.write_text(flights.read_text().replace("F3573659,474", "F3573659,374"))
    assert cheapest(load_catalogue(folder)).cost == before.cost - 100
    [index] = (tmp_path / "cache").rglob("*.parquet")
    index.write_bytes(index.read_bytes()[:500])
    assert cheapest(load_catalogue(folder)).cost == before.cost - 100
