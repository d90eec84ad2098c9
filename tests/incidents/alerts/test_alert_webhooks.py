import base64
import json
import time
from datetime import timedelta

import pytest
from django.core import serializers
from django.db.models import F
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from foundation.errors import Invalid
from foundation.schema import check_storable
from incidents.alerts.jobs import forget_old_alerts
from incidents.alerts.payloads.alertmanager import read_alert_group
from incidents.alerts.payloads.pagerduty import read_pagerduty_event
from incidents.models import Alert, AlertSource, Firing
from tests.client.redaction_cases import expand
from tests.damage import DAMAGE, damaged
from tests.incidents.alerts.senders import (
    CLOSEOUT,
    ENDED,
    SUMMARY,
    Source,
    alert,
    alerts,
    pagerduty_event,
    signature,
    work,
)

LATER = "2026-03-14T09:50:00Z"


def incidents(caller):
    return caller.get("/api/v1/incidents/")["results"]


def let_pass(**time):
    span = timedelta(**time)
    Alert.objects.update(changed_at=F("changed_at") - span, received_at=F("received_at") - span)


def test_a_firing_alert_is_answered_at_once_and_then_gets_its_precedents(admin, api):
    earlier = api.file("Checkout 503s", service="checkout", text=CLOSEOUT)
    Source(admin).send(alert(), alert("Humidity", "The greenhouse is too dry", service="garden"))
    assert [each["recommendation"] for each in alerts(api)] == [None, None]
    work()

    found = {each["service"]: each for each in alerts(api)}
    assert (found["garden"]["recommendation"], found["garden"]["precedents"]) == ("no_match", [])
    [precedent] = found["checkout"]["precedents"]
    assert precedent["fix"] == "call the tax provider outside the transaction."
    assert precedent["ruled_out"] == ["Redis (latency normal)"]
    assert len(incidents(api)) == 1

    api.post(f"/api/v1/incidents/{earlier['id']}/archive/", {"reason": "rewritten"})
    assert {(e["recommendation"], e["known_fix"]) for e in alerts(api)} == {("no_match", None)}


def test_an_alert_leads_with_the_fix_that_fits_it(admin, api):
    tried = {
        "Disk full": "Rotate the logs",
        f"HighErrorRate: {SUMMARY}": "Roll back",
        "Mail bounces": "Renew the DKIM key",
    }
    attempts = [{"symptom": s, "fix": fix, "outcome": "resolved"} for s, fix in tried.items()]
    api.file(f"HighErrorRate: {SUMMARY}", service="checkout", attempts=attempts)
    Source(admin).send(alert())
    work()

    [found] = alerts(api)
    assert api.get("/api/v1/incidents/INC-1/")["summary"]["fix"]["text"] != "Roll back"
    assert found["known_fix"] == found["precedents"][0]["summary"]["fix"]["text"] == "Roll back"


def test_an_alert_stops_offering_a_fix_that_keeps_failing(admin, api):
    (fix,) = api.file(f"HighErrorRate: {SUMMARY}", service="checkout", fix="Roll back")["entries"]
    Source(admin).send(alert())
    work()
    assert alerts(api)[0]["known_fix"] == "Roll back"
    for title in ("Mail bounces", "Disk full"):
        failed = {"memory_id": fix["id"], "action": "failed"}
        api.post("/api/v1/closeouts/", {"title": title, "touched": [failed]})
    assert alerts(api)[0]["recommendation"] == "review_suggestions"


@pytest.mark.parametrize("kind", ["alertmanager", "grafana"])
def test_bearer_and_basic_credentials(admin, kind):
    source, body = Source(admin, kind), {"alerts": [alert()]}

    def status(authorization):
        return source.post(body, {"Authorization": authorization}).status_code

    refused = ["", "Bearer wrong", f"Other {source.secret}", "Basic é", "Basic A"]
    assert {status(each) for each in refused} == {401}
    assert alerts(admin) == []
    assert status("Basic " + base64.b64encode(f"any:{source.secret}".encode()).decode()) == 202
    fresh = admin.post(source.api_path + "secret/")["secret"]
    assert (status(f"Bearer {source.secret}"), status(f"Bearer {fresh}")) == (401, 202)
    admin.delete(source.api_path)
    assert status(f"Bearer {fresh}") == 404
    assert len(alerts(admin)) == 1


