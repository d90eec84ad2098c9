"""The fact list, a fact's page, and its forms."""

from uuid import UUID

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.errors import Conflict, Invalid, NotFound
from foundation.pages import (
    date_filters,
    edit_notes,
    edited_values,
    form_values,
    refused,
    refused_edit,
    saved,
    typed_times,
)
from foundation.schema import Line, parse, parse_form
from incidents.models import Incident
from incidents.pages.cues import cues_to_show
from incidents.record.actions.add import add_facts_from_text
from incidents.record.replies import present_memories, present_memory
from incidents.record.schemas import NewFacts
from incidents.runbooks.queries import runbooks_of
from incidents.services.queries import filter_choices
from incidents.summaries.queries import is_unconfirmed
from memory.facts import queries
from memory.facts.forms import check_wording_read
from memory.facts.schemas import FactEdit, Reason
from memory.models import Kind, Origin, State
from memory.store import lifecycle, trust
from memory.store.edit import edit_fact

_EDITED = (
    *("text", "evidence", "kind", "service", "environment", "topics"),
    *("occurred_at", "expires_at"),
)
_ORDERS = [
    ("oldest", "Oldest first"),
    ("-occurred", "Occurred last"),
    ("occurred", "Occurred first"),
]


class _ListQuery(queries.FactQuery):
    contains: Line = ""


def listed_facts(request: HttpRequest) -> queries.FactQuery:
    times = date_filters(request, "after", "before", "as_of")
    query = parse_form(_ListQuery, request.GET, **times)
    return query.narrowed(Q(text__icontains=query.contains)) if query.contains else query


@project_page()
def fact_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = listed_facts(request)
    count, facts = queries.list_facts(actor, query)
    context = {"facts": present_memories(facts, query.as_of), "count": count, "query": query}
    context |= {"form": request.GET, "orders": _ORDERS, **filter_choices(actor)}
    return render(request, "facts/list.html", context)


@project_page()
def fact_page(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    record = queries.get_fact(actor, memory_id, include_deleted=True)
    is_runbook = record.origin == Origin.RUNBOOK
    if is_runbook and (runbook := runbooks_of(actor).filter(fact=record).first()):
        return HttpResponseRedirect(page_url(actor, "runbook", runbook.number))
    survivor = queries.survivor_of(record)
    context = {
        "record": record,
        "fact": present_memory(record),
        "survivor": survivor if survivor != record else None,
        "cues": cues_to_show(actor, memory_id=record.pk),
        "is_current": record.state == State.CURRENT,
    }
    return render(request, "facts/fact.html", context)


@project_page(Right.WRITE)
def new_fact(request: HttpRequest, actor: Actor) -> HttpResponse:
    template, context = "facts/new.html", {"form": request.GET, **filter_choices(actor)}
    if request.method != "POST":
        return render(request, template, context)
    # The evidence field is hidden for other kinds, but may still hold what was typed.
    hidden = {} if request.POST.get("kind") == Kind.RULED_OUT else {"evidence": ""}
    try:
        times = typed_times(request, "occurred_at", "expires_at")
        done = add_facts_from_text(actor, parse_form(NewFacts, request.POST, **times, **hidden))
    except (Invalid, Conflict) as problem:
        return refused(request, problem, template, context)
    first, *others = added = done.value.added
    to = page_url(actor, "fact-list") if others else page_url(actor, "fact", first.fact.pk)
    if not done.changed:
        return saved(request, "That was on record already.", to)
    text = f"Saved as {len(added)} facts." if others else "Saved."
    if isinstance(thread := done.value.thread, Incident) and is_unconfirmed(actor, thread):
        text += " Check what was read in it."
        to = page_url(actor, "incident-source", thread.number)
    return done_page(request, actor, done, text, to)


@project_page(Right.WRITE)
def edit(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    fact, template = queries.find_fact(actor, memory_id, include_deleted=True), "facts/edit.html"
    if fact.state == State.DELETED:
        raise NotFound("This fact has been deleted. Restore it before editing it.")
    shown = form_values(request, fact, _EDITED)
    context = {"fact": fact, "form": shown, "revision": fact.revision, **filter_choices(actor)}
    if request.method != "POST":
        return render(request, template, context)
    try:
        notes = edit_notes(request, fact.revision)
        wanted = parse(FactEdit, {"kind": fact.kind} | edited_values(request, shown) | notes)
        done = edit_fact(actor, memory_id, wanted)
    except (Invalid, Conflict) as problem:
        return refused_edit(request, problem, template, context)
    to = page_url(actor, "fact", memory_id)
    return done_page(request, actor, done, "Saved.", to)


@project_page(Right.WRITE)
@require_POST
def verify(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    check_wording_read(request, actor, memory_id)
    done = trust.verify_fact(actor, memory_id)
    return done_page(
        request, actor, done, trust.verification_notice(actor), page_url(actor, "fact", memory_id)
    )


@project_page(Right.WRITE)
@require_POST
def archive(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    done = lifecycle.archive_fact(actor, memory_id, parse_form(Reason, request.POST).reason)
    to = page_url(actor, "fact", memory_id)
    return done_page(request, actor, done, "Archived, and out of recall.", to)


@project_page(Right.WRITE)
@require_POST
def delete(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    done = lifecycle.delete_fact(actor, memory_id)
    return done_page(request, actor, done, "The fact was deleted.", page_url(actor, "fact-list"))


@project_page(Right.WRITE)
@require_POST
def restore(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    done = lifecycle.restore_fact(actor, memory_id)
    return done_page(
        request, actor, done, "The fact is current.", page_url(actor, "fact", memory_id)
    )


urlpatterns = [
    path("facts/", fact_list, name="fact-list"),
    path("facts/new/", new_fact, name="fact-new"),
    path("facts/<uuid:memory_id>/", fact_page, name="fact"),
    path("facts/<uuid:memory_id>/edit/", edit, name="fact-edit"),
    path("facts/<uuid:memory_id>/verify/", verify, name="fact-verify"),
    path("facts/<uuid:memory_id>/archive/", archive, name="fact-archive"),
    path("facts/<uuid:memory_id>/delete/", delete, name="fact-delete"),
    path("facts/<uuid:memory_id>/restore/", restore, name="fact-restore"),
]
