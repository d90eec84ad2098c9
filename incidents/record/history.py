"""What each change did to an incident: to its fields, its entries and its links."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import Any, Literal
from uuid import UUID

from django.db.models import Q
from pydantic import Field

from accounts.actor import Actor
from foundation.schema import Reply
from incidents.models import Incident
from incidents.record.queries import IncidentName, find_incident
from incidents.record.summary import PART_KINDS
from memory.access_log import log_read
from memory.facts.queries import threads_of
from memory.models import (
    Basis,
    Link,
    Memory,
    Reuse,
    Revision,
    RowRevision,
    State,
    ThreadRevision,
)
from memory.trace.history import FieldChange

_COMPARED = (
    *("title", "status", "outcome", "assignee", "service_id", "environment", "system", "severity"),
    *("topics", "occurred_at", "ended_at", "source_url", "external_id", "details", "metadata"),
    *("state", "superseded_by_id", "denied"),
)
_RENAMED = {"service_id": "service", "superseded_by_id": "merged_into"}
_WORDING = ("text", "evidence", "kind")

Event = Literal[
    "added", "corrected", "verified", "retired", "restored", "moved_in", "moved_out",
    "worked_again", "failed_again", "verdict_withdrawn", "confirmed", "unconfirmed",
]  # fmt: skip
_VERDICTS: dict[bool | None, Event] = {
    True: "worked_again",
    False: "failed_again",
    None: "verdict_withdrawn",
}


class EntryChange(Reply):
    event: Event
    memory_id: UUID
    kind: str
    memory: str = Field(description="As it read after the change; a reused fix, as it reads now.")
    changes: list[FieldChange] = []
    other: str | None = Field(None, description="The incident that it moved from or to.")


class LinkChange(Reply):
    event: Literal["added", "removed"]
    type: str
    how: str = Field(description="The link in words, as seen from this incident.")
    other: str


class IncidentChange(Reply):
    change_id: UUID
    at: datetime
    operation: str
    reason: str = ""
    actor: str
    session_id: str = ""
    tool_call_id: str = ""
    changes: list[FieldChange] = []
    entries: list[EntryChange] = []
    links: list[LinkChange] = []


Record = ThreadRevision | Revision | RowRevision
Found = Iterator[tuple[Record, FieldChange | EntryChange | LinkChange]]


def incident_history(actor: Actor, name: IncidentName) -> list[IncidentChange]:
    """Oldest first. A deleted or merged incident's history can be read too."""
    incident = find_incident(actor, name, include_deleted=True)
    steps: dict[UUID, IncidentChange] = {}
    for source in (_field_changes, _entry_changes, _link_changes, _verdicts):
        for record, what in source(actor, incident):
            step = steps.get(record.change_id) or steps.setdefault(record.change_id, _step(record))
            if isinstance(what, FieldChange):
                step.changes.append(what)
            elif isinstance(what, EntryChange):
                step.entries.append(what)
            else:
                step.links.append(what)
    log_read(actor, "history", [], threads=[incident.pk])
    return sorted(steps.values(), key=lambda step: step.at)


def _step(record: Record) -> IncidentChange:
    step = IncidentChange(
        change_id=record.change_id,
        at=record.at,
        operation=record.operation,
        actor=record.actor_name,
    )
    if not isinstance(record, RowRevision):
        step.reason, step.session_id = record.reason, record.session_id
        step.tool_call_id = record.tool_call_id
    return step


def _labels(actor: Actor, incident: Incident, ids: list[Any]) -> dict[str, str]:
    """An ordinary incident's history names no restricted one."""
    threads = threads_of(actor).filter(pk__in=filter(None, ids))
    threads = threads if incident.restricted else threads.filter(restricted=False)
    return {str(pk): label for pk, label in threads.values_list("pk", "label")}


def _field_changes(actor: Actor, incident: Incident) -> Found:
    revisions = list(incident.revisions.order_by("number"))
    names = _labels(actor, incident, [each.snapshot.get("superseded_by_id") for each in revisions])
    names |= {str(pk): name for pk, name in incident.project.services.values_list("pk", "name")}

    def value(revision: ThreadRevision, column: str) -> Any:
        stored = revision.snapshot.get(column) or None
        if stored and column == "denied":
            return [part for part, kind in PART_KINDS.items() if kind in stored]
        if stored and column.endswith("_at"):
            return datetime.fromisoformat(stored)
        return names.get(stored) if stored and column in _RENAMED else stored

    for earlier, later in zip([None, *revisions], revisions, strict=False):
        if earlier is None:
            yield later, FieldChange(field="title", before=None, after=value(later, "title"))
            continue
        for column in _COMPARED:
            if (before := value(earlier, column)) != (after := value(later, column)):
                field = _RENAMED.get(column, column)
                yield later, FieldChange(field=field, before=before, after=after)


