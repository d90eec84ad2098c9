import json
from datetime import UTC, datetime

import pytest
from django.utils import timezone
from hypothesis import given, settings

from foundation.schema import check_storable
from incidents.alerts.generic.document import as_document
from incidents.alerts.generic.guess import guess_mapping
from incidents.alerts.generic.mapping import preview, read_time
from tests.browsing import assert_accessible
from tests.client.redaction_cases import expand
from tests.damage import DAMAGE, damaged
from tests.databases import everything_stored
from tests.incidents.alerts.senders import CLOSEOUT, SUMMARY, Source, alerts, states, stay_silent

STATEFUL = {"title": "name", "identity": "id", "state": "state", "resolved_values": ["OK"]}
BATCH = {
    "sender": "watchman",
    "env": "production",
    "events": [
        {"check": "Disk full", "status": "down", "ts": 1773478800, "tags": ["service:db"]},
        {"check": "Queue deep", "status": "down", "ts": 1773478801, "tags": ["service:mail"]},
    ],
}


def mapped(admin, **mapping):
    source = Source(admin, "generic")
    admin.put(source.api_path + "mapping/", mapping)
    return source


def test_deliveries_are_held_until_the_guess_is_saved(admin):
    source = Source(admin, "generic")
    assert "not been mapped" in source.post(BATCH).json()["held"]
    source.send(BATCH | {"events": [BATCH["events"][0] | {"status": "up", "ts": 1773479400}]})
    [listed] = admin.get("/api/v1/alert-sources/")["results"]
    assert (listed["needs_mapping"], listed["held"], alerts(admin)) == (True, 2, [])

    guess = admin.get(source.api_path + "mapping/")["suggested"]
    [shown] = admin.post(source.api_path + "mapping/preview/", guess)["alerts"]
    assert (shown["title"], shown["service"], alerts(admin)) == ("Disk full", "db", [])
    saved = admin.put(source.api_path + "mapping/", guess)

    assert (saved["released"], saved["held"]) == (2, 0)
    assert [(a["title"], a["environment"], a["resolved_at"]) for a in alerts(admin)] == [
        ("Queue deep", "production", None),
        ("Disk full", "production", "2026-03-14T09:10:00Z"),
    ]


def test_a_mapping_that_does_not_fit_the_sample_is_refused_by_its_parts(admin):
    source = Source(admin, "generic")
    admin.put(source.api_path + "sample/", {"sample": {"name": "Disk", "at": "soon", "state": "x"}})
    bad = {"title": "nme", "start": "at", "state": "state", "service": "app"}
    shown = admin.post(source.api_path + "mapping/preview/", bad)
    assert shown["errors"].keys() == {"title", "start", "resolved_values"}
    assert (shown["absent"], shown["alerts"]) == (["title", "service"], [])
    assert admin.put(source.api_path + "mapping/", bad, status=400)["field"] == "title"
    listless = {"title": "name", "each": "name"}
    assert admin.put(source.api_path + "mapping/", listless, status=400)["field"] == "each"
    assert admin.get(source.api_path + "mapping/")["mapping"] is None
    admin.get(Source(admin).api_path + "mapping/", status=404)


def test_a_delivery_that_does_not_fit_is_held_whole_and_only_so_many_are(admin, monkeypatch):
    monkeypatch.setattr("incidents.alerts.generic.intake.MOST_HELD", 2)
    source = mapped(admin, title="name")
    for number in range(3):
        response = source.post([{"name": "Disk"}, {"number": number}])
    assert response.json() == {"changed": [], "held": "title: the delivery has nothing in “name”"}
    state = admin.get(source.api_path + "mapping/")
    assert (state["held"], state["dropped"], state["sample"][1]) == (2, 1, {"number": "2"})
    state = admin.delete(source.api_path + "deliveries/")
    assert (state["held"], state["dropped"], state["sample"], alerts(admin)) == (0, 0, None, [])


def test_what_is_too_big_or_no_object_is_refused(admin):
    source = mapped(admin, title="name")
    big = {"name": "x" * 256 * 1024}
    assert (source.post(big).status_code, source.post("Disk").status_code) == (413, 400)
    assert admin.put(source.api_path + "sample/", {"sample": big}, status=413)["field"] == "sample"
    assert "the limit is 200" in source.post([{"name": "Disk"}] * 201).json()["held"]
    assert alerts(admin) == []


def test_a_sender_with_only_a_title_folds_and_ends_by_silence(admin):
    source = mapped(admin, title="message")
    assert source.send({"message": "Backup failed"})
    assert source.send({"message": "Backup failed"}) == []
    stay_silent(minutes=59)
    assert states(admin) == [("firing", 1)]
    stay_silent(minutes=61)
    assert states(admin) == [("resolved", 1)]
    source.send({"message": "Backup failed"})
    assert states(admin) == [("firing", 2)]


def test_a_sender_without_times_ends_by_identity_alone(admin):
    source = mapped(admin, **STATEFUL)
    source.send([{"id": 0, "state": "ok"}, *({"id": n, "name": "Disk"} for n in (1, 2, 1))])
    source.send({"id": 1, "state": "ok"})
    stay_silent(days=30)
    assert states(admin) == [("firing", 2)]
    source.send({"id": 2, "state": "ok"})
    assert states(admin) == [("resolved", 2)]


