"""PagerDuty's v3 events. Each one about an incident carries its whole present state."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from foundation.schema import parse
from foundation.scrubbing import scrub
from incidents.alerts.links import links_in, web_address
from incidents.alerts.payloads import Payload, Remark, Signal
from incidents.alerts.payloads.values import MOST_TEXT, Time, Words, line, required_start
from incidents.alerts.severity import gravest, is_critical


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


def read_pagerduty_event(body: object, now: datetime) -> Payload:
    event = parse(_Envelope, body).event
    if event.event_type == "incident.annotated":
        note = parse(_Note, event.data)
        text = scrub(note.content).strip()[:MOST_TEXT]
        return Payload(remarks=[Remark(line(note.incident.id), text)])
    if not (isinstance(event.data, dict) and event.data.get("type") == "incident"):
        return Payload()
    incident = parse(_Incident, event.data)
    ended = event.event_type == "incident.resolved" or incident.status == "resolved"
    again = event.occurred_at if event.event_type == "incident.reopened" else None
    began = incident.reopened_at or again or incident.created_at
    title = line(incident.title) or "PagerDuty incident"
    priority = line(incident.priority.summary if incident.priority else "")
    urgency = line(incident.urgency)
    signal = Signal(
        fingerprint=line(incident.id),
        name=title,
        title=title,
        text=line(incident.title, MOST_TEXT) or title,
        started_at=required_start(began, "created_at"),
        resolved_at=(event.occurred_at or now) if ended else None,
        service=line(incident.service.summary if incident.service else ""),
        severity=gravest(priority, urgency) if is_critical(urgency) else priority or urgency,
        url=web_address(incident.html_url),
        labels={k: v for k, v in {"priority": priority, "urgency": urgency}.items() if v},
        links=links_in(title, [("source", incident.html_url)]),
        told_at=event.occurred_at or now,
    )
    return Payload([signal])
