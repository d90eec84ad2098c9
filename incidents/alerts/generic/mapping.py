"""Reads alerts out of a document by an admin's mapping."""

import re
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from itertools import islice

from foundation.errors import Invalid
from incidents.alerts.generic.document import Node, fields_of, text_of
from incidents.alerts.generic.schemas import FieldMapping, MappingPreview, PreviewedAlert
from incidents.alerts.links import links_in, web_address
from incidents.alerts.payloads import Signal
from incidents.alerts.payloads.labels import (
    ENVIRONMENT,
    SERVICE,
    SEVERITY,
    first_of,
    kept_labels,
    place_of,
)
from incidents.alerts.payloads.values import fingerprint_of, known_time, line, symptom

Fields = Mapping[str, Node]

MOST_ALERTS = 200
DEFAULT_QUIET_MINUTES = 60
_MOST_PREVIEWED = 3
_MOST_TAGS = 100
# The parts that name a field of each alert.
PARTS = [name for name, each in FieldMapping.model_fields.items() if each.annotation is str]
PARTS.remove("each")
# "[P1] [Triggered on {host:a}] Disk full" is the same alert as "[Recovered] Disk full".
_STATE_IN_TITLE = re.compile(
    r"^(\[(re-?)?(p\d|triggered|recovered|warn|no data|notify|firing|resolved)"
    r"\b[^\]]*\]\s*)+(?=\S)",
    re.IGNORECASE,
)
_RUNBOOK_IN_TEXT = re.compile(r"(?:run|play)book\W{1,5}(https?://[^\s<>()]*[\w/=])", re.IGNORECASE)


def alerts_in(document: Node, each: str) -> list[Fields]:
    """The fields of each alert: its own, and behind them those of the whole delivery."""
    outer = {} if isinstance(document, list) else dict(fields_of(document))
    items = document if isinstance(document, list) else outer.get(each) if each else [document]
    if not isinstance(items, list):
        raise Invalid(f"the delivery has no list called “{each}”", field="each")
    if len(items) > MOST_ALERTS:
        raise Invalid(f"has {len(items):,} alerts; the limit is {MOST_ALERTS}", field="each")
    return [ChainMap(dict(fields_of(item)), outer) for item in items]


def read_mapped(document: Node, mapping: FieldMapping, now: datetime) -> list[Signal]:
    """All of its alerts or, by raising `Invalid` with the part at fault, none."""
    signals = []
    for fields in alerts_in(document, mapping.each):
        said = _said(fields, mapping)
        if _is_among(said["state"], mapping.ignored_values):
            continue
        for part, error in _errors_in(said, mapping).items():
            raise Invalid(error, field=part)
        signals.append(_signal(said, _labels(fields.get(mapping.tags)), mapping, now))
    return signals


def preview(document: Node | None, mapping: FieldMapping, now: datetime) -> MappingPreview:
    errors = {} if mapping.title else {"title": "choose the field that names the alert"}
    if mapping.state and not mapping.resolved_values:
        errors["resolved_values"] = "say which states end an alert, such as “resolved”"
    if (mapping.resolved_values or mapping.ignored_values) and not mapping.state:
        errors["state"] = "choose the field that holds these states"
    if document is None:
        return MappingPreview(errors=errors)
    try:
        alerts = [_said(fields, mapping) for fields in alerts_in(document, mapping.each)]
    except Invalid as problem:
        return MappingPreview(errors=errors | {"each": problem.detail.removeprefix("each: ")})
    for said in alerts:
        if not _is_among(said["state"], mapping.ignored_values):
            errors = _errors_in(said, mapping) | errors
    signals = [] if errors else read_mapped(document, mapping, now)
    return MappingPreview(
        alerts=[PreviewedAlert.model_validate(signal) for signal in signals[:_MOST_PREVIEWED]],
        count=len(signals),
        errors=errors,
        absent=[p for p in PARTS if getattr(mapping, p) and not any(each[p] for each in alerts)],
    )


def read_time(text: str) -> datetime | None:
    """Seconds to nanoseconds since 1970, ISO 8601, or an e-mail's form. UTC unless it says."""
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"[0-9]{9,19}(\.[0-9]+)?", text):
            seconds = float(text)
            while seconds > 1e11:
                seconds /= 1000
            return known_time(datetime.fromtimestamp(seconds, UTC))
        if re.match(r"[0-9]{4}-", text):
            return known_time(datetime.fromisoformat(text.removesuffix(" UTC")))
        return known_time(parsedate_to_datetime(text))
    return None


def _said(fields: Fields, mapping: FieldMapping) -> dict[str, str]:
    names = {part: getattr(mapping, part) for part in PARTS}
    return {part: text_of(fields.get(name, "")) if name else "" for part, name in names.items()}


def _is_among(state: str, values: list[str]) -> bool:
    return state.casefold() in map(str.casefold, values)


def _errors_in(said: dict[str, str], mapping: FieldMapping) -> dict[str, str]:
    errors = {}
    has_identity = said["identity"] or said["more_identity"]
    # Some senders end an alert by its identity alone.
    if not said["title"] and not (
        has_identity and _is_among(said["state"], mapping.resolved_values)
    ):
        errors["title"] = f"the delivery has nothing in “{mapping.title}”"
    is_unset = said["start"] in ("", "0") or said["start"].startswith("0001-")
    if not is_unset and not read_time(said["start"]):
        errors["start"] = (
            f"“{mapping.start}” must hold a time such as 2026-03-01T09:00Z, "
            "or seconds or milliseconds since 1970"
        )
    return errors


def _labels(tags: Node | None) -> dict[str, str]:
    pairs = islice(tags.items(), _MOST_TAGS) if isinstance(tags, dict) else ()
    return {name: value for name, value in pairs if isinstance(value, str)}


def _signal(
    said: dict[str, str], labels: dict[str, str], mapping: FieldMapping, now: datetime
) -> Signal:
    title = line(_STATE_IN_TITLE.sub("", said["title"])) or "Alert"
    service = line(said["service"]) or first_of(labels, SERVICE)
    environment = line(said["environment"]) or first_of(labels, ENVIRONMENT)
    region = {"region": line(said["region"])} if said["region"] else {}
    identity = [said["identity"], said["more_identity"]]
    told_at, is_over = read_time(said["start"]), _is_among(said["state"], mapping.resolved_values)
    quiet = mapping.quiet_minutes or (None if mapping.state else DEFAULT_QUIET_MINUTES)
    pages = [(part, said[part]) for part in ("runbook", "dashboard")] + [("source", said["link"])]
    pages += [("runbook", url) for url in _RUNBOOK_IN_TEXT.findall(said["text"])]
    return Signal(
        fingerprint=fingerprint_of(*identity if any(identity) else (title, service, environment)),
        name=title,
        title=title,
        text=symptom(title, said["text"], said["more_text"]),
        started_at=told_at or now,
        resolved_at=(told_at or now) if is_over else None,
        service=service,
        environment=environment,
        place=place_of(labels, service) | region,
        severity=line(said["severity"]) or first_of(labels, SEVERITY),
        url=web_address(said["link"]),
        labels=kept_labels(labels),
        links=links_in(title, [*pages, *labels.items()]),
        told_at=told_at,
        is_event=True,
        lapses_at=now + timedelta(minutes=quiet) if quiet else None,
    )
