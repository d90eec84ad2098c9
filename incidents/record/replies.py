"""Incidents, and facts with their incident, as callers see them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from django.utils import timezone
from pydantic import Field

from foundation.schema import Reply
from incidents.extract.statements import MOST_QUOTED
from incidents.models import Incident, Status
from incidents.record.entries import Tried, entries_of, fixes_tried_in, in_force
from incidents.record.queries import load_incidents
from incidents.record.status import OPEN_STATUSES
from incidents.record.summary import (
    NOTHING_CHOSEN,
    PART_KINDS,
    Chosen,
    Quote,
    Summary,
    chosen_in,
    is_dismissed,
    quote_of,
    summary_of,
    within_limit,
)
from memory.facts.replies import Disputes, FactOut, disputes_of, present_fact
from memory.models import Basis, Kind, Memory, Origin, State

# Of the cause, fix and warning sign that each fact repeats of its incident.
_MOST_REPEATED = 1000
_PARTS: dict[str, str] = {kind: part for part, kind in PART_KINDS.items()}
CAUSE_AND_FIX = (Kind.ROOT_CAUSE, Kind.FIX)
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
    restricted: bool
    occurred_at: datetime
    root_cause: str | None
    fix: str | None
    warning_sign: str | None
    summary: Summary

    @property
    def is_open(self) -> bool:
        return self.status in OPEN_STATUSES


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
    reused_fixes: list[FactOut] = Field(description="Earlier fixes that worked again here.")
    failed_fixes: list[FactOut] = Field(
        description="Earlier fixes that were tried here and failed."
    )
    dismissed_ids: list[UUID] = Field(
        description="Entries that are not what their kind says, such as a template's words."
    )
    # What a closeout should have and this one lacks.
    nudges: list[str]


class MemoryOut(FactOut):
    incident: IncidentBrief | None
    quote: Quote | None = Field(
        description="For a cause or a fix that is not shown as it is stored: the words to show."
    )


def nudges_for(kinds: set[str]) -> list[str]:
    return [nudge for kind, nudge in _NUDGES.items() if kind not in kinds]


@dataclass
class Presenter:
    """Holds what a reply needs, loaded in a fixed number of queries."""

    incidents: dict[UUID, Incident]
    entries: dict[UUID, list[Memory]]
    tried: Tried
    disputes: Disputes
    as_of: datetime | None
    now: datetime
    chosen: dict[UUID, Chosen]
    _summaries: dict[UUID, Summary] = field(default_factory=dict)
    _repeated: dict[UUID, IncidentBrief] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        facts: Sequence[Memory] = (),
        incidents: Sequence[Incident] = (),
        as_of: datetime | None = None,
    ) -> "Presenter":
        """For these incidents in full, and these facts with a brief of their incidents."""
        missing = {f.thread_id for f in facts if f.thread_id} - {i.pk for i in incidents}
        others = load_incidents({fact.project_id for fact in facts}, missing, as_of)
        return cls.load(facts, incidents, others.values(), as_of)

    @classmethod
    def load(
        cls,
        facts: Sequence[Memory],
        incidents: Sequence[Incident],
        for_briefs: Collection[Incident],
        as_of: datetime | None,
        *,
        lessons_only: bool = False,
    ) -> "Presenter":
        """With `lessons_only`, the incidents can be judged but not shown with all their entries."""
        every, now = [*incidents, *for_briefs], as_of or timezone.now()
        chosen = chosen_in([i.pk for i in every])
        quoted = {pk for each in chosen.values() for pk in each.quoted_ids}
        partly = [i.pk for i in (every if lessons_only else for_briefs)]
        entries = entries_of(every, as_of, partly, quoted)
        tried = fixes_tried_in(incidents, as_of, now)
        homes = {f.thread_id for f in tried.fixes if f.thread_id and len(f.text) > MOST_QUOTED}
        chosen |= chosen_in(homes - {i.pk for i in every})
        disputes = disputes_of(
            [*facts, *tried.fixes, *(f for each in entries.values() for f in each)]
        )
        return cls({i.pk: i for i in every}, entries, tried, disputes, as_of, now, chosen)

    @cached_property
    def _resolved_elsewhere(self) -> set[UUID]:
        """Of the incidents whose facts stand in for these incidents' own."""
        facts = [*self.tried.fixes, *(fact for each in self.entries.values() for fact in each)]
        homes = {fact.thread_id for fact in facts if fact.thread_id} - self.incidents.keys()
        found = load_incidents({fact.project_id for fact in facts}, homes, self.as_of)
        return {pk for pk, incident in found.items() if incident.status == Status.RESOLVED}

    def in_force(self, incident_id: UUID) -> list[Memory]:
        return in_force(self.entries[incident_id], self.now)

    def reused_fixes(self, incident_id: UUID) -> list[Memory]:
        return self.tried.worked[incident_id]

    def failed_fixes(self, incident_id: UUID) -> list[Memory]:
        return self.tried.failed[incident_id]

    def lessons(self, incident_id: UUID) -> list[Memory]:
        """The entries in force, and the fixes that worked again."""
        return [*self.in_force(incident_id), *self.reused_fixes(incident_id)]

    def summary(self, incident_id: UUID) -> Summary:
        if incident_id not in self._summaries:
            self._summaries[incident_id] = summary_of(
                self.incidents[incident_id],
                self.in_force(incident_id),
                self.reused_fixes(incident_id),
                self.chosen.get(incident_id, NOTHING_CHOSEN),
            )
        return self._summaries[incident_id]

    def summary_with(self, incident_id: UUID, facts: Iterable[Memory]) -> Summary:
        """The summary, with these facts in place of the parts of their kinds."""
        told = (fact for fact in facts if fact.kind in _PARTS and not self.is_dismissed(fact))
        parts = {_PARTS[fact.kind]: self.quote(fact) for fact in told}
        return self.summary(incident_id).model_copy(update=parts)

    def quote(self, fact: Memory) -> Quote:
        """The words that stand for a fact: those that the reader chose in it, or its opening."""
        return self._chosen_words(fact) or quote_of(fact)

    def _chosen_words(self, fact: Memory) -> Quote | None:
        home = fact.thread_id
        if home is None or home not in self.chosen or fact.basis == Basis.CONFIRMED:
            return None
        chosen = self.chosen[home]
        places = [place for place in chosen.places.get(fact.kind, ()) if place[0] == str(fact.pk)]
        if places and home in self.incidents:
            part: Quote | None = getattr(self.summary(home), _PARTS[fact.kind])
            if part and fact.pk in part.memory_ids and part.basis == fact.basis:
                return part
        return replace(chosen, places={fact.kind: places}).quote(Kind(fact.kind), [fact])

    def is_dismissed(self, fact: Memory) -> bool:
        """Whether it is no cause or fix at all, though it is stored as one."""
        if fact.thread_id is None or fact.thread_id not in self.incidents:
            return NOTHING_CHOSEN.doubts(fact)
        chosen = self.chosen.get(fact.thread_id, NOTHING_CHOSEN)
        return is_dismissed(fact, self.incidents[fact.thread_id], chosen)

    def has_worked(self, fix: Memory) -> bool:
        """Whether a fix worked: in an attempt, in a resolved closeout, or on reuse."""
        if fix.held_in:
            return False
        if fix.origin == Origin.ATTEMPT or fix.worked_in:
            return True
        if fix.thread_id in self.incidents:
            return self.incidents[fix.thread_id].status == Status.RESOLVED
        return fix.thread_id in self._resolved_elsewhere

    def is_sound_fix(self, fact: Memory) -> bool:
        """Whether it may be recommended as a known fix."""
        stands = (
            fact.kind == Kind.FIX and fact.state == State.CURRENT and fact.pk not in self.disputes
        )
        is_known = fact.basis != Basis.INFERRED or bool(fact.worked_in)
        stands = stands and is_known and not self.is_dismissed(fact)
        return stands and fact.failed_count <= fact.worked_count and self.has_worked(fact)

    def fact(self, fact: Memory) -> FactOut:
        return present_fact(fact, self.disputes)

    def served(self, fact: Memory) -> FactOut:
        """As part of an answer, where a dismissed cause or fix is only a note."""
        shown = self.fact(fact)
        if fact.kind in CAUSE_AND_FIX and self.is_dismissed(fact):
            shown.kind, shown.worked_count = Kind.NOTE, 0
        return shown

    def memory(self, fact: Memory, *, recall: bool = False) -> MemoryOut:
        shown = self.served(fact) if recall else self.fact(fact)
        quote = self.quote(fact) if shown.kind in CAUSE_AND_FIX else None
        is_as_stored = quote and (quote.text, quote.basis) == (fact.text, fact.basis)
        brief = self._repeated_brief(fact.thread_id)
        return MemoryOut(**vars(shown), incident=brief, quote=None if is_as_stored else quote)

    def _repeated_brief(self, incident_id: UUID | None) -> IncidentBrief | None:
        if incident_id is None or incident_id not in self.incidents:
            return None
        if incident_id not in self._repeated:
            self._repeated[incident_id] = self.brief(self.incidents[incident_id], _MOST_REPEATED)
        return self._repeated[incident_id]

    def brief(self, incident: Incident, most: int | None = None) -> IncidentBrief:
        entries = self.in_force(incident.pk)

        def joined(kind: Kind) -> str | None:
            told = (f.text for f in entries if f.kind == kind and not self.is_dismissed(f))
            text = "\n".join(told)
            return (within_limit(text, most) if most else text) or None

        return IncidentBrief(
            id=incident.pk,
            number=incident.number,
            label=incident.label,
            title=incident.title,
            external_id=incident.external_id or None,
            conversation_id=incident.conversation_id,
            project=incident.project.slug,
            service=incident.service.name if incident.service else None,
            status=Status(incident.status),
            restricted=incident.restricted,
            occurred_at=incident.occurred_at,
            root_cause=joined(Kind.ROOT_CAUSE),
            fix=joined(Kind.FIX),
            warning_sign=joined(Kind.WARNING_SIGN),
            summary=self.summary(incident.pk),
        )

    def incident(self, incident: Incident, *, recall: bool = False) -> IncidentOut:
        entries = self.in_force(incident.pk) if recall else self.entries[incident.pk]
        reused = self.reused_fixes(incident.pk)
        dismissed = {fact.pk: fact for fact in entries if self.is_dismissed(fact)}
        told = {fact.kind for fact in (*entries, *reused) if fact.pk not in dismissed}
        return IncidentOut(
            **vars(self.brief(incident)),
            environment=incident.environment,
            system=incident.system,
            severity=incident.severity,
            outcome=incident.outcome,
            assignee=incident.assignee,
            topics=incident.topics,
            metadata=incident.metadata,
            details=incident.details,
            source_url=incident.source_url,
            state_reason=incident.state_reason,
            resolving_attempt_id=incident.resolving_attempt_id,
            author=incident.author,
            revision=incident.revision,
            recorded_at=incident.recorded_at,
            active_at=incident.active_at,
            ended_at=incident.ended_at,
            state=State(incident.state),
            merged_into=incident.superseded_by_id,
            entries=[self.served(fact) if recall else self.fact(fact) for fact in entries],
            reused_fixes=[self.fact(fix) for fix in reused],
            failed_fixes=[self.fact(fix) for fix in self.failed_fixes(incident.pk)],
            dismissed_ids=list(dismissed),
            nudges=[] if incident.is_open else nudges_for(told),
        )


def present_memories(facts: Sequence[Memory], as_of: datetime | None = None) -> list[MemoryOut]:
    presenter = Presenter.of(facts, as_of=as_of)
    return [presenter.memory(fact) for fact in facts]


def present_memory(fact: Memory, as_of: datetime | None = None) -> MemoryOut:
    return present_memories([fact], as_of)[0]


def present_incidents(
    incidents: Sequence[Incident], as_of: datetime | None = None
) -> list[IncidentOut]:
    presenter = Presenter.of(incidents=incidents, as_of=as_of)
    return [presenter.incident(incident) for incident in incidents]


def present_incident(incident: Incident, as_of: datetime | None = None) -> IncidentOut:
    return present_incidents([incident], as_of)[0]


def present_briefs(incidents: Sequence[Incident]) -> list[IncidentBrief]:
    presenter = Presenter.load([], [], incidents, None)
    return [presenter.brief(incident) for incident in incidents]
