"""The incident list, an incident's page, and its forms."""

from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.done import Done
from foundation.errors import Conflict, Invalid, NotFound
from foundation.pages import (
    date_filters,
    edit_notes,
    edited_values,
    form_values,
    refused_edit,
    saved,
)
from foundation.pagination import paginate
from foundation.schema import Input, Name, as_typed, parse, parse_form
from incidents.investigations.panels import investigation_panels
from incidents.models import Status
from incidents.pages.cues import cues_to_show
from incidents.pages.headlines import headline_panels
from incidents.record import actions, queries
from incidents.record.actions.entries import add_entries
from incidents.record.follow_ups import follow_ups_in, present_follow_ups
from incidents.record.queries import IncidentQuery, filter_incidents, find_incident, get_incident
from incidents.record.replies import present_briefs, present_incident
from incidents.record.schemas import IncidentEdit, Lessons
from incidents.services.queries import filter_choices
from incidents.summaries.queries import is_unconfirmed
from memory.access_log import log_read
from memory.facts.replies import FactOut
from memory.facts.schemas import Reason
from memory.models import Kind, Origin, State

_EDITED = (
    *("title", "service", "environment", "system", "severity", "status", "topics", "source_url"),
    *("occurred_at", "ended_at"),
)


class _LinkForm(Input):
    other: Name
    remove: bool = False


@project_page()
def incident_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = parse_form(IncidentQuery, request.GET, **date_filters(request, "after", "before"))
    page = paginate(filter_incidents(actor, query), query, present_briefs)
    log_read(actor, "list incidents", [], threads=[incident.id for incident in page.results])
    context = {"page": page, "query": query, "form": request.GET, "statuses": Status.values}
    return render(request, "incidents/list.html", context | filter_choices(actor))


def _timeline(entries: list[FactOut]) -> list[list[FactOut]]:
    """Entries that were written together are one step."""
    told = sorted(entries, key=lambda fact: (fact.occurred_at, fact.recorded_at))
    steps = groupby(told, key=lambda fact: (fact.occurred_at, fact.author))
    return [list(facts) for _, facts in steps]


def _context(actor: Actor, number: int) -> dict[str, Any]:
    record, _ = get_incident(actor, number, include_deleted=True)
    incident = present_incident(record)
    follow_ups = present_follow_ups(list(follow_ups_in([record.pk])))
    apart = {fact.id for fact in incident.entries if fact.origin == Origin.PROSE}
    apart |= {each.id for each in follow_ups}
    return {
        "record": record,
        "follow_ups": follow_ups,
        "incident": incident,
        "is_unconfirmed": is_unconfirmed(actor, record),
        "timeline": _timeline([fact for fact in incident.entries if fact.id not in apart]),
        "prose": [fact for fact in incident.entries if fact.origin == Origin.PROSE],
        "related": queries.related_incidents(actor, record),
        "cues": cues_to_show(actor, thread_id=record.pk),
        "kinds": Kind.choices,
        **headline_panels(record, incident),
        **investigation_panels(actor, record),
    }


@project_page()
def incident_page(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    return render(request, "incidents/incident.html", _context(actor, number))


@project_page(Right.WRITE)
@require_POST
def add(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    typed = {name: as_typed(request.POST.get(name, "")) for name in ("kind", "text", "evidence")}
    if typed["kind"] != Kind.RULED_OUT:
        del typed["evidence"]
    lessons = parse(Lessons, {"entries": [typed]} if typed["kind"] else {"text": typed["text"]})
    done = add_entries(actor, number, lessons)
    kinds = dict.fromkeys(Kind(each.fact.kind).label.lower() for each in done.value.added)
    text = f"Added: {', '.join(kinds)}."
    to = page_url(actor, "incident", done.value.incident.number)
    if not done.changed:
        return saved(request, "That is on the timeline already.", to)
    return done_page(request, actor, done, text, to)


@project_page(Right.WRITE)
def edit(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    incident, template = find_incident(actor, number, include_deleted=True), "incidents/edit.html"
    if incident.state == State.DELETED:
        raise NotFound(f"{incident.label} has been deleted. Restore it before editing it.")
    shown = form_values(request, incident, _EDITED)
    context = {"incident": incident, "statuses": Status.values, **filter_choices(actor)}
    context |= {"form": shown, "revision": incident.revision}
    if request.method != "POST":
        return render(request, template, context)
    try:
        values = edited_values(request, shown) | edit_notes(request, incident.revision)
        done = actions.edit_incident(actor, number, parse(IncidentEdit, values))
    except (Invalid, Conflict) as problem:
        return refused_edit(request, problem, template, context)
    to = page_url(actor, "incident", number)
    return done_page(request, actor, done, "Saved.", to)


@project_page(Right.WRITE)
@require_POST
def archive(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    done = actions.archive_incident(actor, number, parse_form(Reason, request.POST).reason)
    text = f"{done.value.label} is archived, and out of recall."
    return done_page(request, actor, done, text, page_url(actor, "incident", number))


@project_page(Right.WRITE)
@require_POST
def delete(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    done = actions.delete_incident(actor, number)
    return done_page(
        request, actor, done, f"INC-{number} was deleted.", page_url(actor, "incident-list")
    )


@project_page(Right.WRITE)
@require_POST
def restore(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    done = actions.restore_incident(actor, number)
    text = f"{done.value.label} is in recall now."
    return done_page(request, actor, done, text, page_url(actor, "incident", number))


@project_page(Right.WRITE)
@require_POST
def link(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    find_incident(actor, number)
    asked = parse_form(_LinkForm, request.POST)
    done: Done[object] = (
        actions.unrelate(actor, number, asked.other)
        if asked.remove
        else actions.relate(actor, number, asked.other)
    )
    text = "Link removed." if asked.remove else "Linked."
    return done_page(request, actor, done, text, page_url(actor, "incident", number))


urlpatterns = [
    path("incidents/", incident_list, name="incident-list"),
    path("incidents/<int:number>/", incident_page, name="incident"),
    path("incidents/<int:number>/entries/", add, name="incident-add"),
    path("incidents/<int:number>/edit/", edit, name="incident-edit"),
    path("incidents/<int:number>/archive/", archive, name="incident-archive"),
    path("incidents/<int:number>/delete/", delete, name="incident-delete"),
    path("incidents/<int:number>/restore/", restore, name="incident-restore"),
    path("incidents/<int:number>/links/", link, name="incident-link"),
]