def _entry_changes(actor: Actor, incident: Incident) -> Found:
    ever_here = Revision.objects.filter(thread=incident.pk).values("memory_id")
    revisions = Revision.objects.filter(memory_id__in=ever_here)
    revisions = revisions.exclude(Q(memory__thread__restricted=True) & ~Q(memory__thread=incident))
    rows = list(revisions.order_by("memory__recorded_at", "memory__position", "memory", "number"))
    labels = _labels(actor, incident, list({row.thread_id for row in rows}))
    for _, history in groupby(rows, key=lambda row: row.memory_id):
        earlier = None
        # A change may save a fact several times; only where it left it counts.
        for _, saves in groupby(history, key=lambda row: row.change_id):
            *_, later = saves
            if entry := _entry_change(incident.pk, earlier, later, labels):
                yield later, entry
            earlier = later


def _entry_change(
    here: UUID, earlier: Revision | None, later: Revision, labels: dict[str, str]
) -> EntryChange | None:
    def told(event: Event, **more: Any) -> EntryChange:
        return EntryChange(
            event=event, memory_id=later.memory_id, kind=later.kind, memory=later.text, **more
        )

    if earlier is None:
        is_picked = later.operation == "confirm" and later.basis == Basis.CONFIRMED
        return told("confirmed" if is_picked else "added") if later.thread_id == here else None
    if earlier.thread_id != here:
        came_from = labels.get(str(earlier.thread_id))
        return told("moved_in", other=came_from) if later.thread_id == here else None
    if later.thread_id != here:
        return told("moved_out", other=labels.get(str(later.thread_id)))
    changes = [
        FieldChange(field=name, before=getattr(earlier, name), after=getattr(later, name))
        for name in (*_WORDING, "state")
        if getattr(earlier, name) != getattr(later, name)
    ]
    if earlier.state != later.state:
        return told("restored" if later.state == State.CURRENT else "retired", changes=changes)
    if changes:
        return told("corrected", changes=changes)
    if later.verified_at and later.verified_at != earlier.verified_at:
        return told("verified")
    if earlier.basis != later.basis and Basis.CONFIRMED in (earlier.basis, later.basis):
        return told("confirmed" if later.basis == Basis.CONFIRMED else "unconfirmed")
    return None


def _journal(incident: Incident, model: type[Link | Reuse], about: Q) -> list[RowRevision]:
    rows = RowRevision.objects.filter(about, project=incident.project_id, model=model._meta.label)
    return list(rows.order_by("pk"))


def _link_changes(actor: Actor, incident: Incident) -> Found:
    here = str(incident.pk)
    rows = _journal(incident, Link, Q(key__source_id=here) | Q(key__target_id=here))
    labels = _labels(
        actor, incident, [row.key[end] for row in rows for end in ("source_id", "target_id")]
    )
    for row in rows:
        link_type, is_source = Link.Type(row.key["type"]), row.key["source_id"] == here
        recurred = link_type == Link.Type.RECURRENCE_OF and not is_source
        if not (other := labels.get(row.key["target_id" if is_source else "source_id"])):
            continue
        yield (
            row,
            LinkChange(
                event="removed" if row.after is None else "added",
                type=link_type,
                how="recurred as" if recurred else link_type.label,
                other=other,
            ),
        )


def _verdicts(actor: Actor, incident: Incident) -> Found:
    """What this incident showed of fixes from elsewhere."""
    rows = _journal(incident, Reuse, Q(key__thread_id=str(incident.pk)))
    fixes = Memory.objects.exclude(thread__restricted=True).in_bulk(
        [row.key["fix_id"] for row in rows]
    )
    for row in rows:
        before, after = ((each or {}).get("worked") for each in (row.before, row.after))
        if before != after and (fix := fixes.get(UUID(row.key["fix_id"]))):
            event = _VERDICTS[after]
            yield row, EntryChange(event=event, memory_id=fix.pk, kind=fix.kind, memory=fix.text)