@pytest.mark.parametrize(("age", "status"), [(None, 202), (5, 202), (3600, 401)])
def test_grafana_signatures(admin, age, status):
    source, payload = Source(admin, "grafana"), {"version": "1", "alerts": [alert()]}
    signed, headers = json.dumps(payload), {}
    if age:
        headers["X-Grafana-Alerting-Timestamp"] = stamp = str(int(time.time()) - age)
        signed = f"{stamp}:{signed}"
    headers["X-Grafana-Alerting-Signature"] = signature(source.secret, signed.encode())
    assert source.post(payload | {"version": "2"}, headers).status_code == 401
    assert source.post(payload, headers, method="PUT").status_code == status


def test_pagerduty_from_trigger_to_reopening(admin):
    source = Source(admin, "pagerduty", opens="critical")
    forged = {"X-PagerDuty-Signature": "v1=00"}
    assert source.post(pagerduty_event("triggered"), forged).status_code == 401
    assert source.send({"event": {"event_type": "pagey.ping", "data": {"type": "ping"}}}) == []
    assert source.send(pagerduty_event("triggered"))
    assert source.send(pagerduty_event("acknowledged")) == []
    work()
    note = {"type": "incident_note", "content": "Ruled out: DNS (fast)", "incident": {"id": "Q1"}}
    for _ in range(2):
        source.send(pagerduty_event("annotated", **note))
    [incident] = incidents(admin)
    assert [entry["memory"] for entry in incident["entries"]] == [SUMMARY, "DNS"]

    source.send(pagerduty_event("resolved", at=ENDED))
    source.send(pagerduty_event("triggered"))  # a retry that arrives late
    assert [(a["status"], a["needs_closeout"]) for a in alerts(admin)] == [("resolved", True)]
    source.send(pagerduty_event("reopened", at=LATER, reopened_at=LATER))
    source.send(pagerduty_event("resolved", at=ENDED))
    assert [(a["status"], a["folded"]) for a in alerts(admin)] == [("firing", 2)]


def test_a_source_without_its_secret_accepts_nothing(admin, client):
    made = admin.post("/api/v1/alert-sources/", {"name": "pd", "kind": "pagerduty"})
    headers = {"X-PagerDuty-Signature": f"v1={signature('', b'{}')}"}
    assert made["needs_secret"]
    assert client.post(made["url"], "{}", "application/json", headers=headers).status_code == 503
    body = json.dumps(pagerduty_event("triggered"))
    headers = {"X-PagerDuty-Signature": f"v1={signature('', body.encode())}"}
    assert client.post(made["url"], body, "application/json", headers=headers).status_code == 503
    assert alerts(admin) == [] and AlertSource.objects.get().last_received_at is None


def test_repeats_and_a_storm_on_one_service_are_one_investigation(admin):
    source = Source(admin, opens="always")
    pods = [alert(pod=f"checkout-{n}") for n in range(200)]
    source.send(*pods)
    assert source.send(*pods) == []
    work()
    Source(admin, "grafana").send(alert("SlowCheckout", "p95 is 9 s", service="Checkout"))
    work()

    assert [each["folded"] for each in alerts(admin)] == [201]
    [incident] = incidents(admin)
    assert (incident["title"], incident["status"]) == (SUMMARY, "open")
    assert [entry["memory"] for entry in incident["entries"]] == [
        f"HighErrorRate: {SUMMARY}",
        "SlowCheckout: p95 is 9 s",
    ]
    source.send(*(alert(pod=f"checkout-{n}", ended=ENDED) for n in range(200)))
    assert alerts(admin)[0]["status"] == "firing"
    resolved = admin.post(f"/api/v1/alerts/{alerts(admin)[0]['id']}/resolve/")
    assert (resolved["status"], resolved["needs_closeout"]) == ("resolved", True)


