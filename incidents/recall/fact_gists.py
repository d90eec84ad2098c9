"""A fact in brief: its words and its standing."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from foundation.schema import Reply
from incidents.recall.excerpts import excerpt_of
from incidents.record.replies import CAUSE_AND_FIX, Presenter
from memory.facts.replies import Dispute, Held
from memory.models import Basis, Kind, Memory, State


class TrackRecord(Reply):
    worked_count: int
    failed_count: int
    verified_at: datetime | None


class FactGist(TrackRecord):
    id: UUID
    memory: str = Field(description="The quote of a cause or a fix; else the words that matched.")
    kind: Kind
    basis: Basis
    evidence: str
    state: State
    disputed: bool
    disputes: list[Dispute]
    service: str | None
    topics: list[str]
    occurred_at: datetime
    incident_label: str | None
    held: Held = False


def fact_gist(fact: Memory, presenter: Presenter, words: str = "") -> FactGist:
    """`words` stand for it, unless it is a cause or a fix, which has its quote."""
    shown = excerpt_of(fact, presenter, words)
    quote = presenter.quote(fact) if shown.kind in CAUSE_AND_FIX else shown
    return FactGist(
        id=fact.pk,
        memory=quote.text,
        kind=shown.kind,
        basis=quote.basis,
        evidence=fact.evidence,
        state=State(fact.state),
        held=shown.held,
        disputed=shown.disputed,
        disputes=presenter.disputes.get(fact.pk, [])[:1],
        worked_count=fact.worked_count if shown.kind == Kind.FIX else 0,
        failed_count=fact.failed_count,
        verified_at=fact.verified_at,
        service=fact.service.name if fact.service else None,
        topics=fact.topics,
        occurred_at=fact.occurred_at,
        incident_label=(fact.thread and fact.thread.label) or None,
    )
