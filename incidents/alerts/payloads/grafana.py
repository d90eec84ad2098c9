"""Grafana's two bodies: Alertmanager's, and that of its older dashboard alerts."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from foundation.schema import parse
from foundation.scrubbing import scrub_data
from incidents.alerts.links import links_in, web_address
from incidents.alerts.payloads import Payload, Signal
from incidents.alerts.payloads.alertmanager import read_alert_group
from incidents.alerts.payloads.labels import (
    ENVIRONMENT,
    SERVICE,
    SEVERITY,
    first_of,
    kept_labels,
    place_of,
)
from incidents.alerts.payloads.values import Pairs, Words, fingerprint_of, line, symptom


class _Series(BaseModel):
    tags: Pairs = {}


class _LegacyAlert(BaseModel):
    state: Literal["alerting", "no_data", "ok", "paused", "pending", "unknown"]
    rule_id: Words = Field("", alias="ruleId")
    rule_name: Words = Field(alias="ruleName")
    rule_url: Words = Field("", alias="ruleUrl")
    message: Words = ""
    tags: Pairs = {}
    matches: list[_Series] | None = Field(None, alias="evalMatches")


def read_grafana(body: object, now: datetime) -> Payload:
    if isinstance(body, dict) and "ruleName" in body and "alerts" not in body:
        return _read_legacy(parse(_LegacyAlert, body), now)
    return read_alert_group(body, now)


def _read_legacy(alert: _LegacyAlert, now: datetime) -> Payload:
    if alert.state in ("pending", "unknown"):
        return Payload()
    # One alert stands for all of the rule's series, so only what they agree on describes it.
    series = [set(match.tags.items()) for match in alert.matches or ()]
    labels = scrub_data(dict(set.intersection(*series) if series else ()) | alert.tags)
    name, service = line(alert.rule_name) or "Alert", first_of(labels, SERVICE)
    said = f"No data for {name}" if alert.state == "no_data" else alert.message.strip()
    signal = Signal(
        fingerprint=fingerprint_of(alert.rule_id, alert.rule_name),
        name=name,
        title=line(said) or name,
        text=symptom(name, said),
        started_at=now,
        resolved_at=now if alert.state in ("ok", "paused") else None,
        service=service,
        environment=first_of(labels, ENVIRONMENT),
        place=place_of(labels, service),
        severity=first_of(labels, SEVERITY),
        url=web_address(alert.rule_url),
        labels=kept_labels(labels),
        links=links_in(name, [("panel", alert.rule_url), *labels.items()]),
        is_event=True,
    )
    return Payload([signal])
