"""Incidents as Markdown, in a form that `own_formats` reads back exactly."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO
from uuid import UUID

from django.utils.text import slugify
from pydantic_core import to_jsonable_python

from accounts.actor import Actor
from incidents.export.escaping import markdown_file
from incidents.export.formats import (
    ATTEMPT,
    BASIS,
    EVIDENCE,
    HEADINGS,
    INCIDENT,
    INFERRED,
    LINK,
    LOOKALIKE,
)
from incidents.export.project_file import one_moment
from incidents.models import Attempt, Incident
from incidents.record.entries import entries_of
from incidents.record.follow_ups import as_lines
from incidents.record.queries import IncidentQuery, attempts_in, filter_incidents, get_incident
from incidents.record.summary import basis_of
from memory.access_log import log_read
from memory.models import Basis, Memory, Origin, State

_PROPERTIES = [
    *("external_id", "occurred_at", "ended_at", "status", "outcome", "severity"),
    *("environment", "topics", "source_url"),
]


def incident_as_markdown(actor: Actor, name: UUID | str | int) -> tuple[str, str]:
    """A file name, and the text."""
    incident, entries = get_incident(actor, name)
    attempts, follow_ups = list(attempts_in([incident.pk])), as_lines([incident.pk])
    return _file_name(incident), _document(incident, entries, attempts, follow_ups)


def write_markdown_zip(actor: Actor, query: IncidentQuery, file: IO[bytes]) -> None:
    written = []
    with one_moment(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for incidents in in_batches(actor, query):
            entries, attempts = entries_of(incidents), defaultdict(list)
            for attempt in attempts_in([incident.pk for incident in incidents]):
                attempts[attempt.symptom.thread_id].append(attempt)
            follow_ups = as_lines([incident.pk for incident in incidents])
            for incident in incidents:
                text = _document(incident, entries[incident.pk], attempts[incident.pk], follow_ups)
                archive.writestr(_file_name(incident), text)
                written.append(incident.pk)
    log_read(actor, "export incidents", [], threads=written)


def in_batches(actor: Actor, query: IncidentQuery) -> Iterator[list[Incident]]:
    incidents = filter_incidents(actor, query)
    if "limit" in query.model_fields_set:
        incidents = incidents[: query.offset + query.limit]
    rows = incidents[query.offset :].iterator(chunk_size=200)
    while some := list(islice(rows, 200)):
        yield some


def _file_name(incident: Incident) -> str:
    return f"{incident.label}-{slugify(incident.title)[:60].strip('-')}".rstrip("-") + ".md"


def _document(
    incident: Incident,
    entries: Sequence[Memory],
    attempts: Sequence[Attempt],
    follow_ups: dict[UUID, str],
) -> str:
    properties = {name: getattr(incident, name) for name in _PROPERTIES}
    properties["service"] = incident.service and incident.service.name
    lines = ["", f"# {' '.join(incident.title.split())}"]
    for kind, heading in HEADINGS.items():
        if facts := [f for f in entries if f.kind == kind and f.origin != Origin.ATTEMPT]:
            lines += [
                "",
                f"## {heading}",
                "",
                *(_entry(f, follow_ups.get(f.pk, f.text)) for f in facts),
            ]
    for attempt in attempts:
        if attempt.symptom.state == incident.state:
            lines += ["", f"## {ATTEMPT} {attempt.iteration}", "", *_attempt(attempt)]
    opening = [f"format: {INCIDENT}", f"label: {incident.label}"]
    return markdown_file(opening, to_jsonable_python(properties), "\n".join(lines))


def _entry(fact: Memory, text: str) -> str:
    links = [
        r["value"] for r in fact.references if "://" in r["value"] and r["value"] not in fact.text
    ]
    notes = [(EVIDENCE, fact.evidence), *((LINK, link) for link in links)]
    notes += [(BASIS, INFERRED)] if basis_of(fact) == Basis.INFERRED else []
    written = (f"- *{name}:* {_as_words(told)}" for name, told in notes if told)
    return _item("\n".join([_as_words(text), *written]))


def _as_words(text: str) -> str:
    return re.sub(f"(?m){LOOKALIKE}", r"\\", text.replace("\r\n", "\n"))


def _attempt(attempt: Attempt) -> list[str]:
    parts = {"Symptom": attempt.symptom, "Diagnosis": attempt.diagnosis, "Fix": attempt.fix}
    retired = (State.ARCHIVED, State.DELETED, State.SUPERSEDED)
    told = {
        "Outcome": attempt.outcome,
        **{
            name: fact.text
            for name, fact in parts.items()
            if fact and (fact.state not in retired or fact.state == attempt.symptom.state)
        },
        "Error category": attempt.error_category,
        "Response code": attempt.response_code,
        "Occurred at": attempt.created_at.isoformat(),
    }
    return [_item(f"{name}: {text}") for name, text in told.items() if text]


def _item(text: str) -> str:
    """Indented, a fact's own headings and bullets cannot pass for those of the document."""
    return "- " + re.sub(r"\n(?!\r?\n)", "\n  ", text)
