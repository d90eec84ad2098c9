"""Pauses, resumes and closes an investigation."""

from uuid import UUID

from accounts.actor import Actor
from foundation.errors import Conflict, Invalid
from foundation.scrubbing import scrub
from incidents.models import Attempt, Incident, Status
from incidents.record.actions.attempt import mark_resolving
from incidents.record.actions.entries import place_in
from incidents.record.queries import attempts_in, surviving_incident
from incidents.record.schemas import Closing, Pause
from incidents.record.status import set_status
from memory.models import Kind, Memory, State
from memory.store.add import add_facts
from memory.store.changes import Change, begin_change

IncidentName = UUID | str | int


def _note(change: Change, incident: Incident, texts: dict[Kind, str]) -> None:
    facts = [Memory(kind=kind, text=text) for kind, text in texts.items() if text]
    place_in(incident, facts)
    add_facts(change, facts)


def pause_incident(actor: Actor, incident_id: IncidentName, pause: Pause) -> Incident:
    pause, _ = scrub(pause)
    with begin_change(actor, "pause") as change:
        incident = surviving_incident(actor, incident_id)
        if not incident.is_open:
            raise Conflict(f"{incident.label} is {incident.status}; resume it to reopen it.")
        set_status(change, incident, Status.PAUSED)
        incident.assignee = pause.assignee
        change.save_thread(incident)
        told = {Kind.HYPOTHESIS: pause.hypothesis, Kind.NEXT_STEP: pause.next_step}
        _note(change, incident, told | {Kind.NOTE: pause.note})
        return incident


def resume_incident(actor: Actor, incident_id: IncidentName) -> Incident:
    """Take over a paused investigation, or reopen one that had ended."""
    with begin_change(actor, "resume") as change:
        incident = surviving_incident(actor, incident_id)
        set_status(change, incident, Status.OPEN)
        incident.assignee = actor.name
        change.save_thread(incident)
        return incident


def close_incident(actor: Actor, incident_id: IncidentName, closing: Closing) -> Incident:
    """The resolving attempt's diagnosis and fix are the closeout's cause and fix."""
    closing, _ = scrub(closing)
    outcome = closing.outcome.lower()
    with begin_change(actor, "close") as change:
        incident = surviving_incident(actor, incident_id)
        attempts = attempts_in([incident.pk])
        if closing.resolving_attempt:
            attempt = attempts.filter(pk=closing.resolving_attempt).first()
            if attempt is None:
                raise Invalid(f"no such attempt in {incident.label}", field="resolving_attempt")
        else:
            worked = attempts.filter(outcome=Attempt.RESOLVED, symptom__state=State.CURRENT)
            attempt = worked.last() if outcome == Status.RESOLVED else None
        if attempt and outcome == Status.RESOLVED:
            mark_resolving(change, attempt)
        set_status(
            change, incident, Status.RESOLVED if outcome == Status.RESOLVED else Status.CLOSED
        )
        incident.outcome, incident.resolving_attempt = outcome, attempt
        change.save_thread(incident)
        _note(change, incident, {Kind.NOTE: closing.note})
        return incident
