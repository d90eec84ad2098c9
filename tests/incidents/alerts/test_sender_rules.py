"""What Alertmanager, Grafana and PagerDuty each do in their own way."""

import pytest

from incidents.alerts.severity import is_critical
from tests.incidents.alerts.senders import (
    ENDED,
    SUMMARY,
    Source,
    alert,
    alerts,
    pagerduty_event,
    states,
    stay_silent,
    work,
)

SOON, LATER = "2026-03-14T09:10:00Z", "2026-03-14T09:20:00Z"


def prioritised(kind, priority, at, urgency="low", **data):
    return pagerduty_event(kind, at, urgency=urgency, priority={"summary": priority}, **data)


def test_an_escalation_opens_the_investigation_and_a_late_retry_does_not_undo_it(admin):
    source = Source(admin, "pagerduty", opens="critical")
    source.send(first := prioritised("triggered", "P3", SOON))
    work()
    assert [(a["severity"], a["incident"]) for a in alerts(admin)] == [("P3", None)]

    assert source.send(prioritised("priority_updated", "P1", LATER))
    assert source.send(first) == []
    work()
    [found] = alerts(admin)
    assert (found["severity"], found["folded"], found["incident"]["label"]) == ("P1", 1, "INC-1")
    source.send(prioritised("priority_updated", "P4", ENDED))
    assert alerts(admin)[0]["severity"] == "P4"


def test_a_new_service_moves_the_incident_and_nothing_that_was_folded_with_it(admin):
    source = Source(admin, "pagerduty")
    source.send(pagerduty_event("triggered"))
    work()
    source.send(pagerduty_event("service_updated", SOON, service={"summary": "Tax"}))
    assert [(a["service"], a["recommendation"]) for a in alerts(admin)] == [("Tax", None)]

    source.send(pagerduty_event("triggered", id="Q2", title="Slow", service={"summary": "Tax"}))
    source.send(pagerduty_event("service_updated", LATER, service={"summary": "Mail"}))
    assert {a["service"]: a["names"] for a in alerts(admin)} == {"Tax": ["Slow"], "Mail": [SUMMARY]}
    source.send(pagerduty_event("resolved", ENDED, service={"summary": "Mail"}))
    assert [each["service"] for each in alerts(admin, "status=firing")] == ["Tax"]


def test_severities_in_their_senders_spellings():
    critical = ["SEV-1", "Sev 1", "P1 - Critical", "[P0]", "Severity 2", "HIGH", "Critical: page"]
    others = ["", "P3 - High", "SEV-4", "P10", "1", "warning", "error", "non-critical", "s3cmd"]
    assert [each for each in critical + others if is_critical(each)] == critical


@pytest.mark.parametrize(
    ("priority", "urgency", "shown", "opens"),
    [
        ("SEV-1", "low", "SEV-1", True),
        ("Gold", "high", "high", True),
        ("Gold", "low", "Gold", False),
    ],
)
def test_neither_priority_nor_urgency_hides_the_other(admin, priority, urgency, shown, opens):
    Source(admin, "pagerduty", "critical").send(prioritised("triggered", priority, SOON, urgency))
    work()
    assert [(a["severity"], bool(a["incident"])) for a in alerts(admin)] == [(shown, opens)]


def test_rules_that_grafana_could_not_evaluate_stay_apart(admin):
    failures = [("NoData", "Disk"), ("NoData", "Queue"), ("Error", "Queue")]
    Source(admin, "grafana").send(
        *(alert(f"Datasource{how}", rulename=rule, service="") for how, rule in failures)
    )
    assert {each["title"]: each["names"] for each in alerts(admin)} == {
        "No data for Disk": ["Disk (DatasourceNoData)"],
        "No data for Queue": ["Queue (DatasourceNoData)"],
        "Could not evaluate Queue": ["Queue (DatasourceError)"],
    }


def test_grafanas_legacy_alerting(admin):
    source = Source(admin, "grafana")
    rule = {"ruleId": 9, "ruleName": "Oven", "ruleUrl": "https://graphs.example.com/d/1?panel=2"}
    matches = [{"tags": {"service": "bakery", "oven": oven}} for oven in "ab"]
    for _ in range(2):
        source.deliver(rule | {"state": "alerting", "message": "Too hot", "evalMatches": matches})
    [found] = alerts(admin)
    assert (found["title"], found["service"], found["folded"]) == ("Too hot", "bakery", 1)
    assert found["links"][0]["url"] == rule["ruleUrl"]
    source.deliver(rule | {"state": "ok", "evalMatches": []})
    assert states(admin) == [("resolved", 1)]


