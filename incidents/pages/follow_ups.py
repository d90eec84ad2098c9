"""The list of follow-ups, and their forms."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.edits import check_unopposed
from foundation.errors import Conflict, Invalid
from foundation.pages import edited_values, form_values, refused_edit
from foundation.pagination import paginate
from foundation.schema import parse, parse_form
from incidents.models import FollowUp
from incidents.record import actions
from incidents.record.follow_ups import (
    FollowUpQuery,
    filter_follow_ups,
    find_follow_up,
    present_follow_ups,
    untracked_action_items,
)
from incidents.record.schemas import FollowUpEdit, FollowUpsEdit, NewFollowUp
from incidents.services.queries import filter_choices
from incidents.synthesis.patterns.unheeded import unheeded_follow_ups
from precedent_client.phrases import counted

_EDITED = ("text", "owner", "status", "due", "ticket", "note")
_SHOWN = [("done", "Done"), ("dropped", "Dropped"), ("open,done,dropped", "Any")]


def _back(request: HttpRequest, actor: Actor) -> str:
    """Follow-ups are ticked off on many pages."""
    page = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(page, request.get_host())
    return page if is_ours else page_url(actor, "follow-ups")


@project_page()
def follow_up_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = parse_form(FollowUpQuery, request.GET)
    query.status = query.status or [FollowUp.Status.OPEN]
    context = {
        "page": paginate(filter_follow_ups(actor, query), query, present_follow_ups),
        "query": query,
        "form": request.GET,
        "statuses": _SHOWN,
        "untracked": untracked_action_items(actor).values("thread").distinct().count(),
    }
    return render(request, "follow_ups/list.html", context | filter_choices(actor))


@project_page()
def unheeded(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "follow_ups/unheeded.html", {"unheeded": unheeded_follow_ups(actor)})


@project_page(Right.WRITE)
@require_POST
def add(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    done = actions.add_follow_up(actor, number, parse_form(NewFollowUp, request.POST))
    to = page_url(actor, "incident", number) + "#follow-ups"
    return done_page(request, actor, done, "The follow-up was added.", to)


@project_page(Right.WRITE)
def edit(request: HttpRequest, actor: Actor, follow_up_id: UUID) -> HttpResponse:
    [follow_up] = present_follow_ups([find_follow_up(actor, follow_up_id)])
    shown, template = form_values(request, follow_up, _EDITED), "follow_ups/edit.html"
    context = {"follow_up": follow_up, "form": shown, "statuses": FollowUp.Status.choices}
    if request.method != "POST":
        return render(request, template, context)
    try:
        values = edited_values(request, shown)
        values |= {"due": None} if values.get("due") == "" else {}
        done = actions.edit_follow_up(actor, follow_up_id, parse(FollowUpEdit, values))
    except (Invalid, Conflict) as problem:
        return refused_edit(request, problem, template, context)
    to = page_url(actor, "incident", follow_up.incident_number) + "#follow-ups"
    return done_page(request, actor, done, "Saved.", to)


@project_page(Right.WRITE)
@require_POST
def settle(request: HttpRequest, actor: Actor, follow_up_id: UUID) -> HttpResponse:
    check_unopposed(request.POST, status=find_follow_up(actor, follow_up_id).status)
    wanted = parse(FollowUpEdit, {"status": request.POST.get("status")})
    done = actions.edit_follow_up(actor, follow_up_id, wanted)
    return done_page(request, actor, done, f"It is {wanted.status}.", _back(request, actor))


@project_page(Right.WRITE)
@require_POST
def settle_many(request: HttpRequest, actor: Actor) -> HttpResponse:
    wanted = parse_form(FollowUpsEdit, request.POST)
    done = actions.edit_follow_ups(actor, wanted)
    text = f"{counted(done.value, 'follow-up')} marked as {wanted.status}."
    return done_page(request, actor, done, text, _back(request, actor))


@project_page(Right.LEAD)
@require_POST
def adopt(request: HttpRequest, actor: Actor) -> HttpResponse:
    done = actions.adopt_action_items(actor)
    text = f"Made {counted(done.value, 'follow-up')}."
    return done_page(request, actor, done, text, page_url(actor, "follow-ups"))


urlpatterns = [
    path("follow-ups/", follow_up_list, name="follow-ups"),
    path("follow-ups/unheeded/", unheeded, name="follow-ups-unheeded"),
    path("follow-ups/settle/", settle_many, name="follow-ups-settle"),
    path("follow-ups/adopt/", adopt, name="follow-ups-adopt"),
    path("follow-ups/<uuid:follow_up_id>/", edit, name="follow-up"),
    path("follow-ups/<uuid:follow_up_id>/settle/", settle, name="follow-up-settle"),
    path("incidents/<int:number>/follow-ups/", add, name="follow-up-add"),
]
