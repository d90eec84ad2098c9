"""Turns what was said about an incident into facts, and adds them to it."""

from dataclasses import dataclass
from datetime import datetime

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Conflict, Forbidden, Invalid
from incidents.extract.text import Extract, read_remark
from incidents.models import FollowUp, Incident
from incidents.record.actions.follow_ups import itemise
from incidents.record.follow_ups import find_follow_up
from incidents.record.queries import IncidentName, surviving_incident
from incidents.record.reader import model_at_hand
from incidents.record.schemas import EntryBody, Lessons, NewFollowUp
from incidents.record.status import topics_in_force
from memory.facts.topics import combine
from memory.models import Basis, Memory, Origin, State, Thread
from memory.store.add import Added, add_facts
from memory.store.changes import Change, begin_change


@dataclass(frozen=True)
class Extended:
    incident: Incident
    added: list[Added]


def extracted_facts(extract: Extract, origin: Origin) -> list[Memory]:
    return [
        *(
            Memory(
                kind=e.kind,
                text=e.text,
                evidence=e.evidence,
                origin=origin,
                basis=Basis.INFERRED if e.inferred else Basis.STATED,
            )
            for e in extract.entries
        ),
        *(Memory(text=piece, origin=Origin.PROSE) for piece in extract.prose),
    ]


def typed_facts(lessons: Lessons, origin: Origin) -> list[Memory]:
    return [
        Memory(kind=kind, origin=origin, **body.model_dump(include=set(EntryBody.model_fields)))
        for kind, body in lessons.typed_entries()
    ]


def read_lessons(lessons: Lessons) -> list[Memory]:
    """The unsaved facts in lessons, for an incident that exists."""
    return [
        *typed_facts(lessons, Origin.WRITTEN),
        *extracted_facts(
            read_remark(model_at_hand() if lessons.text else None, lessons.text), Origin.WRITTEN
        ),
    ]


def place_in(thread: Thread, facts: list[Memory], occurred_at: datetime | None = None) -> None:
    """Facts inherit from their thread whatever they do not say themselves."""
    for fact in facts:
        fact.thread = thread
        fact.service = fact.service or thread.service
        fact.environment = fact.environment or thread.environment
        fact.topics = topics_in_force(thread, combine(thread.topics, fact.topics))
        if thread.state in (State.DRAFT, State.ARCHIVED):
            fact.state, fact.state_reason = thread.state, thread.state_reason
        if occurred_at and not fact.occurred_at:
            fact.occurred_at = occurred_at


def store_entries(
    change: Change, incident: Incident, facts: list[Memory], occurred_at: datetime | None = None
) -> list[Added]:
    if not change.actor.is_person and any(fact.basis == Basis.CONFIRMED for fact in facts):
        raise Forbidden("Only a person can confirm. Leave out basis, or send inferred.")
    place_in(incident, facts, occurred_at)
    return add_facts(change, facts)


def extend(
    change: Change, incident: Incident, facts: list[Memory], lessons: Lessons, *, has_ended: bool
) -> list[Added]:
    """Store the facts that were read from the lessons, and their follow-ups."""
    began = incident.occurred_at
    items = itemise(facts, lessons.follow_ups, Origin.WRITTEN, has_ended=has_ended, began=began)
    added = store_entries(change, incident, items.facts)
    items.track(change, incident)
    return added


def add_entries(actor: Actor, incident_id: IncidentName, lessons: Lessons) -> Done[Extended]:
    facts = read_lessons(lessons)
    with begin_change(actor, "add") as change:
        incident = surviving_incident(actor, incident_id)
        if not (facts or lessons.follow_ups):
            raise Invalid("send some text, or typed entries", field="text")
        added = extend(change, incident, facts, lessons, has_ended=not incident.is_open)
        return change.done(Extended(incident, added))


def add_follow_up(actor: Actor, incident_id: IncidentName, new: NewFollowUp) -> Done[FollowUp]:
    with begin_change(actor, "add"):
        incident = surviving_incident(actor, incident_id)
        if incident.state != State.CURRENT:
            raise Conflict(f"{incident.label} is {incident.state}; restore it first.")
        done = add_entries(actor, incident.pk, Lessons(follow_ups=[new]))
        return done.map(lambda extended: find_follow_up(actor, extended.added[0].fact.pk))