@pytest.mark.parametrize(("kind", "status"), [("alertmanager", 503), ("pagerduty", 429)])
def test_past_the_limit_each_sender_gets_what_it_retries(admin, settings, kind, status):
    source, limit = Source(admin, kind), settings.REQUESTS_PER_MINUTE
    settings.REQUESTS_PER_MINUTE = 0
    response = source.post({"alerts": [alert()]})
    settings.REQUESTS_PER_MINUTE = limit
    assert (response.status_code, response.json()["code"]) == (status, "rate_limited")
    assert int(response["Retry-After"]) > 0 and alerts(admin) == []


def send_group(source, firing="", ended="", omitted=0, key="checkout", **more):
    pods = [alert(pod=pod) for pod in firing] + [alert(pod=pod, ended=ENDED) for pod in ended]
    source.deliver({"groupKey": key, "truncatedAlerts": omitted, "alerts": pods, **more})


def test_alerts_that_were_left_out_keep_it_firing_until_a_whole_delivery(admin):
    source = Source(admin)
    send_group(source, firing="ab", omitted=2)
    send_group(source, ended="ab", omitted=2, status="resolved")
    send_group(source, key="another group")
    assert [(a["status"], a["truncated"]) for a in alerts(admin)] == [("firing", 2)]
    page = admin.browser.get(f"/p/{admin.project.slug}/alerts/{alerts(admin)[0]['id']}/")
    assert "left up to 2 alerts out" in page.text
    send_group(source, ended="cd")
    assert states(admin) == [("resolved", 4)]


def test_an_end_that_was_left_out_is_made_up_for(admin):
    source = Source(admin)
    send_group(source, firing="yz")
    send_group(source, firing="ab", omitted=2)  # y and z end here, unseen.
    send_group(source, ended="ab")
    assert states(admin) == [("resolved", 4)]


@pytest.mark.parametrize("how", ["silence", "the sender's word", "a person"])
def test_a_group_whose_last_delivery_is_cut_short_still_ends(admin, how):
    source = Source(admin)
    send_group(source, firing="z")
    send_group(source, firing="ab", omitted=1)
    send_group(source, ended="ab", omitted=1)
    stay_silent(hours=4.5)
    assert states(admin) == [("firing", 3)]
    if how == "silence":
        stay_silent(hours=5.5)
    elif how == "a person":
        admin.post(f"/api/v1/alerts/{alerts(admin)[0]['id']}/resolve/")
    else:
        send_group(source, ended="ab", omitted=1, notification_reason="all alerts resolved")
    assert states(admin) == [("resolved", 3)]

    send_group(source, firing="z")  # Only a presumed end is taken back.
    assert states(admin) == [("resolved" if how == "a person" else "firing", 3)]


def test_links_are_kept_once_each_and_a_crowd_of_dashboards_hides_no_runbook(admin):
    source, wiki, graphs = Source(admin, "grafana"), "https://wiki.example.com", "http://graphs"
    source.send(*(alert(pod=str(n)) | {"panelURL": f"{graphs}/{n}"} for n in range(30)))
    told = {"runbook_url": f"{wiki}/slow?token=Zq8Lm2Xv7Rt4Kp9W", "dashboard": "javascript:1"}
    source.send(*(alert("Slow", pod=pod) | {"annotations": told} for pod in "ab"))
    source.send(alert("Full", playbookURL=f"{wiki}/full"))

    [found] = alerts(admin)
    assert found["names"] == ["HighErrorRate", "Slow", "Full"]
    assert [(link["label"], link["url"]) for link in found["links"]] == [
        ("Runbook", f"{wiki}/slow?token=[REDACTED]"),
        ("Runbook", f"{wiki}/full"),
        *(("Panel", f"{graphs}/{n}") for n in range(5)),
        ("Source", alert()["generatorURL"]),
    ]
    page = admin.browser.get(f"/p/{admin.project.slug}/alerts/{found['id']}/")
    assert f'href="{wiki}/full"' in page.text
    source.send(*(alert(f"Alert{n}") for n in range(30)))
    assert len(alerts(admin)[0]["names"]) == 20