@pytest.mark.parametrize(
    ("told", "expected"),
    [
        ("bad@0 bad@10 ok@20 bad@10", [("resolved", 1)]),  # Reminders, and a late retry of one.
        ("bad@0 bad@0 ok@0 bad@0", [("resolved", 1)]),  # The time is always that of the start.
        ("bad@0 ok@0 bad@5 ok@0", [("firing", 2)]),
        ("bad@0 bad@20 ok@10", [("firing", 1)]),  # A flap whose end is overtaken.
        ("bad@0 ok@5 ok@20 bad@10", [("resolved", 1)]),  # One whose start is.
        ("bad@0 bad@1000 bad@2000", [("firing", 1)]),
        ("bad@0 bad@2000", [("firing", 2)]),  # Over a day: the end was lost.
    ],
)
def test_events_in_any_order(admin, told, expected):
    source = mapped(admin, **STATEFUL, start="at")
    for state, minute in (each.split("@") for each in told.split()):
        source.send({"id": 1, "name": "Disk", "state": state, "at": 1773478800 + 60 * int(minute)})
    assert states(admin) == expected


def test_times():
    same = ["1773478800", "1773478800000", "1773478800000000000", "1773478800.0"]
    same += ["2026-03-14T10:00:00.000+0100", "2026-03-14 09:00:00 UTC", "2026-03-14T09:00"]
    same += ["Sat, 14 Mar 2026 09:00:00 GMT"]
    assert set(map(read_time, same)) == {datetime(2026, 3, 14, 9, tzinfo=UTC)}
    assert set(map(read_time, ["", "5", "soon", "2026-13-01", "9" * 400])) == {None}


def test_secrets_are_kept_nowhere_and_an_identity_that_looks_like_one_still_works(admin):
    source = Source(admin, "generic")
    text, [leaked] = expand("postgres://app:«a20»@db/shop", 1)
    keys = ["9bd4ac313a4d1e8fae2482df7b7762" + end for end in "01"]
    nested = {"tags": [["password", "marmalade"]], "scope": text}
    for key in keys:
        source.send({"name": text, "cycle_key": key, "more": json.dumps(nested)})
    assert not any(map(everything_stored, (leaked, "marmalade", *keys)))
    admin.put(source.api_path + "mapping/", STATEFUL | {"identity": "cycle_key"})
    source.send({"cycle_key": keys[0], "state": "ok"})
    assert states(admin) == [("firing", 2)]
    source.send({"cycle_key": keys[1], "state": "ok"})
    assert states(admin) == [("resolved", 2)]
    assert not everything_stored(leaked)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(DAMAGE)
def test_any_sample_can_be_stored_guessed_at_and_previewed(damage):
    document = as_document(damaged(json.loads(json.dumps(BATCH)), damage))
    check_storable(document)
    shown = preview(document, guess_mapping(document), timezone.now())
    assert all(alert.title for alert in shown.alerts) and not (shown.errors and shown.alerts)


def test_setting_one_up_in_the_browser(live, live_project, open_page):
    api = live_project.api
    api.post("/api/v1/incidents/", json={"title": "Checkout 503s", "text": CLOSEOUT})
    page = open_page(live.new_member(live_project, "admin"))
    page.goto(f"{live.url}/p/{live_project.slug}/settings/alerts/")
    page.get_by_label("Name", exact=True).fill("watchman")
    page.get_by_label("Sender").select_option("generic")
    page.get_by_role("button", name="Add source").click()
    url = page.get_by_label("URL of watchman").input_value()
    bearer = {"Authorization": f"Bearer {page.get_by_label('Secret', exact=True).input_value()}"}
    page.get_by_role("link", name="Map fields").click()

    sent = {"summary": SUMMARY, "owner": "checkout", "status": "bad", "when": "1773478800000"}
    sent["runbook_url"] = "https://wiki.example.com/pool"
    assert api.post(url, json=sent, headers=bearer).json()["held"]
    page.get_by_label("A delivery's JSON").fill(json.dumps(sent | {"status": "fine"}))
    page.get_by_role("button", name="Use this sample").click()
    page.get_by_text("1 delivery is held").wait_for()
    shown = page.get_by_role("region", name="Preview")
    shown.get_by_role("heading", name=SUMMARY).wait_for()

    page.get_by_label("Start", exact=True).select_option("owner")
    page.locator("#field-start-note", has_text="must hold a time").wait_for()
    page.get_by_label("Start", exact=True).select_option("when")
    page.get_by_label("Service", exact=True).select_option("owner")
    page.get_by_label("States that mean resolved").fill("fine")
    shown.get_by_text("Resolved").wait_for()
    shown.get_by_text("checkout", exact=True).wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Save mapping").click()
    page.get_by_text("1 held delivery was read").wait_for()

    live.settle()
    page.get_by_role("link", name="Alerts", exact=True).click()
    page.get_by_role("link", name=SUMMARY).click()
    page.get_by_text("call the tax provider outside the transaction").wait_for()
    assert page.get_by_role("link", name="wiki.example.com/pool").get_attribute("href")
    api.post(url, json=sent | {"status": "fine"}, headers=bearer)
    assert [a["status"] for a in api.get("/api/v1/alerts/").json()["results"]] == ["resolved"]
