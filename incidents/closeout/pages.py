"""The three-step closeout: what we know, the new lessons, and what this incident touched."""

from typing import Any
from uuid import uuid4

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.edits import StaleEdit, own_edits, revision_to_send
from foundation.errors import Conflict, Invalid, NotFound
from foundation.pages import form_values, input_values, wants_fragment
from foundation.schema import parse
from incidents.closeout.actions import close_out, kinds_covered
from incidents.closeout.form import ABOUT, CloseoutForm
from incidents.closeout.preview import MOST_PRECEDENTS, preview
from incidents.closeout.schemas import Action, Closeout
from incidents.closeout.splitting import shortfalls
from incidents.models import Incident, Status
from incidents.record.queries import IncidentQuery, filter_incidents, surviving_incident
from incidents.record.replies import MemoryOut, present_incident, present_memories
from incidents.services.queries import filter_choices
from memory.facts.queries import facts_of
from memory.models import Kind, Origin, State

STEPS = {1: "What we know", 2: "New lessons", 3: "What it touched"}
_CHOICES = [(Action.CONFIRM, "Still true")]
_FIX_CHOICES = [(Action.WORKED_AGAIN, "Worked again"), (Action.FAILED, "Failed"), *_CHOICES]
_REPAIRS = [(Action.CORRECT, "Correct it"), (Action.RETIRE, "Retire it")]
_STEP_AFTER = {"1": 1, "2": 2, "3": 3, "known": 1, "split": 2, "row": 2, "file": 3}


def _files(request: HttpRequest) -> bool:
    """Pasted notes are always reviewed as entries before they are stored."""
    return request.POST.get("go") == "file" and not request.POST.get("notes", "").strip()


@project_page(Right.WRITE, acts=_files)
def closeout_page(request: HttpRequest, actor: Actor, number: int | None = None) -> HttpResponse:
    """`go` names the button that was pressed: a step, or something to do."""
    incident = surviving_incident(actor, number) if number else None
    stored = form_values(request, incident, ABOUT) if incident else dict.fromkeys(ABOUT, "")
    form = CloseoutForm(request.POST)
    if request.method != "POST":
        form.data.update({name: request.GET[name] for name in ABOUT if name in request.GET})
    go = form.get("go")
    step = _STEP_AFTER.get(go or request.GET.get("step", ""), 1)
    context: dict[str, Any] = {"incident": incident, "go": go}

    def closeout() -> Closeout:
        identity: dict[str, Any] = {"conversation_id": form.get("conversation_id") or None}
        if incident:
            revision = revision_to_send(request.POST, incident.revision)
            identity |= {"incident": incident.label, "revision": revision}
        about = input_values(request, own_edits(request.POST, stored))
        return parse(Closeout, about | form.lessons() | identity)

    try:
        if _files(request):
            if incident:
                form.check_unopposed(incident, stored)
            return _file(request, actor, closeout(), form.rejected_kinds())
        if form.get("notes") and go in ("split", "3", "file"):
            step = 2
            context |= _split(form, incident)
    except (Invalid, Conflict, NotFound) as problem:
        context["problem"] = problem
    if incident:
        form.follow(incident, stored, clashes_shown=isinstance(context.get("problem"), StaleEdit))
    try:
        if step == 1:
            context |= _known(actor, form, incident)
        elif step == 3:
            context["known"] = preview(actor, closeout())
    except (Invalid, NotFound) as problem:
        context["problem"] = problem
    if step == 3:
        context |= _checks(actor, form, context["known"].to_check if "known" in context else [])
    response = _show(request, actor, form, step, context)
    if _files(request):
        response.status_code = context["problem"].status
    return response


def _split(form: CloseoutForm, incident: Incident | None) -> dict[str, Any]:
    notes, entries = form.get("notes"), form.split_notes()
    covered = kinds_covered(Closeout(), (row.kind for row in form.rows), incident)
    return {
        "was_split": any(entry.kind != Kind.NOTE for entry in entries),
        "shortfalls": shortfalls(notes, entries, has_fix=Kind.FIX in covered),
    }