def test_a_storm_across_services_stops_making_alerts(admin):
    source = Source(admin)
    source.send(*(alert(service=f"service-{n}") for n in range(30)))
    assert sorted((each["is_storm"], each["folded"]) for each in alerts(admin)) == [
        *[(False, 1)] * 5,
        (True, 25),
    ]
    let_pass(minutes=10)
    source.send(alert(service="afterwards"))
    assert alerts(admin)[0]["service"] == "afterwards"


def test_flapping_folds_but_another_day_or_environment_does_not(admin):
    source = Source(admin)
    source.send(alert(env="production"), alert(env="production", ended=ENDED))
    source.send(alert(env="production", began=LATER), alert(env="staging"))
    assert sorted(each["folded"] for each in alerts(admin, "status=firing")) == [1, 2]
    source.send(alert(env="production", began=LATER, ended="2026-03-14T10:00:00Z"))
    let_pass(hours=1)
    source.send(alert(env="production", began="2026-03-14T11:00:00Z"))
    assert len(alerts(admin)) == 3
    let_pass(days=91)
    forget_old_alerts()
    assert alerts(admin) == []


def test_only_chosen_alerts_open_an_investigation_and_an_open_one_is_joined(admin, api):
    live = api.file("Carts are empty", service="checkout")
    source = Source(admin, opens="critical")
    source.send(alert(), alert(service="search", severity="warning"), alert(severity="none"))
    work()
    found = {each["service"]: each for each in alerts(api)}
    assert (found["checkout"]["incident"]["id"], found["checkout"]["folded"]) == (live["id"], 1)
    assert found["search"]["incident"] is None
    for _ in range(2):
        opened = api.post(f"/api/v1/alerts/{found['search']['id']}/investigate/")
    assert opened["incident"]["label"] == "INC-2"


def test_secrets_in_an_alert_and_the_webhooks_own_are_not_stored(admin):
    source = Source(admin)
    summary, [leaked] = expand("cannot reach postgres://app:«a20»@db/shop", 1)
    source.send(alert(summary=summary, db_password="marmalade") | {"generatorURL": "javascript:1"})
    rows = [*AlertSource.objects.all(), *Alert.objects.all(), *Firing.objects.all()]
    stored = serializers.serialize("json", rows)
    assert "cannot reach" in stored
    assert not [s for s in (leaked, "marmalade", source.secret, "javascript") if s in stored]


@pytest.mark.parametrize(
    ("payload", "field"),
    [({}, "alerts"), ({"alerts": [alert(), alert(began="soon")]}, "alerts.1.startsAt")],
)
def test_a_bad_body_is_refused_whole(admin, payload, field):
    response = Source(admin).post(payload)
    assert (response.status_code, response.json()["field"]) == (400, field)
    assert alerts(admin) == []


def test_sources_are_for_admins_and_alerts_for_their_project(admin, lead, outsider):
    source = Source(admin)
    [alert_id] = source.send(alert())
    lead.post("/api/v1/alert-sources/", {"name": "x", "kind": "grafana"}, status=403)
    outsider.patch(source.api_path, {"name": "mine"}, status=404)
    outsider.get(f"/api/v1/alerts/{alert_id}/", status=404)
    assert lead.get(f"/api/v1/alerts/{alert_id}/")["firings"][0]["name"] == "HighErrorRate"


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.booleans(), DAMAGE)
def test_a_damaged_body_is_refused_or_storable(is_pagerduty, damage):
    read = read_pagerduty_event if is_pagerduty else read_alert_group
    body = pagerduty_event("resolved") if is_pagerduty else {"alerts": [alert(ended=ENDED)]}
    try:
        signals = read(damaged(body, damage), timezone.now()).signals
    except Invalid:
        return
    for signal in signals:
        check_storable(vars(signal))
        assert signal.title and signal.text.strip()
