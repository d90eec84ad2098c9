"""Incidents, and facts with their incident, as callers see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from foundation.schema import Reply
from incidents.models import Incident, Status
from incidents.record.queries import entries_of, load_incidents
from memory.facts.replies import Disputes, FactOut, disputes_of, fact_fields
from memory.models import Kind, Memory, Origin, State

_NUDGES = {
    Kind.ROOT_CAUSE: "No root cause is recorded. What caused it?",
    Kind.FIX: "No fix is recorded. What ended it?",
    Kind.WARNING_SIGN: "No warning sign is recorded. What would show it coming next time?",
}


class IncidentBrief(Reply):
    """Enough of an incident to act on. Several entries of a kind are joined by line breaks."""

    id: UUID
    number: int
    label: str
    title: str
    external_id: str | None
    conversation_id: str
    project: str
    service: str | None
    status: Status
    occurred_at: datetime
    root_cause: str | None
    fix: str | None
    warning_sign: str | None

    @property
    def is_open(self) -> bool:
        return self.status in (Status.OPEN, Status.PAUSED)


class IncidentOut(IncidentBrief):
    environment: str
    system: str
    severity: str
    outcome: str
    assignee: str
    topics: list[str]
    metadata: dict[str, Any]
    details: dict[str, str]
    source_url: str
    state: State
    state_reason: str
    merged_into: UUID | None
    resolving_attempt_id: UUID | None
    author: str
    revision: int
    recorded_at: datetime
    active_at: datetime
    ended_at: datetime | None
    entries: list[FactOut]
    # What a closeout should have and this one lacks.
    nudges: list[str]


class MemoryOut(FactOut):
    incident: IncidentBrief | None


_AS_STORED = (
    *("environment", "system", "severity", "outcome", "assignee", "topics", "metadata", "details"),
    *("source_url", "state", "state_reason", "resolving_attempt_id", "author", "revision"),
    *("recorded_at", "active_at", "ended_at"),
)


def nudges_for(kinds: set[str]) -> list[str]:
    return [nudge for kind, nudge in _NUDGES.items() if kind not in kinds]


@dataclass
class Presenter:
    """Holds what a reply needs, loaded in a fixed number of queries."""

    incidents: dict[UUID, Incident]
    entries: dict[UUID, list[Memory]]
    disputes: Disputes
    now: datetime

    @classmethod
    def of(
        cls,
        facts: Sequence[Memory] = (),
        incidents: Sequence[Incident] = (),
        as_of: datetime | None = None,
        *,
        complete: bool = False,
        briefly: Iterable[UUID] = (),
    ) -> "Presenter":
        """`complete` promises that `incidents` holds those of all the facts.

        The incidents named in `briefly` will be shown as briefs, and never with their entries.
        """
        known = {incident.pk: incident for incident in incidents}
        if not complete:
            missing = {fact.thread_id for fact in facts if fact.thread_id} - known.keys()
            known |= load_incidents({fact.project_id for fact in facts}, missing, as_of)
        entries = entries_of(list(known.values()), as_of, briefly)
        everything = [*facts, *(fact for each in entries.values() for fact in each)]
        return cls(known, entries, disputes_of(everything), as_of or timezone.now())

    def in_force(self, incident_id: UUID) -> list[Memory]:
        """The entries that recall may serve."""
        return [
            fact
            for fact in self.entries[incident_id]
            if not fact.lapsed and not (fact.expires_at and fact.expires_at <= self.now)
        ]

    def has_worked(self, fix: Memory) -> bool:
        """Whether a fix worked: in an attempt, in a resolved closeout, or on reuse."""
        incident = self.incidents.get(fix.thread_id) if fix.thread_id else None
        resolved = incident is not None and incident.status == Status.RESOLVED
        return resolved or fix.origin == Origin.ATTEMPT or bool(fix.worked_in)

    def brief_fields(self, incident: Incident) -> dict[str, Any]:
        entries = self.in_force(incident.pk)

        def joined(kind: Kind) -> str | None:
            return "\n".join(fact.text for fact in entries if fact.kind == kind) or None

        return {
            "id": incident.pk,
            "number": incident.number,
            "label": incident.label,
            "title": incident.title,
            "external_id": incident.external_id or None,
            "conversation_id": incident.conversation_id,
            "project": incident.project.slug,
            "service": incident.service.name if incident.service else None,
            "status": incident.status,
            "occurred_at": incident.occurred_at,
            "root_cause": joined(Kind.ROOT_CAUSE),
            "fix": joined(Kind.FIX),
            "warning_sign": joined(Kind.WARNING_SIGN),
        }

    def incident_fields(self, incident: Incident, *, recall: bool = False) -> dict[str, Any]:
        entries = self.in_force(incident.pk) if recall else self.entries[incident.pk]
        return {
            **self.brief_fields(incident),
            **{name: getattr(incident, name) for name in _AS_STORED},
            "merged_into": incident.superseded_by_id,
            "entries": [fact_fields(fact, self.disputes) for fact in entries],
            "nudges": [] if incident.is_open else nudges_for({fact.kind for fact in entries}),
        }

    def memory_fields(self, fact: Memory) -> dict[str, Any]:
        incident = self.incidents.get(fact.thread_id) if fact.thread_id else None
        brief = self.brief_fields(incident) if incident else None
        return fact_fields(fact, self.disputes) | {"incident": brief}


def present_memories(facts: Sequence[Memory], as_of: datetime | None = None) -> list[MemoryOut]:
    presenter = Presenter.of(facts, as_of=as_of)
    return [MemoryOut(**presenter.memory_fields(fact)) for fact in facts]


def present_memory(fact: Memory, as_of: datetime | None = None) -> MemoryOut:
    return present_memories([fact], as_of)[0]


def present_incidents(
    incidents: Sequence[Incident], as_of: datetime | None = None
) -> list[IncidentOut]:
    presenter = Presenter.of(incidents=incidents, as_of=as_of)
    return [IncidentOut(**presenter.incident_fields(incident)) for incident in incidents]


def present_incident(incident: Incident, as_of: datetime | None = None) -> IncidentOut:
    return present_incidents([incident], as_of)[0]


def present_briefs(incidents: Sequence[Incident]) -> list[IncidentBrief]:
    presenter = Presenter.of(incidents=incidents)
    return [IncidentBrief(**presenter.brief_fields(incident)) for incident in incidents]
