from functools import partial
from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from memory.audit import actions, bulk, cycle, queries
from memory.audit.queries import AuditDetail, AuditItemOut, AuditOut, present_audit
from memory.models import AuditItem


def _present(actor: Actor, item: AuditItem) -> AuditItemOut:
    return queries.present_items(actor, queries.items_of(actor).filter(pk=item.pk))[0]


@endpoint(Right.READ)
def list_audits(actor: Actor, query: Paging) -> Page[AuditOut]:
    """Audits with their progress, newest first."""
    return paginate(queries.audits_of(actor), query, partial(queries.present_audits, actor))


@endpoint(Right.LEAD, status=201)
def open_audit(actor: Actor) -> AuditDetail:
    """Open an audit now. One that is open is closed, and what is left of it carried over."""
    return present_audit(actor, cycle.open_audit(actor))


@endpoint(Right.READ)
def get_audit(actor: Actor, audit_id: UUID) -> AuditDetail:
    """An audit with its facts, and why each is in it."""
    return present_audit(actor, queries.find_audit(actor, audit_id))


@endpoint(Right.LEAD)
def close_audit(actor: Actor, audit_id: UUID) -> AuditDetail:
    """Close an audit. Facts without an answer lead the next one."""
    return present_audit(actor, cycle.close_audit(actor, audit_id))


@endpoint(Right.WRITE)
def answer(actor: Actor, item_id: UUID, body: actions.AuditAnswer) -> AuditItemOut:
    """Confirm, correct, archive or snooze an audited fact. For a lead, or its assignee."""
    return _present(actor, actions.answer_item(actor, item_id, body).value)


@endpoint(Right.WRITE)
def undo_answer(actor: Actor, item_id: UUID) -> AuditItemOut:
    """Take an answer back, while the audit is open. For a lead, or the assignee."""
    return _present(actor, actions.undo_answer(actor, item_id).value)


@endpoint(Right.LEAD)
def assign(actor: Actor, item_id: UUID, body: actions.Assignment) -> AuditItemOut:
    """Give an audited fact to a member to answer."""
    return _present(actor, actions.assign_item(actor, item_id, body))


@endpoint(Right.LEAD)
def change_in_bulk(actor: Actor, body: bulk.BulkChange) -> bulk.BulkChanged:
    """Verify, retag or archive many facts, all or nothing."""
    return bulk.change_in_bulk(actor, body).value


@endpoint(Right.LEAD)
def undo_bulk_change(actor: Actor, change_id: UUID) -> bulk.BulkChanged:
    """Undo a bulk change, except for facts that were changed again since."""
    return bulk.undo_bulk_change(actor, change_id).value


urlpatterns = [
    path("audits/", resource(get=list_audits, post=open_audit)),
    path("audits/<uuid:audit_id>/", resource(get=get_audit)),
    path("audits/<uuid:audit_id>/close/", resource(post=close_audit)),
    path("audit-items/<uuid:item_id>/answer/", resource(post=answer, delete=undo_answer)),
    path("audit-items/<uuid:item_id>/assignee/", resource(put=assign)),
    path("bulk-changes/", resource(post=change_in_bulk)),
    path("bulk-changes/<uuid:change_id>/undo/", resource(post=undo_bulk_change)),
]
