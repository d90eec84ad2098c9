"""Edits, archives, deletes and restores incidents."""

from typing import Any

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from incidents.models import Incident
from incidents.record.queries import IncidentName, find_incident
from incidents.record.schemas import IncidentEdit, IncidentFields
from incidents.record.status import set_status, topics_in_force
from memory.facts.queries import facts_of
from memory.facts.services import ensure_service
from memory.facts.topics import combine
from memory.models import Memory, State
from memory.store.changes import Change, begin_change, snapshot
from memory.store.edit import check_revision
from memory.store.lifecycle import set_thread_state

_INHERITED = ("service_id", "environment", "occurred_at")


def apply_fields(change: Change, incident: Incident, fields: IncidentFields) -> None:
    """Set what was given, and pass it on to the entries that inherited it. The caller saves."""
    before = {name: getattr(incident, name) for name in (*_INHERITED, "topics")}
    values = {k: v for k, v in fields.given(*IncidentFields.model_fields).items() if v is not None}
    if "service" in values:
        name = values["service"]
        values["service"] = ensure_service(change.actor.project, name) if name else None
    incident.occurred_at = values.get("occurred_at", incident.occurred_at)
    if status := values.pop("status", None):
        set_status(change, incident, status)
    for name, value in values.items():
        if name != "title" or value:
            setattr(incident, name, value)
    timed = values.keys() & {"occurred_at", "ended_at"}
    if timed and incident.ended_at and incident.ended_at < incident.occurred_at:
        start, end = (
            f"{at:%Y-%m-%d %H:%M} UTC" for at in (incident.occurred_at, incident.ended_at)
        )
        raise Invalid(f"the end, {end}, is before the start, {start}", field=min(timed))
    incident.topics = topics_in_force(incident, incident.topics)
    if incident.revision:
        entries = facts_of(change.actor).filter(thread=incident, purged=False)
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


def edit_incident(actor: Actor, incident_id: IncidentName, edit: IncidentEdit) -> Done[Incident]:
    with begin_change(actor, "edit", edit.reason) as change:
        incident = find_incident(actor, incident_id)
        check_revision(incident.revision, edit.revision, "incident")
        store_fields(change, incident, edit)
        return change.done(incident)


def store_fields(change: Change, incident: Incident, fields: IncidentFields) -> None:
    """As `apply_fields`, for someone's own edit: null clears the service or the end."""
    if fields.title == "":
        raise Invalid("an incident needs one", field="title")
    before = snapshot(incident)
    if fields.given("service") == {"service": None}:
        fields = fields.model_copy(update={"service": ""})
    if fields.given("ended_at") == {"ended_at": None}:
        incident.ended_at = None
    apply_fields(change, incident, fields)
    if snapshot(incident) != before:
        change.save_thread(incident)


def archive_incident(actor: Actor, incident_id: IncidentName, reason: str = "") -> Done[Incident]:
    with begin_change(actor, "archive", reason) as change:
        incident = _unmerged(find_incident(actor, incident_id))
        set_thread_state(change, incident, State.ARCHIVED)
        return change.done(incident)


def delete_incident(actor: Actor, incident_id: IncidentName) -> Done[int]:
    """How many facts went with it."""
    with begin_change(actor, "delete") as change:
        incident = _unmerged(find_incident(actor, incident_id))
        return change.done(set_thread_state(change, incident, State.DELETED))


def restore_incident(actor: Actor, incident_id: IncidentName) -> Done[Incident]:
    """Make a deleted, archived or draft incident current, with the entries that went with it."""
    with begin_change(actor, "restore") as change:
        incident = _unmerged(find_incident(actor, incident_id, include_deleted=True))
        set_thread_state(change, incident, State.CURRENT)
        return change.done(incident)


def _unmerged(incident: Incident) -> Incident:
    if incident.state == State.SUPERSEDED:
        raise Conflict(f"{incident.label} was merged into another incident; undo that first.")
    return incident
