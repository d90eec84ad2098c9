"""Date filters find the same for every reader, and a bare day is that day everywhere."""

import time
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import pytest
from bs4 import BeautifulSoup

from memory.models import Access
from precedent_client.display.layout import local_time
from tests.guards.world import text_of

ZONES = ["America/Los_Angeles", "UTC", "Asia/Tokyo", "Pacific/Kiritimati"]
PAGES = [
    "?q=ledger+outage&",
    "incidents/?",
    "facts/?",
    "export/incidents.csv?",
    "export/facts.csv?",
]
OCCURRED = {
    "aardvark": "2025-03-13",
    "bittern": "2025-03-14",
    "caribou": "2025-03-15",
    "dormouse": "2025-03-14T03:00Z",
    "egret": "2025-03-14T20:00Z",
}
ON_THE_14TH = {
    "America/Los_Angeles": {"bittern", "egret"},
    "UTC": {"bittern", "dormouse", "egret"},
    "Asia/Tokyo": {"bittern", "dormouse"},
}


@pytest.fixture
def outages(lead):
    for name, moment in OCCURRED.items():
        lead.file(f"Ledger outage {name}", symptoms=f"Ledger outage {name}", occurred_at=moment)


def reader(lead, zone):
    browser = lead.browser
    browser.cookies["zone"] = zone
    return browser


def named_in(text):
    return {name for name in OCCURRED if name in text}


@pytest.mark.parametrize("page", PAGES)
def test_an_address_finds_the_same_for_every_reader(lead, outages, page):
    browsers = [reader(lead, zone) for zone in ("America/Los_Angeles", "Asia/Tokyo")]
    for zone, expected in [*ON_THE_14TH.items(), ("", ON_THE_14TH["UTC"])]:
        filters = urlencode({"after": "2025-03-14", "before": "2025-03-15", "zone": zone})
        for browser in browsers:
            assert named_in(text_of(browser.get(f"/p/shop/{page}{filters}"))) == expected, zone


@pytest.mark.parametrize("page", ["", "incidents/", "facts/", "trace/"])
def test_a_filter_form_sends_its_zone(lead, page):
    def sent(**query):
        shown = reader(lead, "Asia/Tokyo").get(f"/p/shop/{page}", query).text
        form = BeautifulSoup(shown, "lxml").select_one("form:has([name=after])")
        return form.select_one("[name=zone]")["value"], "in the time zone" in form.text

    assert sent() == sent(zone="Europe/Oslo") == ("Asia/Tokyo", False)
    assert sent(zone="Europe/Oslo", after="2025-03-14") == ("Europe/Oslo", True)
    unknown = lead.browser.get(f"/p/shop/{page}", {"q": "x", "after": "2025-03-14", "zone": "Mars"})
    assert "is not a time zone" in unknown.text


def test_recall_keeps_the_zone_in_the_address_beside_a_date(lead):
    def address(**form):
        typed = {"q": "ledger", "zone": "Asia/Tokyo", **form}
        return lead.browser.post("/p/shop/", typed, headers={"HX-Request": "true"})[
            "HX-Replace-Url"
        ]

    assert address() == "/p/shop/?q=ledger"
    assert address(after="2025-03-14") == "/p/shop/?q=ledger&after=2025-03-14&zone=Asia%2FTokyo"


def test_the_log_is_filtered_in_the_zone_of_the_address(lead):
    lead.search("bittern")
    Access.objects.update(at=datetime(2025, 3, 14, 3, tzinfo=UTC))
    noon = {"after": "2025-03-14T11:30", "before": "2025-03-14T12:30"}
    for zone in ZONES:
        browser = reader(lead, zone)
        assert "bittern" in browser.get("/p/shop/trace/", noon | {"zone": "Asia/Tokyo"}).text
        assert "bittern" not in browser.get("/p/shop/trace/", noon).text


@pytest.mark.parametrize("path", ["/list", "/api/v1/incidents/"])
def test_the_api_takes_a_days_start_in_any_zone(lead, outages, path):
    def found(after, before):
        return named_in(str(lead.get(path, after=after, before=before)))

    west = found("2025-03-14T00:00-07:00", "2025-03-15T00:00-07:00")
    assert west == ON_THE_14TH["America/Los_Angeles"]
    assert found("2025-03-14T00:00+09:00", "2025-03-15T00:00+09:00") == ON_THE_14TH["Asia/Tokyo"]
    assert found("2025-03-14", "2025-03-15") == ON_THE_14TH["UTC"]
    assert found("2025-03-14T01:00Z", "2025-03-14T04:00Z") == {"dormouse"}


@pytest.mark.parametrize("zone", ZONES)
def test_as_it_stood_today_includes_today(lead, zone):
    soon = datetime.now(UTC) + timedelta(minutes=5)
    lead.add("The bittern freeze is on", expires_at=soon.isoformat())
    today = datetime.now(ZoneInfo(zone)).date()
    for page in ("facts/", "export/facts.csv"):
        for day, expected in ((today, {"bittern"}), (today - timedelta(1), set())):
            shown = lead.browser.get(f"/p/shop/{page}", {"as_of": day, "zone": zone})
            assert named_in(text_of(shown)) == expected


def test_as_of_a_day_in_the_api_includes_that_day(api):
    fact, today = api.add("The bittern freeze is on"), datetime.now(UTC).date()
    assert api.get("/list", as_of=today)["count"] == 1
    assert api.search("bittern", as_of=str(today))["results"]
    assert api.get(f"/api/v1/memories/{fact['id']}/", as_of=today)["id"] == fact["id"]
    for earlier in (today - timedelta(1), f"{today}T00:00Z"):
        assert api.get("/list", as_of=earlier)["count"] == 0


def test_an_edit_form_shows_a_bare_day_as_that_day(lead):
    lead.file("Ledger outage", occurred_at="2025-03-14")
    form = reader(lead, "America/Chicago").get("/p/shop/incidents/1/edit/").text
    assert 'value="2025-03-14T00:00"' in form


def test_a_typed_evening_is_not_taken_for_the_next_day(lead):
    browser = reader(lead, "America/Chicago")
    typed = {"text": "The ledger stalled", "kind": "note", "occurred_at": "2025-03-14T19:00"}
    page = browser.post("/p/shop/facts/new/", typed).url
    assert 'value="2025-03-14T19:00"' in browser.get(f"{page}edit/").text
    day = {"after": "2025-03-14", "before": "2025-03-15", "zone": "America/Chicago"}
    assert "The ledger stalled" in browser.get("/p/shop/facts/", day).text


def test_the_command_line_shows_a_bare_day_as_that_day(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/Chicago")
        time.tzset()
        shown = [local_time("2025-03-14T00:00:00Z"), local_time("2025-03-14T01:00:00Z")]
    time.tzset()
    assert shown == ["2025-03-14 00:00", "2025-03-13 20:00"]
