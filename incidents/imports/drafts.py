"""Accepts or discards draft incidents, many at a time."""

from uuid import UUID

from django.db.models import QuerySet
from pydantic import Field

from accounts.actor import Actor
from foundation.errors import Invalid, NotFound
from foundation.schema import Input, Reply
from incidents.models import Incident
from incidents.record.queries import IncidentQuery, filter_incidents
from memory.models import State
from memory.store.changes import begin_change
from memory.store.lifecycle import set_thread_state


class DraftChoice(Input):
    ids: list[UUID] = Field([], max_length=1000)
    all: bool = Field(False, description="Every draft in the project.")


class Decided(Reply):
    count: int
    change_id: UUID


def drafts_of(actor: Actor) -> QuerySet[Incident]:
    return filter_incidents(actor, IncidentQuery(state=[State.DRAFT]))


def accept_drafts(actor: Actor, choice: DraftChoice) -> Decided:
    return _decide(actor, choice, State.CURRENT, "restore", "Draft accepted")


def discard_drafts(actor: Actor, choice: DraftChoice) -> Decided:
    return _decide(actor, choice, State.DELETED, "delete", "Draft discarded")


def _decide(
    actor: Actor, choice: DraftChoice, state: State, operation: str, reason: str
) -> Decided:
    with begin_change(actor, operation, reason, bulk=True) as change:
        if choice.all == bool(choice.ids):
            raise Invalid("choose some drafts, or all of them", field="ids")
        drafts = drafts_of(actor).defer(None)
        chosen = list(drafts if choice.all else drafts.filter(pk__in=choice.ids))
        if len(chosen) < len(set(choice.ids)):
            raise NotFound("Some of these are not drafts, or no longer. Nothing was changed.")
        for draft in chosen:
            set_thread_state(change, draft, state)
        return Decided(count=len(chosen), change_id=change.id)
