from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Reply
from memory.review.agents import activity, held, undoing


class Answered(Reply):
    facts: int
    change_id: UUID


class DeletionAccepted(Reply):
    changes: int


@endpoint(Right.LEAD)
def list_held(actor: Actor, query: Paging) -> Page[held.HeldChange]:
    """Agents' changes to verified or proven facts, each fact as it was and as it is."""
    return held.list_held(actor, query)


@endpoint(Right.LEAD)
def keep(actor: Actor, body: held.Answer, held_id: UUID) -> Answered:
    """Accept a held change, which gives its facts their standing back. It takes a person."""
    done = held.keep_held(actor, held_id, body)
    return Answered(facts=done.value, change_id=done.change_id)


@endpoint(Right.LEAD)
def revert(actor: Actor, body: held.Answer, held_id: UUID) -> Answered:
    """Put the facts of a held change back as they were. It takes a person."""
    done = held.revert_held(actor, held_id, body)
    return Answered(facts=done.value, change_id=done.change_id)


@endpoint(Right.LEAD)
def list_key_changes(actor: Actor, query: activity.WorkQuery) -> Page[activity.KeyChangeOut]:
    """What was changed with keys, newest first."""
    return activity.list_changes(actor, query)


@endpoint(Right.LEAD)
def undo_key_changes(actor: Actor, body: activity.Work) -> undoing.WorkUndone:
    """Undo all that a key or a session did. What others changed since stays. It takes a person."""
    return undoing.undo_work(actor, body)


@endpoint(Right.LEAD)
def list_large_deletions(actor: Actor, query: Paging) -> Page[activity.KeyActivity]:
    """The keys that have removed many facts, until a lead undoes or accepts that."""
    return paginate(activity.large_deletions(actor), query, list)


@endpoint(Right.LEAD)
def accept_deletion(actor: Actor, key_id: UUID) -> DeletionAccepted:
    """Say that a key's large deletion was meant. It takes a person."""
    return DeletionAccepted(changes=undoing.accept_deletion(actor, key_id))


urlpatterns = [
    path("held-changes/", resource(get=list_held)),
    path("held-changes/<uuid:held_id>/keep/", resource(post=keep)),
    path("held-changes/<uuid:held_id>/revert/", resource(post=revert)),
    path("key-changes/", resource(get=list_key_changes)),
    path("key-changes/undo/", resource(post=undo_key_changes)),
    path("large-deletions/", resource(get=list_large_deletions)),
    path("large-deletions/<uuid:key_id>/accept/", resource(post=accept_deletion)),
]
