import datetime as dt

import pytest
import vobject
from playwright.sync_api import sync_playwright
from worlds import tiny, to_port

from planloom.travel import Planner, Trip
from planloom.travel.catalogues import Stay
from planloom.travel.trip import outputs

TRIPS = Planner(model="none").alternatives("Two of us from Chicago to two cities in Texas, March 12-16 2027, $3,000", 3)
HOSTILE = "<script>document.title='run'</script> | [a](b); \x1b[31m\r\nEND:VEVENT"
HOSTILE_TRIP = Planner(tiny(stays=[Stay(HOSTILE, "Port", 100, None, None, 1, 1, None)]), model="none").plan(to_port())


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_fits_the_screen_fetches_nothing_and_shows_markup_as_text(tmp_path, program, width):
    outputs.save(TRIPS, tmp_path / "trips.html")
    HOSTILE_TRIP.save(tmp_path / "hostile.html")
    with sync_playwright() as playwright:
        page, fetched = (
            playwright.chromium.launch(executable_path=program("chromium")).new_page(
                viewport={"width": width, "height": 800}
            ),
            [],
        )
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((tmp_path / "trips.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".day").count() == 15 and page.locator("svg").count() == 9
        assert all(item.name in page.inner_text("#trip1") for item in TRIPS[0].items())
        page.goto((tmp_path / "hostile.html").as_uri())
        assert (
            "<script>document.title" in page.inner_text("main")
            and page.title() != "run"
            and not page.locator("script").count()
        )
        assert fetched == [(tmp_path / name).as_uri() for name in ("trips.html", "hostile.html")]


def test_an_independent_parser_reads_the_calendar(tmp_path):
    for trip in (TRIPS[0], HOSTILE_TRIP):
        trip.save(tmp_path / "trip.ics")
        events = vobject.readOne((tmp_path / "trip.ics").read_bytes().decode()).vevent_list
        timed = [item for item in trip.items() if item.starts]
        assert (
            len(events) == len(timed) + trip.request.visiting_city_number == len({event.uid.value for event in events})
        )
        assert events[0].dtstart.value == dt.datetime.combine(
            trip.request.date[0], dt.time.fromisoformat(timed[0].starts)
        )
        assert events[-1].dtend.value == trip.request.date[-1] and all(
            event.dtstart.value < event.dtend.value for event in events
        )


def test_names_stay_text_in_markdown_and_on_a_terminal(tmp_path):
    HOSTILE_TRIP.save(tmp_path / "trip.md")
    assert r"\<script\>document.title='run'\</script\> \| \[a\](b)" in (tmp_path / "trip.md").read_text()
    assert "\x1b" not in str(HOSTILE_TRIP)


def test_json_holds_the_whole_trip(tmp_path):
    TRIPS[0].save(tmp_path / "trip.json")
    assert Trip.load(tmp_path / "trip.json") == TRIPS[0].but(trace=())


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    (tmp_path / "trip.json").write_text(old := TRIPS[0].but(query="old").to_json())
    monkeypatch.setattr(type(tmp_path), "write_bytes", full_disk)
    with pytest.raises(OSError, match="No space"):
        TRIPS[0].save(tmp_path / "trip.json")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("trip.json", old)]
