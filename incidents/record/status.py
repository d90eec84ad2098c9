"""Gives a new incident its number, and moves an incident between open and ended."""

from django.db.models import Max

from incidents.models import Incident, Status
from incidents.record.queries import incidents_of
from memory.facts.queries import facts_of, threads_of
from memory.facts.topics import IN_PROGRESS
from memory.models import Kind, Thread
from memory.store.changes import Change

OPEN_STATUSES = (Status.OPEN, Status.PAUSED)


def new_incident(change: Change, thread: Thread | None = None) -> Incident:
    """An unsaved incident with the next number; given a thread, that thread as an incident."""
    number = (incidents_of(change.actor).aggregate(last=Max("number"))["last"] or 0) + 1
    # A team may name conversations after its own tickets, and one name must mean one thread.
    others = threads_of(change.actor).exclude(pk__in=[thread.pk] if thread else [])
    while others.filter(conversation_id=f"INC-{number}").exists():
        number += 1
    inherited = Thread._meta.concrete_fields if thread else ()
    incident = Incident(**{column.attname: getattr(thread, column.attname) for column in inherited})
    incident.thread_ptr_id = incident.id
    incident.number, incident.label = number, f"INC-{number}"
    incident.project = change.actor.project
    # Otherwise Django would insert the thread's row a second time.
    incident._state.adding = not incident.revision
    return incident


def set_status(change: Change, incident: Incident, status: str) -> None:
    """Sets the status and what follows from it. The caller saves the incident."""
    was_open = incident.is_open
    incident.status, incident.is_open = status, status in OPEN_STATUSES
    if incident.is_open:
        incident.ended_at, incident.outcome, incident.resolving_attempt = None, "", None
    else:
        incident.topics = [topic for topic in incident.topics if topic != IN_PROGRESS]
        if status == Status.RESOLVED or incident.outcome == Status.RESOLVED:
            incident.outcome = Status.RESOLVED if status == Status.RESOLVED else ""
    if was_open != incident.is_open and incident.revision:
        if not incident.is_open:
            incident.ended_at = incident.ended_at or change.at
        _settle_entries(change, incident)


def _settle_entries(change: Change, incident: Incident) -> None:
    changed = []
    for fact in facts_of(change.actor).filter(thread=incident):
        before = (fact.lapsed, fact.topics)
        fact.lapsed = fact.kind == Kind.HYPOTHESIS and not incident.is_open
        if not incident.is_open:
            fact.topics = [topic for topic in fact.topics if topic != IN_PROGRESS]
        if before != (fact.lapsed, fact.topics):
            changed.append(fact)
    change.save(*changed)
