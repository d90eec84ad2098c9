"""An alert joins only the outage that it is part of."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F
from django.utils import timezone

from incidents.models import Alert
from memory.models import Revision, Thread, ThreadRevision
from tests.incidents.alerts.senders import CLOSEOUT, ENDED, Source, alert, pagerduty_event, work
from tests.incidents.imports.samples import imported

LATER = "2026-03-14T09:50:00Z"
DISK = "The disk of the checkout database is nearly full"


@pytest.fixture
def source(admin):
    return Source(admin, opens="always")


def fire(source, *alerts):
    """The id of the alert that they went to, once the worker has seen to it."""
    [alert_id] = source.send(*alerts)
    work()
    return alert_id


def read(caller, alert_id):
    return caller.get(f"/api/v1/alerts/{alert_id}/")


def joined(caller, alert_id):
    return read(caller, alert_id)["incident"]["label"]


def entries(caller, label):
    return [(e["kind"], e["memory"]) for e in caller.get(f"/api/v1/incidents/{label}/")["entries"]]


def close_out(caller, label="INC-1"):
    caller.post("/api/v1/closeouts/", {"incident": label, "text": CLOSEOUT})


def let_pass(**time):
    span = timedelta(**time)
    Alert.objects.update(changed_at=F("changed_at") - span, received_at=F("received_at") - span)
    Thread.objects.update(active_at=F("active_at") - span, occurred_at=F("occurred_at") - span)
    for history in (Revision, ThreadRevision):
        history.objects.update(at=F("at") - span)


def now():
    return timezone.now().isoformat()


def test_what_fires_after_a_closeout_is_a_new_alert_with_its_briefing(admin, source, chat):
    where = {"name": "on-call", "channel": "slack", "address": chat.url, "notices": ["briefing"]}
    admin.post("/api/v1/destinations/", where)
    first = fire(source, alert())
    fire(source, alert(ended=ENDED))
    close_out(admin)
    closed = entries(admin, "INC-1")

    again = fire(source, alert(began=LATER))
    fire(source, alert("DiskFull", DISK, began=LATER))

    assert (read(admin, first)["status"], joined(admin, again)) == ("resolved", "INC-2")
    assert entries(admin, "INC-1") == closed
    assert ("symptom", f"DiskFull: {DISK}") in entries(admin, "INC-2")
    assert len(chat.texts) == 2
    assert "Fix: call the tax provider outside the transaction." in chat.texts[1]
    assert admin.recall(f"DiskFull: {DISK}")["known_fix"] is None


def merge_into_a_closed_one(admin):
    admin.file("Checkout 503s", text=CLOSEOUT)
    admin.post("/api/v1/incidents/INC-1/merge/", {"into": "INC-2"})


@pytest.mark.parametrize(
    "end",
    [
        close_out,
        merge_into_a_closed_one,
        lambda admin: admin.post("/api/v1/incidents/INC-1/archive/", {"reason": "a drill"}),
        lambda admin: admin.delete("/api/v1/incidents/INC-1/"),
    ],
    ids=["closed out", "merged", "archived", "deleted"],
)
def test_an_alert_that_outlives_its_investigation_takes_nothing_new(admin, source, end):
    first = fire(source, alert())
    end(admin)
    other = read(admin, fire(source, alert("DiskFull", DISK)))
    assert (other["folded"], other["incident"]["title"]) == (1, DISK)
    assert fire(source, alert(ended=ENDED)) == first
    assert read(admin, first)["status"] == "resolved"


def test_a_late_worker_adds_nothing_to_an_incident_that_was_closed_meanwhile(admin, source):
    first = fire(source, alert())
    source.send(alert("DiskFull", DISK))
    close_out(admin)
    closed = entries(admin, "INC-1")
    work()
    assert admin.post(f"/api/v1/alerts/{first}/investigate/")["incident"]["label"] == "INC-1"
    assert entries(admin, "INC-1") == closed


def test_a_note_from_pagerduty_after_the_closeout_is_kept_but_is_no_fix(admin):
    source = Source(admin, "pagerduty", opens="always")
    fire(source, pagerduty_event("triggered"))
    close_out(admin)
    closed = entries(admin, "INC-1")
    note = {"type": "incident_note", "content": "Fix: restarted it", "incident": {"id": "Q1"}}
    source.send(pagerduty_event("annotated", **note))
    assert entries(admin, "INC-1") == [*closed, ("note", "Fix: restarted it")]


@pytest.mark.parametrize("date", ["2022-05-17", ""])
def test_an_imported_ticket_is_not_the_outage_at_hand(admin, source, date):
    imported(
        admin, {"t.csv": f"id,title,service,status,date\nT-1,Old carts,checkout,open,{date}\n"}
    )
    assert admin.get("/api/v1/incidents/INC-1/")["status"] == "open"
    assert joined(admin, fire(source, alert(began=now()))) == "INC-2"


def test_an_old_ticket_is_joined_only_once_somebody_takes_it_up(admin, source):
    admin.file("Old carts", service="checkout", status="open", occurred_at="2022-05-17T09:00:00Z")
    admin.post("/api/v1/incidents/INC-1/entries/", {"text": "Is this one stale?"})
    assert joined(admin, fire(source, alert(began=now(), env="staging"))) == "INC-2"
    admin.post("/api/v1/incidents/INC-1/resume/")
    assert joined(admin, fire(source, alert(began=now(), env="production"))) == "INC-1"


def retag(admin, idle):
    ids = [entry["id"] for entry in idle["entries"]]
    admin.post("/api/v1/bulk-changes/", {"action": "retag", "memory_ids": ids, "add_topics": ["q"]})


def merge_services(admin, idle):
    admin.add("It runs in two regions.", service="shop")
    ids = {each["name"]: each["id"] for each in admin.get("/api/v1/services/")["results"]}
    admin.post(f"/api/v1/services/{ids['checkout']}/merge/", {"into": ids["shop"]})


def note_a_finding(admin, idle):
    admin.post("/api/v1/incidents/INC-1/entries/", {"ruled_out": "DNS"})


def merge_a_fresh_report(admin, idle):
    admin.file("Carts vanish", service="checkout", symptoms=["Carts vanish at payment"])
    admin.post("/api/v1/incidents/INC-2/merge/", {"into": "INC-1"})


@pytest.mark.parametrize(
    ("touch", "label"),
    [
        (retag, "INC-2"),
        (merge_services, "INC-2"),
        (note_a_finding, "INC-1"),
        (merge_a_fresh_report, "INC-1"),
    ],
)
def test_work_keeps_an_investigation_live_and_tidying_does_not(admin, source, touch, label):
    idle = admin.file("Carts are empty", service="checkout", symptoms=["Carts lose their items"])
    let_pass(hours=5)
    touch(admin, idle)
    assert joined(admin, fire(source, alert(began=now()))) == label


def test_closing_out_yesterdays_alert_does_not_join_todays_outage(admin):
    over = fire(Source(admin), alert(began=now(), ended=now()))
    let_pass(days=1)
    admin.file("Carts are empty", service="checkout")
    assert admin.post(f"/api/v1/alerts/{over}/investigate/")["incident"]["label"] == "INC-2"


@pytest.mark.parametrize(
    ("service", "label"),
    [
        ("", "namespace"),
        ("", "cluster"),
        ("", "job"),
        ("checkout", "kubernetes_namespace"),
        ("checkout", "cluster"),
        ("checkout", "region"),
    ],
)
def test_one_name_in_two_places_is_two_alerts_and_two_investigations(admin, source, service, label):
    # More labels than are kept, all sorted before the one that matters.
    crowd = {f"a{n}": "x" for n in range(30)}

    def fire_in(place, pod):
        return fire(source, alert(service=service, pod=pod, **crowd, **{label: place}))

    east, west = fire_in("east", "a"), fire_in("west", "a")
    assert (joined(admin, east), joined(admin, west)) == ("INC-1", "INC-2")
    assert fire_in("west", "b") == west
    assert list(read(admin, west)["place"].values()) == ["west"]


@pytest.mark.parametrize("label", ["env", "cluster"])
def test_an_alert_that_names_no_place_does_not_bridge_two(admin, source, label):
    first = fire(source, alert())
    assert fire(source, alert("Slow", **{label: "one"})) == first
    assert joined(admin, fire(source, alert("Slow", **{label: "two"}))) == "INC-2"


def test_an_alert_stored_by_the_released_version_gets_its_place(admin, source):
    first = fire(source, alert(service="", namespace="shop", pod="a"))
    Alert.objects.update(place={})
    import_module("incidents.migrations.0004_alert_place").place_alerts(apps, None)
    assert fire(source, alert(service="", namespace="shop", pod="b")) == first


def test_a_merged_incident_asks_once_for_its_closeout_when_all_its_alerts_end(admin, source, chat):
    where = {"name": "on-call", "channel": "slack", "address": chat.url, "notices": ["closeout"]}
    admin.post("/api/v1/destinations/", where)
    fire(source, alert())
    fire(source, alert(service="search"))
    admin.post("/api/v1/incidents/INC-1/merge/", {"into": "INC-2"})
    fire(source, alert(service="search", ended=ENDED))
    assert chat.texts == []
    fire(source, alert(ended=ENDED))
    [request] = chat.texts
    assert "Close out INC-2" in request
