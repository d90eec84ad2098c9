"""Edits, archives, deletes and restores incidents."""

from typing import Any
from uuid import UUID

from accounts.actor import Actor
from foundation.errors import Conflict, Invalid
from foundation.scrubbing import scrub
from incidents.models import Incident
from incidents.record.queries import find_incident
from incidents.record.schemas import IncidentEdit, IncidentFields
from incidents.record.status import set_status
from memory.facts.queries import facts_of
from memory.facts.services import ensure_service
from memory.facts.topics import IN_PROGRESS, combine
from memory.models import Memory, State
from memory.store.changes import Change, begin_change, snapshot
from memory.store.edit import check_revision
from memory.store.lifecycle import Deleted, set_thread_state

_INHERITED = ("service_id", "environment", "occurred_at")


def apply_fields(change: Change, incident: Incident, fields: IncidentFields) -> None:
    """Set what was given, and pass it on to the entries that inherited it. The caller saves."""
    before = {name: getattr(incident, name) for name in (*_INHERITED, "topics")}
    values = {k: v for k, v in fields.given(*IncidentFields.model_fields).items() if v is not None}
    if "service" in values:
        name = values["service"]
        values["service"] = ensure_service(change.actor.project, name) if name else None
    if status := values.pop("status", None):
        set_status(change, incident, status)
    for name, value in values.items():
        if name != "title" or value:
            setattr(incident, name, value)
    if not incident.is_open:
        incident.topics = [topic for topic in incident.topics if topic != IN_PROGRESS]
    if incident.revision:
        entries = facts_of(change.actor).filter(thread=incident)
        change.save(*(fact for fact in entries if _inherit(fact, before, incident)))


def _inherit(fact: Memory, before: dict[str, Any], incident: Incident) -> bool:
    wanted = {n: getattr(incident, n) for n in _INHERITED if getattr(fact, n) == before[n]}
    if before["topics"] != incident.topics:
        own = [topic for topic in fact.topics if topic not in before["topics"]]
        wanted["topics"] = combine(incident.topics, own)
    changed = {name: value for name, value in wanted.items() if getattr(fact, name) != value}
    for name, value in changed.items():
        setattr(fact, name, value)
    return bool(changed)


def edit_incident(
    actor: Actor, incident_id: UUID | str | int, edit: IncidentEdit
) -> tuple[Incident, list[str]]:
    """The edited incident, and the kinds of secret that were redacted."""
    edit, redacted = scrub(edit)
    with begin_change(actor, "edit", edit.reason) as change:
        incident = find_incident(actor, incident_id)
        if edit.title == "":
            raise Invalid("an incident needs one", field="title")
        check_revision(incident.revision, edit.revision, "incident")
        if edit.given("service") == {"service": None}:
            edit.service = ""
        before = snapshot(incident)
        apply_fields(change, incident, edit)
        if snapshot(incident) != before:
            change.save_thread(incident)
        return incident, redacted


def archive_incident(actor: Actor, incident_id: UUID | str | int, reason: str = "") -> Incident:
    with begin_change(actor, "archive", reason) as change:
        incident = _unmerged(find_incident(actor, incident_id))
        set_thread_state(change, incident, State.ARCHIVED)
        return incident


def delete_incident(actor: Actor, incident_id: UUID | str | int) -> Deleted:
    with begin_change(actor, "delete") as change:
        incident = _unmerged(find_incident(actor, incident_id))
        return Deleted(set_thread_state(change, incident, State.DELETED), change.id)


def restore_incident(actor: Actor, incident_id: UUID | str | int) -> Incident:
    """Make a deleted, archived or draft incident current, with the entries that went with it."""
    with begin_change(actor, "restore") as change:
        incident = _unmerged(find_incident(actor, incident_id, include_deleted=True))
        set_thread_state(change, incident, State.CURRENT)
        return incident


def _unmerged(incident: Incident) -> Incident:
    if incident.state == State.SUPERSEDED:
        raise Conflict(f"{incident.label} was merged into another incident; undo that first.")
    return incident
