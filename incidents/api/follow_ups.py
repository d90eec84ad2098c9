from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.done import Done
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Reply
from incidents.models import FollowUp
from incidents.record import actions
from incidents.record.follow_ups import (
    FollowUpOut,
    FollowUpQuery,
    filter_follow_ups,
    find_follow_up,
    present_follow_ups,
)
from incidents.record.schemas import FollowUpEdit, FollowUpsEdit, NewFollowUp
from incidents.synthesis.patterns.unheeded import Unheeded, unheeded_follow_ups


class SavedFollowUp(FollowUpOut):
    redacted: list[str]
    change_id: UUID

    @staticmethod
    def of(done: Done[FollowUp]) -> "SavedFollowUp":
        [shown] = present_follow_ups([done.value])
        return SavedFollowUp(**vars(shown), redacted=done.redacted, change_id=done.change_id)


class FollowUpsChanged(Reply):
    count: int
    change_id: UUID


@endpoint(Right.READ)
def list_follow_ups(actor: Actor, query: FollowUpQuery) -> Page[FollowUpOut]:
    """List follow-ups; those that are due first come first."""
    return paginate(filter_follow_ups(actor, query), query, present_follow_ups)


@endpoint(Right.WRITE, status=201)
def add_follow_up(actor: Actor, body: NewFollowUp, incident_id: str) -> SavedFollowUp:
    """Add a follow-up to an incident."""
    return SavedFollowUp.of(actions.add_follow_up(actor, incident_id, body))


@endpoint(Right.READ)
def get_follow_up(actor: Actor, follow_up_id: UUID) -> FollowUpOut:
    """Read a follow-up."""
    return present_follow_ups([find_follow_up(actor, follow_up_id)])[0]


@endpoint(Right.WRITE)
def edit_follow_up(actor: Actor, body: FollowUpEdit, follow_up_id: UUID) -> SavedFollowUp:
    """Change a follow-up's words, owner, status, date or ticket."""
    return SavedFollowUp.of(actions.edit_follow_up(actor, follow_up_id, body))


@endpoint(Right.WRITE)
def edit_follow_ups(actor: Actor, body: FollowUpsEdit) -> FollowUpsChanged:
    """Give several follow-ups one status."""
    done = actions.edit_follow_ups(actor, body)
    return FollowUpsChanged(count=done.value, change_id=done.change_id)


@endpoint(Right.READ)
def list_unheeded(actor: Actor, query: Paging) -> Page[Unheeded]:
    """Problems that have come back with follow-ups still open."""
    return paginate(unheeded_follow_ups(actor), query, list)


@endpoint(Right.LEAD)
def adopt_action_items(actor: Actor) -> FollowUpsChanged:
    """Make follow-ups of the action items that are stored as plain text."""
    done = actions.adopt_action_items(actor)
    return FollowUpsChanged(count=done.value, change_id=done.change_id)


urlpatterns = [
    path("follow-ups/", resource(get=list_follow_ups, patch=edit_follow_ups)),
    path("follow-ups/unheeded/", resource(get=list_unheeded)),
    path("follow-ups/adopt/", resource(post=adopt_action_items)),
    path("follow-ups/<uuid:follow_up_id>/", resource(get=get_follow_up, patch=edit_follow_up)),
    path("incidents/<str:incident_id>/follow-ups/", resource(post=add_follow_up)),
]
