"""Reads what Alertmanager, Grafana and PagerDuty send, ignoring fields that it has no use for."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from foundation.errors import Invalid
from foundation.schema import parse
from precedent_client.redaction import redact, redact_data
from precedent_client.sentences import shorten

_SERVICE_LABELS = ("service", "service_name", "app", "application", "app_kubernetes_io_name")
_ENVIRONMENT_LABELS = ("environment", "env")
_PLACE_LABELS = {
    "region": ("region",),
    "cluster": ("cluster", "cluster_name", "k8s_cluster_name", "kubernetes_cluster"),
    # Where Prometheus renamed a target's own label, `namespace` is only that of the exporter.
    "namespace": ("exported_namespace", "namespace", "k8s_namespace_name", "kubernetes_namespace"),
}
_MOST_LABELS = 30
_MOST_TEXT = 2000
_MOST_NAME = 200


@dataclass(frozen=True)
class Signal:
    """One alert as its sender describes it, already redacted."""

    fingerprint: str
    name: str
    title: str
    text: str
    started_at: datetime
    resolved_at: datetime | None
    service: str = ""
    environment: str = ""
    place: dict[str, str] = field(default_factory=dict)
    severity: str = ""
    url: str = ""
    labels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Remark:
    """A note that a responder wrote on a PagerDuty incident."""

    fingerprint: str
    text: str


def _storable(value: Any) -> Any:
    """One odd character must not cost an alert, as a refusal would."""
    if value is None or isinstance(value, bool | int | float):
        return "" if value is None else str(value)
    return re.sub("[\0\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else value


def _known(moment: datetime | None) -> datetime | None:
    """Go programs write the year 1 for "never"."""
    if moment is None or not 1970 < moment.year < 9000:
        return None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Words = Annotated[str, BeforeValidator(_storable)]
Pairs = Annotated[dict[Words, Words], BeforeValidator(lambda pairs: pairs or {})]
Time = Annotated[datetime | None, AfterValidator(_known)]


class _Alert(BaseModel):
    status: Literal["firing", "resolved"]
    labels: Pairs
    annotations: Pairs = {}
    starts_at: Time = Field(alias="startsAt")
    ends_at: Time = Field(None, alias="endsAt")
    fingerprint: Words = ""
    generator_url: Words = Field("", alias="generatorURL")


class _AlertGroup(BaseModel):
    alerts: list[_Alert]


class _Named(BaseModel):
    id: Words = ""
    summary: Words = ""


class _Incident(BaseModel):
    id: Words
    title: Words
    status: Words = ""
    urgency: Words = ""
    html_url: Words = ""
    created_at: Time
    reopened_at: Time = None
    service: _Named | None = None
    priority: _Named | None = None


class _Note(BaseModel):
    content: Words
    incident: _Named


class _Event(BaseModel):
    event_type: Words
    occurred_at: Time = None
    data: Any = None


class _Envelope(BaseModel):
    event: _Event


def read_alert_group(body: object, now: datetime) -> list[Signal]:
    """Alertmanager's body, and Grafana's, which extends it."""
    alerts = parse(_AlertGroup, body).alerts
    # Severity "none" marks a heartbeat such as Watchdog, which always fires.
    return [_signal(alert, now) for alert in alerts if alert.labels.get("severity") != "none"]


def read_pagerduty_event(body: object, now: datetime) -> list[Signal | Remark]:
    event = parse(_Envelope, body).event
    if event.event_type == "incident.annotated":
        note = parse(_Note, event.data)
        return [Remark(_line(note.incident.id), redact(note.content).text.strip()[:_MOST_TEXT])]
    if not (isinstance(event.data, dict) and event.data.get("type") == "incident"):
        return []
    incident = parse(_Incident, event.data)
    ended = event.event_type == "incident.resolved" or incident.status == "resolved"
    again = event.occurred_at if event.event_type == "incident.reopened" else None
    title = _line(incident.title) or "PagerDuty incident"
    signal = Signal(
        fingerprint=_line(incident.id),
        name=title,
        title=title,
        text=_line(incident.title, _MOST_TEXT) or title,
        started_at=_start(incident.reopened_at or again or incident.created_at, "created_at"),
        resolved_at=(event.occurred_at or now) if ended else None,
        service=_line(incident.service.summary if incident.service else ""),
        severity=_line(incident.priority.summary if incident.priority else incident.urgency),
        url=_web_address(incident.html_url),
    )
    return [signal]


def _signal(alert: _Alert, now: datetime) -> Signal:
    labels, _ = redact_data(alert.labels)
    name = _line(labels.get("alertname", "")) or "Alert"
    told = (alert.annotations.get(key, "").strip() for key in ("summary", "description", "message"))
    said = [redact(text).text for text in dict.fromkeys(told) if text]
    identity = alert.fingerprint or json.dumps(alert.labels, sort_keys=True)
    return Signal(
        fingerprint=hashlib.sha256(identity.encode()).hexdigest()[:32],
        name=name,
        title=_line(said[0]) if said else name,
        text=(f"{name}: " + "\n".join(said) if said else name)[:_MOST_TEXT],
        started_at=_start(alert.starts_at, "startsAt"),
        resolved_at=(alert.ends_at or now) if alert.status == "resolved" else None,
        service=_first(labels, _SERVICE_LABELS),
        environment=_first(labels, _ENVIRONMENT_LABELS),
        place=_place(labels),
        severity=_first(labels, ("severity", "priority")),
        url=_web_address(alert.generator_url),
        labels={_line(key): _line(labels[key]) for key in sorted(labels)[:_MOST_LABELS]},
    )


def _place(labels: dict[str, str]) -> dict[str, str]:
    # Without a service, the scrape job is all that says what is in trouble.
    job = {} if _first(labels, _SERVICE_LABELS) else {"job": ("job",)}
    found = {name: _first(labels, names) for name, names in (_PLACE_LABELS | job).items()}
    return {name: value for name, value in found.items() if value}


def _start(moment: datetime | None, name: str) -> datetime:
    if moment is None:
        raise Invalid("must be the time at which the alert began", field=name)
    return moment


def _line(text: str, most: int = _MOST_NAME) -> str:
    return shorten(redact(text).text, most)


def _first(labels: dict[str, str], names: tuple[str, ...]) -> str:
    return next((_line(labels[name]) for name in names if labels.get(name)), "")


def _web_address(url: str) -> str:
    clean = redact(url).text
    return clean if re.fullmatch(r"https?://\S{1,1900}", clean) else ""
