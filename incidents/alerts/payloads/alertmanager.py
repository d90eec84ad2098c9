"""Alertmanager's body, and Grafana's, which extends it."""

import json
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from foundation.schema import parse
from foundation.scrubbing import scrub_data
from incidents.alerts.links import links_in, web_address
from incidents.alerts.payloads import Group, Payload, Signal
from incidents.alerts.payloads.labels import (
    ENVIRONMENT,
    SERVICE,
    SEVERITY,
    first_of,
    kept_labels,
    place_of,
)
from incidents.alerts.payloads.values import (
    Pairs,
    Time,
    Words,
    fingerprint_of,
    line,
    required_start,
    symptom,
)

# Grafana sends these in place of a rule that it could not evaluate, which `rulename` then names.
_UNEVALUATED = {"DatasourceNoData": "No data for", "DatasourceError": "Could not evaluate"}


class _Alert(BaseModel):
    status: Literal["firing", "resolved"]
    labels: Pairs
    annotations: Pairs = {}
    starts_at: Time = Field(alias="startsAt")
    ends_at: Time = Field(None, alias="endsAt")
    fingerprint: Words = ""
    generator_url: Words = Field("", alias="generatorURL")
    dashboard_url: Words = Field("", alias="dashboardURL")
    panel_url: Words = Field("", alias="panelURL")


class _AlertGroup(BaseModel):
    alerts: list[_Alert]
    key: Words = Field("", alias="groupKey")
    truncated: int | None = Field(None, alias="truncatedAlerts", ge=0, le=10**9)
    notification_reason: Words = ""


def read_alert_group(body: object, now: datetime) -> Payload:
    sent = parse(_AlertGroup, body)
    # Severity "none" marks a heartbeat such as Watchdog, which always fires.
    alerts = [alert for alert in sent.alerts if alert.labels.get("severity") != "none"]
    # The body's own `status` is no help: it is worked out after the list has been cut.
    is_over = sent.notification_reason == "all alerts resolved"
    group = Group(fingerprint_of(sent.key), sent.truncated or 0, is_over)
    return Payload([_signal(alert, now) for alert in alerts], group=group)


def _signal(alert: _Alert, now: datetime) -> Signal:
    labels = scrub_data(alert.labels)
    name = line(labels.get("alertname", "")) or "Alert"
    said = [alert.annotations.get(key, "") for key in ("summary", "description", "message")]
    if name in _UNEVALUATED and (rule := line(labels.get("rulename", ""), 170)):
        # The annotations are the rule's own, and tell of a threshold that was not crossed.
        said = [f"{_UNEVALUATED[name]} {rule}", alert.annotations.get("Error", "")]
        name = f"{rule} ({name})"
    service = first_of(labels, SERVICE)
    pages = {"dashboard": alert.dashboard_url, "panel": alert.panel_url}
    pages["source"] = alert.generator_url
    return Signal(
        fingerprint=fingerprint_of(alert.fingerprint or json.dumps(alert.labels, sort_keys=True)),
        name=name,
        title=next(filter(None, (line(text.strip()) for text in said)), name),
        text=symptom(name, *said),
        started_at=required_start(alert.starts_at, "startsAt"),
        resolved_at=(alert.ends_at or now) if alert.status == "resolved" else None,
        service=service,
        environment=first_of(labels, ENVIRONMENT),
        place=place_of(labels, service),
        severity=first_of(labels, SEVERITY),
        url=web_address(alert.generator_url),
        labels=kept_labels(labels),
        links=links_in(name, [*pages.items(), *alert.annotations.items(), *labels.items()]),
    )
