"""What a lead, or the person it was assigned to, says about an audited fact."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal, Self
from uuid import UUID

from django.db import transaction
from pydantic import Field, model_validator

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.errors import Conflict, Forbidden, Invalid
from foundation.lookup import find
from foundation.schema import Input, Line, Name
from memory.audit.assignments import announce_assignment, assignable
from memory.audit.cycle import lock_audits, require_open
from memory.audit.queries import Outcome, items_of
from memory.facts.queries import find_fact
from memory.facts.schemas import FactEdit, FactText
from memory.models import AuditItem, Memory, State
from memory.store.changes import Change, begin_change
from memory.store.edit import check_revision, edit_fact
from memory.store.lifecycle import set_state
from memory.store.trust import mark_verified
from memory.store.undo import revert

_OUTCOMES = {
    "confirm": Outcome.CONFIRMED,
    "correct": Outcome.CORRECTED,
    "archive": Outcome.ARCHIVED,
    "snooze": Outcome.SNOOZED,
}


class AuditAnswer(Input):
    action: Literal["confirm", "correct", "archive", "snooze"]
    text: FactText | None = Field(None, description="For correct: the fact as it should read.")
    reason: Line = Field("", description="Needed for archive.")
    days: int = Field(90, ge=1, le=365, description="For snooze: how long it stays out of audits.")
    revision: int | None = Field(None, description="The revision read; a stale answer is refused.")

    @model_validator(mode="after")
    def _fits_action(self) -> Self:
        if (self.action == "correct") != bool(self.text):
            raise ValueError("text goes with the action correct, and only with it")
        if self.action == "archive" and not self.reason:
            raise ValueError("a reason is needed to archive a fact")
        if self.action != "snooze" and "days" in self.model_fields_set:
            raise ValueError("days goes only with the action snooze")
        return self


class Assignment(Input):
    assignee: Name | None = Field(None, description="A member's e-mail address; null for nobody.")


def _open_item(actor: Actor, item_id: UUID | str) -> AuditItem:
    actor.require(Right.WRITE)
    lock_audits(actor)
    item = find(items_of(actor), item_id, "audit item")
    if not (actor.user and actor.user == item.assignee):
        actor.require(Right.LEAD)
    require_open(item.audit)
    return item


def require_person(actor: Actor) -> None:
    if not actor.is_person:
        raise Forbidden("Only a person, or their own key, can vouch for a fact.")


@transaction.atomic
def answer_item(actor: Actor, item_id: UUID | str, answer: AuditAnswer) -> Done[AuditItem]:
    item = _open_item(actor, item_id)
    if item.outcome != Outcome.PENDING:
        raise Conflict(f"{item.decided_by} has already dealt with this fact.", code="decided")
    item.outcome = _OUTCOMES[answer.action]
    with begin_change(actor, "audit", answer.reason or f"Audit: {item.outcome}") as change:
        fact = find_fact(actor, item.memory_id, include_deleted=True)
        if fact.state != State.CURRENT:
            raise Conflict(f"This fact is no longer current: it is {fact.state}.", code="retired")
        check_revision(fact.revision, answer.revision, "fact")
        if answer.action == "snooze":
            item.snoozed_until = change.at + timedelta(days=answer.days)
        elif answer.action == "archive":
            set_state(change, [fact], State.ARCHIVED)
        elif answer.text:
            _vouch(change, edit_fact(actor, fact.pk, FactEdit(text=answer.text)).value)
        else:
            require_person(actor)
            _vouch(change, fact)
        item.decided_by, item.decided_at, item.change_id = actor.name, change.at, change.id
        item.save()
        return replace(change.done(item), changed=True)


def _vouch(change: Change, fact: Memory) -> None:
    """A fact that is true today is back in recall, even if it had expired."""
    if change.actor.is_person:
        mark_verified(change, fact)
    if fact.is_expired:
        fact.expires_at = None
    change.save(fact)


@transaction.atomic
def undo_answer(actor: Actor, item_id: UUID | str) -> Done[AuditItem]:
    item = _open_item(actor, item_id)
    if item.change_id is None:
        raise Conflict("This fact has no answer to undo.", code="undone")
    with begin_change(actor, "undo audit", "An audit answer was undone") as change:
        revert(change, item.change_id)
    item.outcome, item.decided_by = Outcome.PENDING, ""
    item.decided_at = item.change_id = item.snoozed_until = None
    item.save()
    return replace(change.done(item), changed=True)


@transaction.atomic
def assign_item(actor: Actor, item_id: UUID | str, wanted: Assignment) -> AuditItem:
    actor.require(Right.LEAD)
    item = _open_item(actor, item_id)
    before = item.assignee
    item.assignee = assignable(actor).filter(email__iexact=wanted.assignee or "").first()
    if wanted.assignee and item.assignee is None:
        raise Invalid("is not a member who can write to this project", field="assignee")
    item.save()
    if item.outcome == Outcome.PENDING and item.assignee not in (None, before, actor.user):
        announce_assignment(item)
    return item