def _file(
    request: HttpRequest, actor: Actor, closeout: Closeout, rejected: set[str]
) -> HttpResponse:
    done = close_out(actor, closeout, rejected=rejected)
    to = page_url(actor, "incident", done.value.incident.number)
    return done_page(request, actor, done, f"{done.value.incident.label} is closed out.", to)


def _known(actor: Actor, form: CloseoutForm, incident: Incident | None) -> dict[str, Any]:
    about = {"title": form.get("title"), "service": form.get("service")}
    which = {"incident": incident and incident.label, "restricted": bool(form.get("restricted"))}
    known = preview(actor, parse(Closeout, about | which))
    if not about["service"]:
        return {"known": known}
    on_service = filter_incidents(actor, IncidentQuery(service=about["service"]))
    shown = [hit.id for hit in known.precedents] + ([incident.pk] if incident else [])
    return {
        "known": known,
        "still_open": [] if incident else on_service.filter(is_open=True)[:MOST_PRECEDENTS],
        "earlier": on_service.filter(is_open=False).exclude(pk__in=shown)[:MOST_PRECEDENTS],
    }


def _checks(actor: Actor, form: CloseoutForm, offered: list[MemoryOut]) -> dict[str, Any]:
    """The offered facts, and any others that a verdict was already given on."""
    chosen = facts_of(actor).filter(pk__in=form.touched_ids()).exclude(state=State.DELETED)
    facts = {fact.id: fact for fact in (*offered, *present_memories(list(chosen)))}
    checks = []
    for fact in facts.values():
        typed = {name: form.get(f"{name}-{fact.id}") for name in ("action", "text", "reason")}
        changed = form.get(f"revision-{fact.id}") not in ("", str(fact.revision))
        if changed and not typed["action"]:
            # The box for a correction starts from today's wording.
            changed, typed["text"] = False, ""
        choices = [("", "Skip"), *(_FIX_CHOICES if fact.kind == Kind.FIX else _CHOICES), *_REPAIRS]
        if fact.held:  # Only a lead's answer to the hold can vouch for it.
            choices = [choice for choice in choices if choice[0] != Action.CONFIRM]
        checks.append({"fact": fact, "changed": changed, "choices": choices, **typed})
    return {"checks": checks, "recurrences": form.data.getlist("recurrence_of")}


def _show(
    request: HttpRequest, actor: Actor, form: CloseoutForm, step: int, context: dict[str, Any]
) -> HttpResponse:
    if context["go"] == "known":
        return render(request, "closeout/known.html", context)
    shown = present_incident(context["incident"]) if context["incident"] else None
    entries = [f for f in shown.entries if f.id not in shown.dismissed_ids] if shown else []
    recorded = [fact for fact in entries if fact.origin != Origin.PROSE]
    rows = form.rows_to_show({fact.kind for fact in recorded}, context["go"] == "row")
    context |= filter_choices(actor) | {
        "form": form.data,
        "step": step,
        "steps": STEPS,
        "conversation_id": form.get("conversation_id") or uuid4(),
        "carried": form.carried(step),
        "recorded": recorded,
        "rows": rows,
        "sourced_rows": [(row, form.excerpts_for(row)) for row in rows] if step == 2 else [],
        "has_picks": any(row.is_as_picked for row in rows),
        "typed_rows": form.rows,
        "endings": [
            (Status.RESOLVED, "Resolved: a fix worked"),
            (Status.CLOSED, "Closed, unfixed"),
        ],
    }
    if not wants_fragment(request):
        return render(request, "closeout/closeout.html", context)
    response = render(request, "closeout/form.html", context)
    if form.get("step") not in ("", str(step)):
        response["HX-Push-Url"] = f"{request.path}?step={step}"
    return response


urlpatterns = [
    path("closeout/", closeout_page, name="closeout"),
    path("incidents/<int:number>/closeout/", closeout_page, name="incident-closeout"),
]
