"""Invented alerts in each sender's format."""

import hmac
import json
from datetime import timedelta
from urllib.parse import urlsplit

from django.test import Client
from django.utils import timezone

from incidents.alerts.actions import end_lapsed
from tests.callers import drain

BEGAN = "2026-03-14T09:00:00.123456789Z"
ENDED = "2026-03-14T09:40:00Z"
SUMMARY = "Checkout returns 503s, database connection pool exhausted"
CLOSEOUT = (
    "Symptoms: checkout returns 503s with the database connection pool exhausted. "
    "Ruled out: Redis (latency normal). Root cause: a slow tax call held connections. "
    "Fix: call the tax provider outside the transaction. Warning sign: idle transactions."
)


def work():
    audits = ("audit_opened", "audit_assigned", "mail_assignee")
    drain("embed", "alert", "alert_firing", "alert_resolved", *audits, "deliver")


def alert(name="HighErrorRate", summary=SUMMARY, began=BEGAN, ended=None, **labels):
    labels = {"alertname": name, "service": "checkout", "severity": "critical", **labels}
    return {
        "status": "resolved" if ended else "firing",
        "labels": labels,
        "annotations": {"summary": summary},
        "startsAt": began,
        "endsAt": ended or "0001-01-01T00:00:00Z",
        "generatorURL": "https://metrics.example.com/graph?g0.expr=up",
        "fingerprint": json.dumps(labels),
    }


def pagerduty_event(kind, at=BEGAN, **data):
    incident = {
        "type": "incident",
        "id": "Q1",
        "title": SUMMARY,
        "status": "resolved" if kind == "resolved" else "triggered",
        "urgency": "high",
        "created_at": BEGAN,
        "service": {"id": "P1", "summary": "Checkout"},
        "priority": None,
    }
    event = {"id": kind, "event_type": f"incident.{kind}", "occurred_at": at, "agent": None}
    return {"event": event | {"data": incident | data}}


def alerts(caller, query=""):
    return caller.get(f"/api/v1/alerts/?{query}")["results"]


def states(caller):
    return sorted((each["status"], each["folded"]) for each in alerts(caller))


def stay_silent(**time):
    """As the worker's sweep finds things after that long."""
    end_lapsed(timezone.now() + timedelta(**time))


def signature(secret, body):
    return hmac.new(secret.encode(), body, "sha256").hexdigest()


class Source:
    def __init__(self, admin, kind="alertmanager", opens="never"):
        new = {"name": kind, "kind": kind, "opens_investigation": opens}
        made = admin.post("/api/v1/alert-sources/", new, status=201)
        self.kind, self.secret, self.path = kind, made["secret"], urlsplit(made["url"]).path
        self.api_path = f"/api/v1/alert-sources/{made['id']}/"
        if kind in ("pagerduty", "sentry"):
            self.secret = "an invented signing phrase"
            admin.post(self.api_path + "secret/", {"secret": self.secret})

    def post(self, payload, headers=None, method="POST"):
        body = json.dumps(payload).encode()
        if headers is None:
            headers = {"Authorization": f"Bearer {self.secret}"}
            if self.kind == "pagerduty":
                headers = {"X-PagerDuty-Signature": f"v1=00,v1={signature(self.secret, body)}"}
        client = Client(enforce_csrf_checks=True)
        return client.generic(method, self.path, body, "application/json", headers=headers)

    def send(self, *alerts):
        is_group = self.kind in ("alertmanager", "grafana")
        return self.deliver({"version": "4", "alerts": alerts} if is_group else alerts[0])

    def deliver(self, payload, headers=None):
        response = self.post(payload, headers)
        assert response.status_code == 202, response.content
        return response.json()["changed"]
