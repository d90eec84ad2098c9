"""Turns what was said about an incident into facts, and adds them to it."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from accounts.actor import Actor
from foundation.errors import Invalid
from foundation.scrubbing import scrub
from incidents.models import Incident
from incidents.record.queries import surviving_incident
from incidents.record.schemas import EntryBody, Lessons
from memory.facts.topics import IN_PROGRESS, combine
from memory.models import Kind, Memory, Origin, State, Thread
from memory.store.add import Added, add_facts
from memory.store.changes import begin_change
from memory.text.labels import Notes, guess_kind, split_notes


@dataclass(frozen=True)
class Extended:
    incident: Incident
    added: list[Added]
    redacted: list[str]


def facts_from_notes(notes: Notes, origin: Origin) -> list[Memory]:
    return [
        *(
            Memory(kind=e.kind, text=e.text, evidence=e.evidence, origin=origin)
            for e in notes.entries
        ),
        *(Memory(kind=Kind.NOTE, text=piece, origin=Origin.PROSE) for piece in notes.prose),
    ]


def facts_from_text(text: str, notes: Notes) -> list[Memory]:
    """As `facts_from_notes`, but a short remark with no label is one fact, typed by its wording."""
    if not notes.entries and len(notes.prose) <= 1:
        return [Memory(kind=guess_kind(text), text=text)] if text else []
    return facts_from_notes(notes, Origin.WRITTEN)


def fact_from_body(kind: str, body: EntryBody, origin: Origin) -> Memory:
    return Memory(kind=kind, origin=origin, **body.model_dump(include=set(EntryBody.model_fields)))


def place_in(thread: Thread, facts: list[Memory], occurred_at: datetime | None = None) -> None:
    """Facts inherit from their thread whatever they do not say themselves."""
    topics = [topic for topic in thread.topics if thread.is_open or topic != IN_PROGRESS]
    for fact in facts:
        fact.thread = thread
        fact.service = fact.service or thread.service
        fact.environment = fact.environment or thread.environment
        fact.topics = combine(topics, fact.topics)
        fact.lapsed = fact.kind == Kind.HYPOTHESIS and not thread.is_open
        if thread.state in (State.DRAFT, State.ARCHIVED):
            fact.state = thread.state
        if occurred_at and not fact.occurred_at:
            fact.occurred_at = occurred_at


def add_entries(actor: Actor, incident_id: UUID | str | int, lessons: Lessons) -> Extended:
    lessons, redacted = scrub(lessons)
    facts = [
        *(fact_from_body(kind, body, Origin.WRITTEN) for kind, body in lessons.typed_entries()),
        *facts_from_text(lessons.text, split_notes(lessons.text, titled=True)),
    ]
    with begin_change(actor, "add") as change:
        incident = surviving_incident(actor, incident_id)
        if not facts:
            raise Invalid("send some text, or typed entries", field="text")
        place_in(incident, facts)
        return Extended(incident, add_facts(change, facts), redacted)
