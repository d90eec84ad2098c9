"""Opening an investigation, and the forms and panels on a live incident's page."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.done import Done
from foundation.edits import check_unmoved, check_unopposed, revision_to_send
from foundation.errors import Conflict, Invalid
from foundation.pages import redaction_note, refused, saved
from foundation.schema import Input, Label, Name, as_typed, parse, parse_form
from incidents.investigations.handover import investigation_of
from incidents.investigations.precedents import precedents_for
from incidents.investigations.vocabulary import ATTEMPT_DETAILS, SUGGESTIONS
from incidents.models import Incident, Status
from incidents.record import actions
from incidents.record.actions.file import file_incident
from incidents.record.entries import entries_of
from incidents.record.queries import open_on_service, surviving_incident
from incidents.record.schemas import Closing, NewAttempt, NewIncident, Pause, Resume
from incidents.record.sections import sections_of
from incidents.services.queries import filter_choices
from memory.facts.forms import check_wording_read
from memory.facts.queries import find_fact
from memory.facts.schemas import FactEdit, Reason
from memory.facts.services import find_service
from memory.models import Kind
from memory.store.edit import edit_fact


class _OnService(Input):
    service: Label = ""


class _Target(Input):
    into: Name


@project_page(Right.WRITE)
def investigate(request: HttpRequest, actor: Actor) -> HttpResponse:
    template, context = "investigations/new.html", filter_choices(actor)
    if request.method != "POST":
        return render(request, template, context | {"form": request.GET})
    try:
        done = file_incident(actor, parse_form(NewIncident, request.POST, status=Status.OPEN))
    except (Invalid, Conflict) as problem:
        return refused(request, problem, template, context)
    incident = done.value.incident
    text = f"{incident.label} is open.{redaction_note(done.redacted)}"
    return saved(request, text, page_url(actor, "incident", incident.number))


@project_page()
def already_open(request: HttpRequest, actor: Actor) -> HttpResponse:
    service = find_service(actor.project, parse_form(_OnService, request.GET).service)
    context = {"incidents": open_on_service(actor, service)}
    return render(request, "investigations/already_open.html", context)


@project_page()
def precedents(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    context = {"reply": precedents_for(actor, number)}
    return render(request, "investigations/precedents.html", context)


def _back(
    request: HttpRequest, actor: Actor, number: int, done: Done[object], text: str
) -> HttpResponse:
    to = page_url(actor, "incident", surviving_incident(actor, number).number)
    return done_page(request, actor, done, text, to)


def _revision_as_shown(request: HttpRequest, incident: Incident, number: int, *names: str) -> Any:
    """Refuses if one of these fields is no longer as the page showed it. Other edits are no bar."""
    stands = f"{incident.label} is {incident.status}"
    if incident.is_open and incident.assignee:
        stands += f" and with {incident.assignee}"
    shown = {name: getattr(incident, name) for name in names}
    if incident.number != number:
        stands, shown = f"INC-{number} is merged into {incident.label}", {"status": "merged"}
    refusal = f"Nothing was saved: this changed after you opened the page, and {stands} now."
    check_unmoved(request.POST, refusal, **shown)
    return revision_to_send(request.POST, incident.revision)


@project_page(Right.WRITE)
@require_POST
def pause(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    incident = surviving_incident(actor, number)
    if incident.is_open and incident.number == number:
        live = investigation_of(actor, incident)
        standing = {"hypothesis": live.hypothesis, "next_step": live.next_step}
        # An empty box keeps what is there.
        told = {name: f.memory for name, f in standing.items() if f and request.POST.get(name)}
        check_unopposed(request.POST, **told, assignee=incident.assignee)
    revision = _revision_as_shown(request, incident, number, "status")
    done = actions.pause_incident(actor, number, parse_form(Pause, request.POST, revision=revision))
    text = "Paused. The next person sees where you left off, here and in the recap."
    return _back(request, actor, number, done, text)


@project_page(Right.WRITE)
@require_POST
def resume(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    incident = surviving_incident(actor, number)
    revision = _revision_as_shown(request, incident, number, "status", "assignee")
    done = actions.resume_incident(actor, number, parse(Resume, {"revision": revision}))
    return _back(request, actor, number, done, f"{done.value.label} is with you now.")


@project_page(Right.WRITE)
@require_POST
def close(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    revision = _revision_as_shown(request, surviving_incident(actor, number), number, "status")
    closing = parse_form(Closing, request.POST, revision=revision)
    done = actions.close_incident(actor, number, closing)
    return _back(request, actor, number, done, f"{done.value.label} is {done.value.status}.")


@project_page(Right.WRITE)
@require_POST
def rule_out(request: HttpRequest, actor: Actor, number: int, memory_id: UUID) -> HttpResponse:
    check_wording_read(request, actor, memory_id)
    kind = find_fact(actor, memory_id).kind
    check_unmoved(request.POST, "Someone has settled this hypothesis already.", kind=kind)
    done = edit_fact(actor, memory_id, parse_form(FactEdit, request.POST, kind=Kind.RULED_OUT))
    return _back(request, actor, number, done, "Ruled out.")


@project_page(Right.WRITE)
@require_POST
def review_attempt(
    request: HttpRequest, actor: Actor, number: int, attempt_id: UUID
) -> HttpResponse:
    if "verify" in request.POST:
        return _back(request, actor, number, actions.verify_attempt(actor, attempt_id), "Verified.")
    done = actions.archive_attempt(actor, attempt_id, parse_form(Reason, request.POST).reason)
    return _back(request, actor, number, done, "The attempt is archived, and out of recall.")


@project_page(Right.WRITE)
@require_POST
def merge(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    target = actions.merge_incidents(actor, number, parse_form(_Target, request.POST).into).value
    to = page_url(actor, "incident", target.number)
    undo = page_url(actor, "incident-unmerge", number)
    return saved(request, f"INC-{number} was merged into this one.", to, undo=undo)


@project_page(Right.WRITE)
@require_POST
def unmerge(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    text = f"{actions.unmerge_incident(actor, number).value.label} stands by itself again."
    return saved(request, text, page_url(actor, "incident", number))


@project_page(Right.WRITE)
def new_attempt(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    template = "investigations/attempt.html"
    if request.method != "POST":
        return render(request, template, _attempt_context(actor, number))
    details = {name: as_typed(request.POST.get(name, "")) for name in ATTEMPT_DETAILS}
    try:
        new = parse_form(NewAttempt, request.POST, details={k: v for k, v in details.items() if v})
        done = actions.record_attempt(actor, number, new)
    except (Invalid, Conflict) as problem:
        return refused(request, problem, template, _attempt_context(actor, number))
    to = page_url(actor, "incident", done.value.incident.number)
    return done_page(request, actor, done, f"Attempt {done.value.iteration} is recorded.", to)


def _attempt_context(actor: Actor, number: int) -> dict[str, Any]:
    incident = surviving_incident(actor, number)
    symptoms = [f.text for f in entries_of([incident])[incident.pk] if f.kind == Kind.SYMPTOM]
    known_fixes = {
        fact.id: f"{hit.label}: {fact.memory[:120]}"
        for hit in precedents_for(actor, number).incidents
        for section in sections_of(hit, [Kind.FIX])
        for fact in section.facts
        if not hit.weak
    }
    return {
        "incident": incident,
        "form": {"symptom": symptoms[-1] if symptoms else incident.title},
        "known_fixes": list(known_fixes.items()),
        "suggestions": SUGGESTIONS,
    }


_ONE = "incidents/<int:number>"
urlpatterns = [
    path("incidents/new/", investigate, name="investigate"),
    path("incidents/already-open/", already_open, name="already-open"),
    path(f"{_ONE}/precedents/", precedents, name="incident-precedents"),
    path(f"{_ONE}/pause/", pause, name="incident-pause"),
    path(f"{_ONE}/resume/", resume, name="incident-resume"),
    path(f"{_ONE}/close/", close, name="incident-close"),
    path(f"{_ONE}/merge/", merge, name="incident-merge"),
    path(f"{_ONE}/unmerge/", unmerge, name="incident-unmerge"),
    path(f"{_ONE}/rule-out/<uuid:memory_id>/", rule_out, name="incident-rule-out"),
    path(f"{_ONE}/attempts/new/", new_attempt, name="attempt-new"),
    path(f"{_ONE}/attempts/<uuid:attempt_id>/", review_attempt, name="attempt-review"),
]
