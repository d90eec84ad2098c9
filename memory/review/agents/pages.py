from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.pages import date_filters, saved
from foundation.pagination import Paging
from foundation.schema import parse_form
from memory.review.agents import activity, held, undoing
from memory.review.queries import review_queue
from memory.review.replies import sources_of
from memory.review.tabs import tab_counts
from precedent_client.phrases import counted


@project_page(Right.LEAD)
def queue(request: HttpRequest, actor: Actor) -> HttpResponse:
    paging = parse_form(Paging, request.GET)
    page = held.list_held(actor, paging)
    sources = sources_of(fact.now for change in page.results for fact in change.facts)
    context = {
        "page": page,
        "paging": paging,
        "held": [
            (change, [(fact.before, fact.now, sources.get(fact.now.id)) for fact in change.facts])
            for change in page.results
        ],
        "deletions": activity.large_deletions(actor),
        "keys": activity.by_key(actor, activity.Work()),
        "tab": "agents",
    }
    return render(request, "review/agents.html", context | tab_counts(actor, review_queue(actor)))


@project_page(Right.LEAD)
@require_POST
def answer(request: HttpRequest, actor: Actor, held_id: UUID) -> HttpResponse:
    keeps, read = "keep" in request.POST, parse_form(held.Answer, request.POST)
    done = (held.keep_held if keeps else held.revert_held)(actor, held_id, read)
    text = "Kept. It is trusted again." if keeps else "Reverted. It is as it was."
    return done_page(request, actor, done, text, page_url(actor, "review-agents"))


@project_page(Right.LEAD)
def work(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = parse_form(activity.WorkQuery, request.GET, **date_filters(request, "after"))
    context = {
        "form": request.GET,
        "query": query,
        "key": activity.find_key(actor, query.key_id) if query.key_id else None,
        "page": activity.list_changes(actor, query),
        "standing": sum(each.changes for each in activity.by_key(actor, query)),
    }
    return render(request, "review/agent_work.html", context)


@project_page(Right.LEAD)
@require_POST
def undo_work(request: HttpRequest, actor: Actor) -> HttpResponse:
    wanted = parse_form(activity.Work, request.POST)
    done = undoing.undo_work(actor, wanted)
    told = {
        f"{counted(done.undone, 'change')} undone.": done.undone,
        f"{done.pending:,} more will follow.": done.pending,
        f"{counted(done.stayed, 'item')} stayed, changed since by others.": done.stayed,
        f"{counted(done.left, 'change')} can be undone only where made.": done.left,
    }
    whose = urlencode(wanted.given("key_id", "session_id"))
    return saved(
        request,
        " ".join(text for text, count in told.items() if count),
        f"{page_url(actor, 'agent-work')}?{whose}",
        "" if done.pending else page_url(actor, "undo", done.change_id),
    )


@project_page(Right.LEAD)
@require_POST
def accept_deletion(request: HttpRequest, actor: Actor, key_id: UUID) -> HttpResponse:
    undoing.accept_deletion(actor, key_id)
    text = "Accepted. It can still be undone from the key's changes."
    return saved(request, text, page_url(actor, "review-agents"))


urlpatterns = [
    path("review/agents/", queue, name="review-agents"),
    path("review/agents/held/<uuid:held_id>/", answer, name="held-answer"),
    path("review/agents/changes/", work, name="agent-work"),
    path("review/agents/changes/undo/", undo_work, name="agent-work-undo"),
    path("review/agents/deletions/<uuid:key_id>/", accept_deletion, name="deletion-accept"),
]
