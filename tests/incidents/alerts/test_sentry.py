import base64
import json

import pytest
from django.utils import timezone
from hypothesis import given, settings

from foundation.errors import Invalid
from foundation.schema import check_storable
from incidents.alerts.payloads.sentry import read_sentry
from tests.damage import DAMAGE, damaged
from tests.incidents.alerts.senders import Source, alerts, signature, states, stay_silent, work

TITLE = "PoolTimeout: no connection within 5 s"
ISSUE = "https://sentry.example.com/organizations/shop/issues/71/"
BEGAN = 1773478800


def issue(action):
    told = {"id": "71", "title": TITLE, "culprit": "cart.views in pay", "level": "error"}
    told |= {"firstSeen": "2026-03-14T09:00:00Z", "permalink": None}
    return "issue", {"action": action, "data": {"issue": told | {"project": {"slug": "checkout"}}}}


def event(after=1, environment="production", level="error"):
    told = {
        "issue_id": "71",
        "title": TITLE,
        "level": level,
        "project": 3,
        "timestamp": BEGAN + after + 0.25,
        "tags": [["environment", environment], ["user", "ip:192.0.2.7"], None],
        "url": f"https://sentry.example.com/api/0/projects/shop/checkout/events/e{after}/",
        "web_url": f"{ISSUE}events/e{after}/",
    }
    return "event_alert", {"action": "triggered", "data": {"event": told, "triggered_rule": "Any"}}


def metric(action):
    breach = {
        "alert_rule": {"id": "5", "name": "Slow payments", "environment": "production"},
        "projects": ["checkout"],
        "date_started": "2026-03-14T09:00:00Z",
        "date_closed": "2026-03-14T09:30:00Z" if action == "resolved" else None,
    }
    data = {"metric_alert": breach, "description_text": "p95 is 4 s", "web_url": ISSUE}
    return "metric_alert", {"action": action, "data": data}


def plugin_call():
    told = {"title": TITLE, "timestamp": BEGAN, "tags": [["environment", "production"]]}
    return "", {"id": "71", "project": "checkout", "level": "fatal", "url": ISSUE, "event": told}


def signed(source, resource, body):
    digest = signature(source.secret, json.dumps(body).encode())
    return {"Sentry-Hook-Resource": resource, "Sentry-Hook-Signature": digest}


def send(source, *hooks):
    return [source.deliver(body, signed(source, resource, body)) for resource, body in hooks][-1]


def test_an_issue_from_its_creation_to_its_regression(admin):
    source = Source(admin, "sentry", opens="critical")
    send(source, issue("created"), event(1))
    assert send(source, event(600)) == send(source, issue("assigned")) == []
    work()
    found = admin.get(f"/api/v1/alerts/{alerts(admin)[0]['id']}/")
    where = [found[name] for name in ("title", "service", "environment", "severity", "incident")]
    assert where == [TITLE, "checkout", "production", "error", None]
    assert [link["url"] for link in found["links"]] == [f"{ISSUE}events/e1/"]
    [firing] = found["firings"]
    assert firing["labels"] == {"environment": "production", "rule": "Any"}

    send(source, event(700, level="fatal"))
    work()
    send(source, issue("resolved"), event(600))
    assert [(a["status"], a["needs_closeout"]) for a in alerts(admin)] == [("resolved", True)]
    send(source, issue("unresolved"), event(900))
    assert states(admin) == [("firing", 2)]


def test_an_issue_is_an_alert_in_each_environment_and_ends_in_all(admin):
    source = Source(admin, "sentry")
    send(source, event(), event(environment="staging"), event(2))
    assert states(admin) == [("firing", 1)] * 2
    send(source, issue("archived"))
    assert states(admin) == [("resolved", 1)] * 2


def test_an_issue_that_nobody_resolves_ends_after_a_silent_day(admin):
    send(Source(admin, "sentry"), event())
    stay_silent(hours=23)
    assert states(admin) == [("firing", 1)]
    stay_silent(hours=25)
    assert states(admin) == [("resolved", 1)]


def test_a_metric_alert_warns_worsens_and_ends(admin):
    source = Source(admin, "sentry", opens="critical")
    send(source, metric("warning"), metric("critical"), metric("resolved"))
    work()
    [found] = alerts(admin)
    assert (found["title"], found["service"]) == ("Slow payments", "checkout")
    assert (found["severity"], found["resolved_at"]) == ("critical", "2026-03-14T09:30:00Z")
    assert found["incident"] and found["folded"] == 1


def test_what_is_no_alert_is_acknowledged_and_what_is_forged_is_not(admin):
    source, (resource, body) = Source(admin, "sentry"), event()
    send(source, ("installation", {"action": "created", "data": {}}), issue("resolved"))
    assert source.post(body, signed(source, resource, {})).status_code == 401
    assert source.post(body, {"Sentry-Hook-Resource": resource}).status_code == 401
    assert "Sentry-Hook-Resource" in source.post(body, signed(source, "", body)).json()["detail"]
    assert alerts(admin) == []


def test_the_old_plugin_signs_nothing_and_gives_a_password(admin):
    source = Source(admin, "sentry")
    made = admin.post(source.api_path + "secret/")["secret"]
    basic = {"Authorization": "Basic " + base64.b64encode(f"sentry:{made}".encode()).decode()}
    for _ in range(2):
        source.deliver(plugin_call()[1], basic)
    assert [
        (a["service"], a["environment"], a["severity"], a["folded"]) for a in alerts(admin)
    ] == [("checkout", "production", "fatal", 1)]


@pytest.mark.parametrize("hook", [issue("created"), event(), metric("resolved"), plugin_call()])
@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(DAMAGE)
def test_a_damaged_body_is_refused_or_storable(hook, damage):
    resource, body = json.loads(json.dumps(hook))
    try:
        signals = read_sentry(damaged(body, damage), resource, timezone.now()).signals
    except Invalid:
        return
    for signal in signals:
        check_storable(vars(signal))
        assert signal.title and signal.text.strip()
