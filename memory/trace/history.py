"""A fact's revisions, what each changed, and going back to one."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic_core import to_jsonable_python

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Conflict, NotFound
from foundation.schema import Reply
from memory.access_log import log_read
from memory.facts.queries import find_fact
from memory.facts.screen import screened
from memory.models import Memory, Revision, State
from memory.store.changes import begin_change
from memory.store.edit import spread_wording
from memory.store.lifecycle import restore_fact

_COMPARED = (
    *("text", "evidence", "kind", "state", "service", "environment", "topics", "references"),
    *("metadata", "occurred_at", "expires_at", "verified_by", "verification_asked_by"),
    *("worked_count", "failed_count", "lapsed", "thread", "superseded_by_id", "basis"),
)
# What a revision said. Its counts and its place in a thread are later knowledge, and stay.
_RESTORED = (
    *("text", "evidence", "kind", "service_id", "environment", "topics", "references", "metadata"),
    *("occurred_at", "expires_at", "verified_at", "verified_by", "basis"),
)


class FieldChange(Reply):
    field: str
    before: Any
    after: Any


class RevisionOut(Reply):
    number: int
    at: datetime
    operation: str
    reason: str
    actor: str
    session_id: str
    tool_call_id: str
    change_id: UUID
    memory: str
    kind: str
    state: State
    changes: list[FieldChange]


def revisions_of(actor: Actor, memory_id: UUID | str) -> list[Revision]:
    """Oldest first. A deleted fact's history can be read too."""
    fact = find_fact(actor, memory_id, include_deleted=True)
    log_read(actor, "history", [fact])
    revisions = screened(actor, fact.revisions.select_related("service", "thread"), "thread")
    return list(revisions.order_by("number"))


def history_of(actor: Actor, memory_id: UUID | str) -> list[RevisionOut]:
    revisions = revisions_of(actor, memory_id)
    return [
        RevisionOut(
            number=revision.number,
            at=revision.at,
            operation=revision.operation,
            reason=revision.reason,
            actor=revision.actor_name,
            session_id=revision.session_id,
            tool_call_id=revision.tool_call_id,
            change_id=revision.change_id,
            memory=revision.text,
            kind=revision.kind,
            state=State(revision.state),
            changes=_changes(earlier, revision) if earlier else [],
        )
        for earlier, revision in zip([None, *revisions], revisions, strict=False)
    ]


def _changes(earlier: Revision, later: Revision) -> list[FieldChange]:
    return [
        FieldChange(
            field=name.removesuffix("_id"),
            before=to_jsonable_python(before, fallback=str),
            after=to_jsonable_python(after, fallback=str),
        )
        for name in _COMPARED
        if (before := getattr(earlier, name)) != (after := getattr(later, name))
    ]


def restore_revision(actor: Actor, memory_id: UUID | str, number: int) -> Done[Memory]:
    """Make the fact current, saying what it said in that revision. This adds to its history."""
    with begin_change(actor, "restore", f"Back to revision {number}") as change:
        fact = find_fact(actor, memory_id, include_deleted=True)
        revisions = screened(actor, fact.revisions.all(), "thread")
        if not (1 <= number <= fact.revision and revisions.filter(number=number).exists()):
            raise NotFound("No such revision.")
        if fact.purged:
            raise Conflict("This fact was purged; its text is gone.", code="purged")
        revision, old_text = fact.revisions.get(number=number), fact.text
        for column in _RESTORED:
            setattr(fact, column, getattr(revision, column))
        if fact.service and fact.service.merged_into:
            fact.service = fact.service.merged_into
        fact.edited_at = change.at
        change.save(fact)
        spread_wording(change, fact, old_text)
        return change.done(restore_fact(actor, fact.pk).value)
