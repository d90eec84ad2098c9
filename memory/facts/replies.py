"""A fact as callers see it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.utils import timezone
from pydantic import Field

from foundation.rows import fetch, id_array
from foundation.schema import Reply
from memory.models import Basis, Kind, Memory, State
from memory.text.references import Reference, link_for

HELD = "An agent's change here awaits a lead, so this is not to be relied on yet."
# For the short forms of a fact, which say so only when it is.
Held = Annotated[bool, Field(description=HELD, exclude_if=lambda is_held: not is_held)]


class ReferenceOut(Reply):
    type: str
    value: str
    url: str | None


class Dispute(Reply):
    """The other side of an open contradiction."""

    finding_id: UUID
    memory_id: UUID
    memory: str
    reason: str


class FactOut(Reply):
    id: UUID
    memory: str
    kind: Kind
    evidence: str
    # For a dead end: "ruled out in INC-7, because …". Or that it is held.
    caution: str | None
    service: str | None
    environment: str
    topics: list[str]
    references: list[ReferenceOut]
    metadata: dict[str, Any]
    conversation_id: str | None
    thread_id: UUID | None
    state: State
    state_reason: str
    superseded_by: UUID | None
    disputed: bool
    disputes: list[Dispute]
    origin: str
    basis: Basis
    author: str
    revision: int
    worked_count: int
    failed_count: int
    use_count: int
    verified_by: str
    verification_asked_by: str
    held: bool = Field(
        description="An agent changed what was verified or proven; it awaits a lead."
    )
    user_id: str | None
    agent_id: str | None
    app_id: str | None
    run_id: str | None
    occurred_at: datetime
    recorded_at: datetime
    edited_at: datetime | None
    verified_at: datetime | None
    last_used_at: datetime | None
    expires_at: datetime | None


Disputes = dict[UUID, list[Dispute]]


# The worker closes a finding whose side has gone, but recall does not wait for it.
_OPEN_CONTRADICTIONS = """
    SELECT finding.id, reason, one.id, one.text, other.id, other.text
    FROM (VALUES (%s::uuid[], %s::timestamptz)) AS given (ids, now), memory_finding AS finding
    JOIN memory_memory AS one ON one.id = first_id AND one.state = 'current'
    JOIN memory_memory AS other ON other.id = second_id AND other.state = 'current'
    WHERE (first_id = ANY(ids) OR second_id = ANY(ids)) AND status = 'open'
    AND type = 'contradiction' AND NOT doubtful
    AND NOT EXISTS (
        SELECT FROM memory_thread WHERE id IN (one.thread_id, other.thread_id) AND restricted
    ) AND coalesce(least(one.expires_at, other.expires_at) > now, true)
"""


def disputes_of(facts: Iterable[Memory]) -> Disputes:
    disputes: Disputes = defaultdict(list)
    rows = fetch(_OPEN_CONTRADICTIONS, id_array(fact.id for fact in facts), timezone.now())
    for finding, reason, first, first_text, second, second_text in rows:
        for side, other, text in ((first, second, second_text), (second, first, first_text)):
            disputes[side].append(
                Dispute(finding_id=finding, memory_id=other, memory=text, reason=reason)
            )
    return dict(disputes)


def caution(fact: Memory) -> str | None:
    if fact.kind != Kind.RULED_OUT:
        return HELD if fact.held_in else None
    where = f" in {fact.thread.label}" if fact.thread and fact.thread.label else ""
    return f"ruled out{where}" + (f", because {fact.evidence}" if fact.evidence else "")


def present_fact(fact: Memory, disputes: Disputes) -> FactOut:
    against = disputes.get(fact.id, [])
    return FactOut(
        memory=fact.text,
        id=fact.id,
        kind=Kind(fact.kind),
        evidence=fact.evidence,
        environment=fact.environment,
        topics=fact.topics,
        metadata=fact.metadata,
        thread_id=fact.thread_id,
        state=State(fact.state),
        state_reason=fact.state_reason,
        origin=fact.origin,
        basis=Basis(fact.basis),
        author=fact.author,
        revision=fact.revision,
        worked_count=fact.worked_count,
        failed_count=fact.failed_count,
        use_count=fact.use_count,
        verified_by=fact.verified_by,
        verification_asked_by=fact.verification_asked_by,
        held=fact.held_in is not None,
        occurred_at=fact.occurred_at,
        recorded_at=fact.recorded_at,
        edited_at=fact.edited_at,
        verified_at=fact.verified_at,
        last_used_at=fact.last_used_at,
        expires_at=fact.expires_at,
        caution=caution(fact),
        service=fact.service.name if fact.service else None,
        references=[_present_reference(Reference(**each), fact) for each in fact.references],
        conversation_id=fact.thread.conversation_id if fact.thread else None,
        superseded_by=fact.superseded_by_id,
        disputed=bool(against),
        disputes=against,
        user_id=fact.user_id or None,
        agent_id=fact.agent_id or None,
        app_id=fact.app_id or None,
        run_id=fact.run_id or None,
    )


def _present_reference(reference: Reference, fact: Memory) -> ReferenceOut:
    url = link_for(reference, fact.project.repository_url)
    return ReferenceOut(type=reference.type, value=reference.value, url=url)


def present_facts(facts: Sequence[Memory]) -> list[FactOut]:
    disputes = disputes_of(facts)
    return [present_fact(fact, disputes) for fact in facts]
