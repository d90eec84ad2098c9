"""Pauses, resumes and closes an investigation."""

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from incidents.models import Attempt, Incident, Status
from incidents.record.actions.attempt import mark_resolving
from incidents.record.actions.entries import store_entries
from incidents.record.queries import IncidentName, attempts_in, surviving_incident
from incidents.record.schemas import Closing, Pause, Resume
from incidents.record.status import ending, set_status
from memory.models import Kind, Memory, State
from memory.store.changes import Change, begin_change
from memory.store.edit import check_revision


def _as_read(actor: Actor, incident_id: IncidentName, revision: int | None) -> Incident:
    incident = surviving_incident(actor, incident_id)
    check_revision(incident.revision, revision, "incident")
    return incident


def _note(change: Change, incident: Incident, texts: dict[Kind, str]) -> None:
    store_entries(
        change, incident, [Memory(kind=k, text=text) for k, text in texts.items() if text]
    )


def pause_incident(actor: Actor, incident_id: IncidentName, pause: Pause) -> Done[Incident]:
    with begin_change(actor, "pause") as change:
        incident = _as_read(actor, incident_id, pause.revision)
        if not incident.is_open:
            raise Conflict(f"{incident.label} is {incident.status}; resume it to reopen it.")
        set_status(change, incident, Status.PAUSED)
        incident.assignee = pause.assignee
        change.save_thread(incident)
        told = {Kind.HYPOTHESIS: pause.hypothesis, Kind.NEXT_STEP: pause.next_step}
        _note(change, incident, told | {Kind.NOTE: pause.note})
        return change.done(incident)


def resume_incident(actor: Actor, incident_id: IncidentName, resume: Resume) -> Done[Incident]:
    """Take over a paused investigation, or reopen one that had ended."""
    with begin_change(actor, "resume") as change:
        incident = _as_read(actor, incident_id, resume.revision)
        set_status(change, incident, Status.OPEN)
        incident.assignee = actor.name
        change.save_thread(incident)
        return change.done(incident)


def close_incident(actor: Actor, incident_id: IncidentName, closing: Closing) -> Done[Incident]:
    """The resolving attempt's diagnosis and fix are the closeout's cause and fix."""
    outcome = closing.outcome.lower()
    status = ending(outcome, has_fix=False)
    with begin_change(actor, "close") as change:
        incident = _as_read(actor, incident_id, closing.revision)
        attempts = attempts_in([incident.pk])
        if closing.resolving_attempt:
            attempt = attempts.filter(pk=closing.resolving_attempt).first()
            if attempt is None:
                raise Invalid(f"no such attempt in {incident.label}", field="resolving_attempt")
        else:
            worked = attempts.filter(outcome=Attempt.RESOLVED, symptom__state=State.CURRENT)
            attempt = worked.last() if status == Status.RESOLVED else None
        if attempt and status == Status.RESOLVED:
            mark_resolving(change, attempt)
        set_status(change, incident, status)
        incident.outcome, incident.resolving_attempt = outcome, attempt
        change.save_thread(incident)
        _note(change, incident, {Kind.NOTE: closing.note})
        return change.done(incident)
