from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right, display_name
from accounts.gate.pages import page_url, project_page
from foundation.edits import check_unopposed
from foundation.lookup import find
from foundation.pages import saved
from foundation.schema import parse_form
from memory.audit import actions, bulk, cycle, queries
from memory.audit.assignments import assignable
from memory.audit.queries import Outcome
from memory.models import Audit, AuditItem
from memory.review.replies import sources_of

TEMPLATE = "audit/audit.html"
EARLIER_SHOWN = 24
_DONE_IN_BULK = {"verify": "Verified", "retag": "Retagged", "archive": "Archived"}


def _context(actor: Actor, audit: Audit | None) -> dict[str, Any]:
    if audit is None:
        return {}
    shown = queries.present_audit(actor, audit)
    others = list(queries.audits_of(actor).exclude(pk=audit.pk)[:EARLIER_SHOWN])
    email = actor.user.email if actor.user else None
    pending = [item for item in shown.items if item.outcome == Outcome.PENDING]
    sources = sources_of(item.memory for item in shown.items)
    return {
        "audit": shown,
        # One's own come first.
        "pending": [
            (item, sources.get(item.memory.id), actor.can_lead or item.assignee == email)
            for item in sorted(pending, key=lambda item: item.assignee != email)
        ],
        "answered": [item for item in shown.items if item.outcome != Outcome.PENDING],
        "members": [(user.email, display_name(user)) for user in assignable(actor)],
        "others": queries.present_audits(actor, others),
    }


def _item(actor: Actor, item_id: UUID) -> AuditItem:
    return find(queries.items_of(actor), item_id, "audit item")


def _back(actor: Actor, item: AuditItem) -> str:
    return page_url(actor, "audit", item.audit_id)


@project_page()
def latest(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, TEMPLATE, _context(actor, queries.audits_of(actor).first()))


@project_page()
def one(request: HttpRequest, actor: Actor, audit_id: UUID) -> HttpResponse:
    return render(request, TEMPLATE, _context(actor, queries.find_audit(actor, audit_id)))


@project_page(Right.LEAD)
@require_POST
def open_now(request: HttpRequest, actor: Actor) -> HttpResponse:
    audit = cycle.open_audit(actor)
    text = "No fact needs a second look." if audit.closed_at else "The audit is open."
    return saved(request, text, page_url(actor, "audit", audit.pk))


@project_page(Right.LEAD)
@require_POST
def close(request: HttpRequest, actor: Actor, audit_id: UUID) -> HttpResponse:
    cycle.close_audit(actor, audit_id)
    return saved(request, "The audit is closed.", page_url(actor, "audit", audit_id))


@project_page(Right.WRITE)
@require_POST
def answer(request: HttpRequest, actor: Actor, item_id: UUID) -> HttpResponse:
    check_unopposed(request.POST, text=_item(actor, item_id).memory.text)
    item = actions.answer_item(actor, item_id, parse_form(actions.AuditAnswer, request.POST)).value
    undo = page_url(actor, "audit-undo", item_id)
    return saved(request, f"{Outcome(item.outcome).label}.", _back(actor, item), undo)


@project_page(Right.WRITE)
@require_POST
def undo(request: HttpRequest, actor: Actor, item_id: UUID) -> HttpResponse:
    return saved(request, "Undone.", _back(actor, actions.undo_answer(actor, item_id).value))


@project_page(Right.LEAD)
@require_POST
def assign(request: HttpRequest, actor: Actor, item_id: UUID) -> HttpResponse:
    assignee = _item(actor, item_id).assignee
    check_unopposed(request.POST, assignee=assignee.email if assignee else "")
    item = actions.assign_item(actor, item_id, parse_form(actions.Assignment, request.POST))
    name = display_name(item.assignee) if item.assignee else "nobody"
    return saved(request, f"Assigned to {name}.", _back(actor, item))


@project_page(Right.LEAD)
@require_POST
def change_in_bulk(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The fact list's filters come in the query string, to be returned to."""
    wanted = parse_form(bulk.BulkChange, request.POST)
    made, filters = bulk.change_in_bulk(actor, wanted).value, request.GET.urlencode()
    text = f"{_DONE_IN_BULK[wanted.action]} {made.changed} fact{pluralize(made.changed)}."
    undo = page_url(actor, "bulk-undo", made.change_id) if made.changed else ""
    return saved(request, text, f"{page_url(actor, 'fact-list')}?{filters}".rstrip("?"), undo)


@project_page(Right.LEAD)
@require_POST
def undo_bulk_change(request: HttpRequest, actor: Actor, change_id: UUID) -> HttpResponse:
    undone = bulk.undo_bulk_change(actor, change_id).value
    text = f"Put back {undone.changed} fact{pluralize(undone.changed)}."
    if undone.unchanged:
        text += f" Left {undone.unchanged} that had changed since."
    return saved(request, text, page_url(actor, "fact-list"))


urlpatterns = [
    path("bulk-changes/", change_in_bulk, name="bulk-change"),
    path("bulk-changes/<uuid:change_id>/undo/", undo_bulk_change, name="bulk-undo"),
    path("audit/", latest, name="audits"),
    path("audit/open/", open_now, name="audit-open"),
    path("audit/<uuid:audit_id>/", one, name="audit"),
    path("audit/<uuid:audit_id>/close/", close, name="audit-close"),
    path("audit/items/<uuid:item_id>/answer/", answer, name="audit-answer"),
    path("audit/items/<uuid:item_id>/undo/", undo, name="audit-undo"),
    path("audit/items/<uuid:item_id>/assign/", assign, name="audit-assign"),
]
