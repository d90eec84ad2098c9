from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.edits import check_unmoved
from foundation.errors import Invalid
from foundation.pages import date_filters
from foundation.pagination import Paging
from foundation.schema import parse_form
from memory.facts.queries import find_fact
from memory.models import Access
from memory.trace import queries
from memory.trace.history import history_of, restore_revision


@project_page()
def access_log(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = {"form": request.GET, "modes": Access.Mode.values}
    try:
        times = date_filters(request, "after", "before")
        query = parse_form(queries.AccessQuery, request.GET, **times)
    except Invalid as problem:
        return render(request, "trace/log.html", context | {"problem": problem})
    found = {"page": queries.list_accesses(actor, query), "query": query}
    return render(request, "trace/log.html", context | found)


@project_page()
def access_page(request: HttpRequest, actor: Actor, access_id: UUID) -> HttpResponse:
    return render(request, "trace/access.html", {"step": queries.get_access(actor, access_id)})


@project_page()
def session_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    paging = parse_form(Paging, request.GET)
    context = {"page": queries.list_sessions(actor, paging), "query": paging}
    return render(request, "trace/sessions.html", context)


@project_page()
def session_page(request: HttpRequest, actor: Actor, session_id: str) -> HttpResponse:
    paging = parse_form(Paging, request.GET)
    page = queries.get_session(actor, session_id, paging)
    context = {"page": page, "query": paging, "session_id": session_id}
    return render(request, "trace/session.html", context)


@project_page()
def history(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    context = {
        "revisions": history_of(actor, memory_id)[::-1],
        "fact": find_fact(actor, memory_id, include_deleted=True),
    }
    return render(request, "trace/history.html", context)


@project_page(Right.WRITE)
@require_POST
def restore(request: HttpRequest, actor: Actor, memory_id: UUID, number: int) -> HttpResponse:
    check_unmoved(
        request.POST,
        "This fact changed after you opened its history, so nothing was restored.",
        revision=str(find_fact(actor, memory_id, include_deleted=True).revision),
    )
    done = restore_revision(actor, memory_id, number)
    to = page_url(actor, "fact-history", memory_id)
    return done_page(request, actor, done, f"Back to revision {number}.", to)


urlpatterns = [
    path("trace/", access_log, name="trace"),
    path("trace/<uuid:access_id>/", access_page, name="access"),
    path("trace/sessions/", session_list, name="sessions"),
    path("trace/sessions/<path:session_id>/", session_page, name="session"),
    path("facts/<uuid:memory_id>/history/", history, name="fact-history"),
    path("facts/<uuid:memory_id>/history/<int:number>/", restore, name="fact-revision-restore"),
]
