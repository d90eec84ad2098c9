"""Sentry's issue alerts, metric alerts and issue changes, and its older WebHooks plugin."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from foundation.errors import Invalid
from foundation.schema import parse
from incidents.alerts.links import links_in, web_address
from incidents.alerts.payloads import Payload, Signal
from incidents.alerts.payloads.labels import kept_labels, place_of, tags_as_labels
from incidents.alerts.payloads.values import Time, Words, fingerprint_of, line, symptom

RESOURCE_HEADER = "Sentry-Hook-Resource"
# Many issues are never resolved in Sentry, and an alert rule alone never reports an end.
ISSUE_LAPSES_AFTER = timedelta(days=1)
_BEGINNINGS = ("created", "unresolved")
_ENDINGS = ("resolved", "archived", "ignored")
# The others describe the user and their device.
_KEPT_TAGS = ("environment", "release", "server_name", "transaction", "logger")

T = TypeVar("T")
Id = Annotated[Words, Field(min_length=1)]


class _Hook(BaseModel, Generic[T]):
    action: Words
    data: T


class _Event(BaseModel):
    title: Words = ""
    message: Words = ""
    culprit: Words = ""
    level: Words = ""
    environment: Words = ""
    timestamp: Time = None
    tags: Annotated[dict[str, str], BeforeValidator(tags_as_labels)] = {}


class _AlertingEvent(_Event):
    issue_id: Id
    url: Words = ""
    web_url: Words = ""


class _IssueAlert(BaseModel):
    event: _AlertingEvent
    triggered_rule: Words = ""


class _Project(BaseModel):
    slug: Words = ""


class _Issue(_Event):
    id: Id
    project: _Project | None = None
    first_seen: Time = Field(None, alias="firstSeen")
    web_url: Words = ""
    permalink: Words = ""


class _IssueChange(BaseModel):
    issue: _Issue


class _Rule(BaseModel):
    id: Id
    name: Words
    environment: Words = ""


class _Breach(BaseModel):
    alert_rule: _Rule
    projects: list[Words] = []
    date_started: Time = None
    date_closed: Time = None


class _MetricAlert(BaseModel):
    metric_alert: _Breach
    description_text: Words = ""
    web_url: Words = ""


class _PluginCall(BaseModel):
    id: Id
    event: _Event
    project: Words = ""
    level: Words = ""
    message: Words = ""
    culprit: Words = ""
    url: Words = ""


def read_sentry(body: Any, resource: str, now: datetime) -> Payload:
    """`resource` is its header. Installations, comments and single errors are no alerts."""
    if not resource and isinstance(body, dict) and "action" in body:
        raise Invalid(f"The header {RESOURCE_HEADER} is missing.")
    readers = {
        "event_alert": _read_issue_alert,
        "issue": _read_issue_change,
        "metric_alert": _read_metric_alert,
        "": _read_plugin_call,
    }
    signal = readers[resource](body, now) if resource in readers else None
    return Payload([signal] if signal else [])


def _read_issue_alert(body: object, now: datetime) -> Signal:
    alert = parse(_Hook[_IssueAlert], body).data
    event = alert.event
    # The event names its project only by number, except in its own address.
    project = re.search(r"/projects/[^/]+/([^/]+)/events/", event.url)
    signal = _issue(event.issue_id, event, project[1] if project else "", event.web_url, now)
    rule = {"rule": line(alert.triggered_rule)} if alert.triggered_rule else {}
    return replace(signal, labels=signal.labels | rule)


def _read_issue_change(body: object, now: datetime) -> Signal | None:
    hook = parse(_Hook[_IssueChange], body)
    if hook.action not in (*_BEGINNINGS, *_ENDINGS):
        return None
    issue = hook.data.issue
    issue.timestamp = issue.first_seen if hook.action == "created" else None
    project = issue.project.slug if issue.project else ""
    signal = _issue(issue.id, issue, project, issue.web_url or issue.permalink, now)
    return replace(signal, resolved_at=now) if hook.action in _ENDINGS else signal


def _read_plugin_call(body: object, now: datetime) -> Signal:
    call = parse(_PluginCall, body)
    event = call.event
    event.message, event.culprit = event.message or call.message, event.culprit or call.culprit
    event.level = event.level or call.level
    return _issue(call.id, event, call.project, call.url, now)


def _issue(issue_id: str, event: _Event, project: str, url: str, now: datetime) -> Signal:
    """All that Sentry says of an issue has one fingerprint, whichever webhook brings it."""
    title, service = line(event.title) or line(event.message) or "Sentry issue", line(project)
    return Signal(
        fingerprint=fingerprint_of("issue", issue_id),
        name=title,
        title=title,
        text=symptom(title, event.message, event.culprit),
        started_at=event.timestamp or now,
        resolved_at=None,
        service=service,
        environment=line(event.environment or event.tags.get("environment", "")),
        place=place_of(event.tags, service),
        severity=line(event.level),
        url=web_address(url),
        labels=kept_labels({tag: event.tags[tag] for tag in _KEPT_TAGS if tag in event.tags}),
        links=links_in(title, [("source", url), *event.tags.items()]),
        told_at=event.timestamp,
        is_event=True,
        lapses_at=now + ISSUE_LAPSES_AFTER,
    )


def _read_metric_alert(body: object, now: datetime) -> Signal:
    hook = parse(_Hook[_MetricAlert], body)
    breach, is_over = hook.data.metric_alert, hook.action == "resolved"
    name = line(breach.alert_rule.name) or "Sentry metric alert"
    told_at = breach.date_closed if is_over else breach.date_started
    return Signal(
        fingerprint=fingerprint_of("metric", breach.alert_rule.id),
        name=name,
        title=name,
        text=symptom(name, hook.data.description_text.replace("\\n", "\n")),
        started_at=told_at or now,
        resolved_at=(told_at or now) if is_over else None,
        service=line(breach.projects[0]) if len(breach.projects) == 1 else "",
        environment=line(breach.alert_rule.environment),
        severity="" if is_over else line(hook.action),
        url=web_address(hook.data.web_url),
        links=links_in(name, [("source", hook.data.web_url)]),
        told_at=told_at,
        is_event=True,
    )
