"""The runbook list, a runbook's page, and its forms."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.errors import Conflict, Invalid
from foundation.lookup import as_uuid
from foundation.pages import edit_notes, edited_values, form_values, refused, refused_edit
from foundation.pagination import paginate
from foundation.schema import parse, parse_form
from incidents.runbooks import actions, offers, queries
from incidents.runbooks.markup import as_html
from incidents.runbooks.replies import list_runbooks, present_runbook
from incidents.runbooks.schemas import NewRunbook, RunbookEdit, RunbookQuery
from incidents.services.queries import filter_choices
from memory.facts.queries import find_fact
from memory.models import State
from memory.store.lifecycle import delete_fact
from memory.text.runbooks import outline_of

FORM = "runbooks/form.html"
_EDITED = ("title", "text", "services", "alerts", "topics", "source_url")
_OFFERS_SHOWN = 5


@project_page()
def runbook_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = parse_form(RunbookQuery, request.GET)
    context = {
        "page": paginate(queries.filter_runbooks(actor, query), query, list_runbooks),
        "query": query,
        "form": request.GET,
        "proven": offers.proven_fixes(actor)[:_OFFERS_SHOWN],
        **filter_choices(actor),
        "states": [State.ARCHIVED.value, State.DELETED.value],
    }
    return render(request, "runbooks/list.html", context)


@project_page()
def runbook_page(request: HttpRequest, actor: Actor, runbook_number: int) -> HttpResponse:
    record = queries.get_runbook(actor, runbook_number, include_deleted=True)
    outline = outline_of(record.fact.text)
    start = outline.sections[0].start
    anchors = {line - start: anchor for line, anchor in outline.anchors.items()}
    context = {
        "record": record,
        "runbook": present_runbook(record),
        "html": as_html("\n".join(outline.lines[start:]), base=record.source_url, anchors=anchors),
        "contents": [section for section in outline.sections if 0 < len(section.path) < 3],
    }
    return render(request, "runbooks/runbook.html", context)


@project_page(Right.WRITE)
def new_runbook(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        try:
            done = actions.write_runbook(actor, parse_form(NewRunbook, request.POST))
        except (Invalid, Conflict) as problem:
            return refused(request, problem, FORM, {})
        to = page_url(actor, "runbook", done.value.number)
        return done_page(request, actor, done, f"Saved as {done.value.label}.", to)
    form = request.GET.dict()
    if fix_id := as_uuid(form.pop("fix_id", "")):
        if made := offers.made_from(actor).filter(fix=fix_id).first():
            return HttpResponseRedirect(page_url(actor, "runbook", made.number))
        for offer in offers.present_offers(list(offers.proven_fixes(actor).filter(pk=fix_id))):
            form = form_values(request, offer, ("title", "text", "services", "alerts", "fix_id"))
    return render(request, FORM, {"form": form})


@project_page(Right.WRITE)
def edit(request: HttpRequest, actor: Actor, runbook_number: int) -> HttpResponse:
    runbook = present_runbook(queries.find_runbook(actor, runbook_number))
    shown = form_values(request, runbook, _EDITED)
    context = {"runbook": runbook, "form": shown, "revision": runbook.revision}
    context["is_imported"] = bool(runbook.source_name)
    if request.method != "POST":
        return render(request, FORM, context)
    try:
        values = edited_values(request, shown) | edit_notes(request, runbook.revision)
        done = actions.edit_runbook(actor, runbook_number, parse(RunbookEdit, values))
    except (Invalid, Conflict) as problem:
        return refused_edit(request, problem, FORM, context)
    return done_page(request, actor, done, "Saved.", page_url(actor, "runbook", runbook_number))


@project_page(Right.WRITE)
@require_POST
def delete(request: HttpRequest, actor: Actor, runbook_number: int) -> HttpResponse:
    runbook = queries.find_runbook(actor, runbook_number)
    text, to = f"{runbook.label} was deleted.", page_url(actor, "runbook-list")
    return done_page(request, actor, delete_fact(actor, runbook.pk), text, to)


@project_page()
def offer(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    """Beside a proven fix: the runbook that was made from it, or the way to make one."""
    fix = find_fact(actor, memory_id, include_deleted=True)
    context = {
        "made": offers.made_from(actor).filter(fix=fix).first(),
        "fix": offers.proven_fixes(actor).filter(pk=fix.pk).first(),
    }
    return render(request, "runbooks/offer.html", context)


urlpatterns = [
    path("runbooks/", runbook_list, name="runbook-list"),
    path("runbooks/new/", new_runbook, name="runbook-new"),
    path("runbooks/<int:runbook_number>/", runbook_page, name="runbook"),
    path("runbooks/<int:runbook_number>/edit/", edit, name="runbook-edit"),
    path("runbooks/<int:runbook_number>/delete/", delete, name="runbook-delete"),
    path("facts/<uuid:memory_id>/runbook/", offer, name="runbook-offer"),
]
