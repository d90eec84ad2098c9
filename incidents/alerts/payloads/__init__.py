"""What every sender's body is read into. Each reader ignores the fields that it has no use for."""

from dataclasses import dataclass, field
from datetime import datetime

from incidents.alerts.links import AlertLink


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
    links: list[AlertLink] = field(default_factory=list)
    # By the sender's clock, so that a late retry does not undo what followed it.
    told_at: datetime | None = None
    # Its sender reports events, not spans: a repeat or an end may carry any `started_at`.
    is_event: bool = False
    # When it counts as over, unless more is heard of it.
    lapses_at: datetime | None = None


@dataclass(frozen=True)
class Remark:
    """A note that a responder wrote on a PagerDuty incident."""

    fingerprint: str
    text: str


@dataclass(frozen=True)
class Group:
    """Alertmanager and Grafana send all of a group's alerts each time, up to `max_alerts`."""

    key: str
    omitted: int
    is_over: bool


@dataclass(frozen=True)
class Payload:
    signals: list[Signal] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    group: Group | None = None
