"""A lead verifies, retags or archives many facts in one change."""

from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import Field, model_validator

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.errors import NotFound
from foundation.pagination import MAX_LIMIT
from foundation.schema import COMMAS, Input, Line, Reply
from memory.audit.actions import require_person
from memory.facts.queries import facts_of
from memory.facts.topics import Topics, combine
from memory.models import Memory, Revision, State
from memory.store.changes import Change, begin_change
from memory.store.lifecycle import set_state
from memory.store.trust import mark_verified
from memory.store.undo import revert


class BulkChange(Input):
    action: Literal["verify", "retag", "archive"]
    memory_ids: Annotated[list[UUID], COMMAS] = Field(min_length=1, max_length=MAX_LIMIT)
    add_topics: Topics = []
    remove_topics: Topics = []
    reason: Line = ""

    @model_validator(mode="after")
    def _fits_action(self) -> Self:
        if self.action == "retag" and not (self.add_topics or self.remove_topics):
            raise ValueError("name at least one topic to add or remove")
        if self.action != "retag" and (self.add_topics or self.remove_topics):
            raise ValueError("topics to add or remove go with the action retag, and only with it")
        return self


class BulkChanged(Reply):
    change_id: UUID
    changed: int
    # Facts that were as asked already, or are not current.
    unchanged: int


def change_in_bulk(actor: Actor, wanted: BulkChange) -> Done[BulkChanged]:
    actor.require(Right.LEAD)
    with begin_change(actor, f"bulk {wanted.action}", wanted.reason) as change:
        facts = list(facts_of(actor).filter(pk__in=wanted.memory_ids).exclude(state=State.DELETED))
        if missing := set(wanted.memory_ids) - {fact.pk for fact in facts}:
            raise NotFound(f"No such fact: {min(missing)}. Nothing was changed.")
        current = [fact for fact in facts if fact.state == State.CURRENT]
        if wanted.action == "archive":
            set_state(change, current, State.ARCHIVED)
        elif wanted.action == "verify":
            _verify(change, current)
        else:
            change.save(*[fact for fact in facts if _retag(fact, wanted)])
        changed = sum(fact.pk in change.facts for fact in facts)
        counts = BulkChanged(change_id=change.id, changed=changed, unchanged=len(facts) - changed)
        return change.done(counts)


def _verify(change: Change, facts: list[Memory]) -> None:
    require_person(change.actor)
    for fact in facts:
        mark_verified(change, fact)
    change.save(*facts)


def _retag(fact: Memory, wanted: BulkChange) -> bool:
    before, every = fact.topics, combine(fact.topics, wanted.add_topics)
    fact.topics = [topic for topic in every if topic not in wanted.remove_topics]
    return fact.topics != before


def undo_bulk_change(actor: Actor, change_id: UUID) -> Done[BulkChanged]:
    """A fact that was changed again since is left as it is, and counted as unchanged."""
    actor.require(Right.LEAD)
    with begin_change(actor, "undo bulk") as change:
        made = Revision.objects.filter(project=actor.project, change_id=change_id)
        if not made.filter(operation__startswith="bulk ").exists():
            raise NotFound("No such bulk change.")
        undone = revert(change, change_id, skip_changed=True)
        counts = BulkChanged(change_id=change.id, changed=undone.facts, unchanged=undone.skipped)
        return change.done(counts)
