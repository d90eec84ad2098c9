from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.done import Done
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Input
from incidents.runbooks import actions, offers, queries
from incidents.runbooks.offers import RunbookOffer
from incidents.runbooks.replies import RunbookListed, RunbookOut, list_runbooks, present_runbook
from incidents.runbooks.schemas import NewRunbook, RunbookEdit, RunbookQuery
from memory.facts.schemas import Reason
from memory.store import lifecycle, trust


class SavedRunbook(RunbookOut):
    redacted: list[str]
    change_id: UUID


class Reading(Input):
    include_deleted: bool = False


def _saved(actor: Actor, runbook_id: UUID, done: Done[object]) -> SavedRunbook:
    shown = present_runbook(queries.find_runbook(actor, runbook_id, include_deleted=True))
    return SavedRunbook(**vars(shown), redacted=done.redacted, change_id=done.change_id)


@endpoint(Right.READ)
def list_all_runbooks(actor: Actor, query: RunbookQuery) -> Page[RunbookListed]:
    """List runbooks, without their text."""
    return paginate(queries.filter_runbooks(actor, query), query, list_runbooks)


@endpoint(Right.WRITE, status=201)
def write_runbook(actor: Actor, body: NewRunbook) -> SavedRunbook:
    """Write a runbook. Its Markdown is kept as it is."""
    done = actions.write_runbook(actor, body)
    return _saved(actor, done.value.pk, done)


@endpoint(Right.READ)
def list_runbook_offers(actor: Actor, query: Paging) -> Page[RunbookOffer]:
    """Fixes that have worked three times and have no runbook, each with a draft of one."""
    return paginate(offers.proven_fixes(actor), query, offers.present_offers)


@endpoint(Right.READ)
def get_runbook(actor: Actor, query: Reading, runbook_id: str) -> RunbookOut:
    """Read a runbook by its id, or by a label such as RB-7."""
    return present_runbook(queries.get_runbook(actor, runbook_id, **query.given()))


@endpoint(Right.WRITE)
def edit_runbook(actor: Actor, body: RunbookEdit, runbook_id: str) -> SavedRunbook:
    """Edit a runbook."""
    done = actions.edit_runbook(actor, runbook_id, body)
    return _saved(actor, done.value.pk, done)


@endpoint(Right.WRITE)
def delete_runbook(actor: Actor, runbook_id: str) -> SavedRunbook:
    """Delete a runbook; it can be restored."""
    pk = queries.find_runbook(actor, runbook_id).pk
    return _saved(actor, pk, lifecycle.delete_fact(actor, pk))


@endpoint(Right.WRITE)
def archive_runbook(actor: Actor, body: Reason, runbook_id: str) -> SavedRunbook:
    """Take a runbook out of recall."""
    pk = queries.find_runbook(actor, runbook_id).pk
    return _saved(actor, pk, lifecycle.archive_fact(actor, pk, body.reason))


@endpoint(Right.WRITE)
def restore_runbook(actor: Actor, runbook_id: str) -> SavedRunbook:
    """Make an archived or deleted runbook current."""
    pk = queries.find_runbook(actor, runbook_id, include_deleted=True).pk
    return _saved(actor, pk, lifecycle.restore_fact(actor, pk))


@endpoint(Right.WRITE)
def verify_runbook(actor: Actor, runbook_id: str) -> SavedRunbook:
    """Say that a runbook still holds. From an agent's key, this asks a lead to."""
    pk = queries.find_runbook(actor, runbook_id).pk
    return _saved(actor, pk, trust.verify_fact(actor, pk))


urlpatterns = [
    path("runbooks/", resource(get=list_all_runbooks, post=write_runbook)),
    path("runbook-offers/", resource(get=list_runbook_offers)),
    path(
        "runbooks/<str:runbook_id>/",
        resource(get=get_runbook, patch=edit_runbook, delete=delete_runbook),
    ),
    path("runbooks/<str:runbook_id>/archive/", resource(post=archive_runbook)),
    path("runbooks/<str:runbook_id>/restore/", resource(post=restore_runbook)),
    path("runbooks/<str:runbook_id>/verify/", resource(post=verify_runbook)),
]
