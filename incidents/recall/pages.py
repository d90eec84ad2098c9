"""The home page: one paste box."""

from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor
from accounts.gate.pages import only_reads, project_page
from accounts.gate.requirements import projects_open_to
from accounts.projects.pages import remember_project
from foundation.errors import Invalid, NotFound
from foundation.lookup import find
from foundation.pages import date_filters, wants_fragment
from foundation.periods import count_by_period
from foundation.schema import parse_form
from foundation.scrubbing import scrub
from incidents.models import Status
from incidents.recall.answer import recall
from incidents.recall.cards import cards_for
from incidents.recall.replies import RecallReply
from incidents.recall.schemas import RecallRequest
from incidents.record.queries import IncidentQuery, filter_incidents
from incidents.services.queries import filter_choices
from memory.facts.queries import facts_of
from memory.text.titles import title_from
from memory.trace.feedback import NewFeedback, give_feedback
from memory.trace.queries import accesses_of

FILTERS = ("service", "environment", "kind", "topics", "state", "after", "before", "thread")
# A longer query goes into the address as the id of its logged search.
LONGEST_QUERY_IN_ADDRESS = 1500
TIMELINE_ROWS = 50
LATEST_ROWS = 5


@project_page(acts=only_reads)
def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Typing posts, so that a paste of any size works and no secret in it reaches an address."""
    form = (request.POST if request.method == "POST" else request.GET).copy()
    context: dict[str, Any] = {"form": form}
    try:
        if "recall" in form:
            searches = accesses_of(actor)
            form["q"] = find(searches, form.get("recall", ""), "search; it may have expired").query
        context |= _results(request, actor, form) if form.get("q", "").strip() else _latest(actor)
    except (Invalid, NotFound) as problem:
        context["problem"] = problem
    if wants_fragment(request):
        response = render(request, "recall/results.html", context)
        if "problem" not in context:
            response["HX-Replace-Url"] = request.path + _address(form, context.get("reply"))
        return response
    context |= filter_choices(actor) | {"filtered": any(form.get(name) for name in FILTERS)}
    return remember_project(render(request, "recall/home.html", context), actor.project)


def _results(request: HttpRequest, actor: Actor, form: QueryDict) -> dict[str, Any]:
    as_timeline = form.get("view") == "timeline"
    fixed: dict[str, Any] = {"query": form["q"], "conversation_id": form.get("thread") or None}
    fixed["view"] = "full"  # The form's own `view` is the order.
    if as_timeline:
        fixed["limit"] = TIMELINE_ROWS + 1  # One more tells whether that was all.
    asked = parse_form(RecallRequest, form, **fixed, **date_filters(request, "after", "before"))
    others = []
    if form.get("scope") == "all" and actor.user:
        others = [each for each in projects_open_to(request) if each != actor.project]
    reply = recall(actor, asked, also=others)
    cards = cards_for(reply)
    matches = [card for card in cards if not card.hit.weak]
    found: dict[str, Any] = {
        "reply": reply,
        "matches": matches,
        "weak": [c for c in cards if c.hit.weak][:5],
    }
    found["title"] = title_from(asked.query)
    if not as_timeline:
        return found
    incidents = [card for card in matches if card.is_incident]
    rows = sorted(incidents[:TIMELINE_ROWS], key=lambda card: card.hit.occurred_at)
    points = count_by_period(row.hit.occurred_at for row in rows)
    return found | {"rows": rows, "points": points, "is_cut": len(incidents) > len(rows)}


def _latest(actor: Actor) -> dict[str, Any]:
    def latest(*statuses: Status) -> list[Any]:
        return list(filter_incidents(actor, IncidentQuery(status=list(statuses)))[:LATEST_ROWS])

    lists = {
        "Open now": latest(Status.OPEN, Status.PAUSED),
        "Recently ended": latest(Status.RESOLVED, Status.CLOSED),
    }
    return {"latest": lists, "is_new": not any(lists.values()) and not facts_of(actor).exists()}


def _address(form: QueryDict, reply: RecallReply | None) -> str:
    kept = {name: scrub(form.get(name, "")) for name in ("q", "view", "scope", *FILTERS)}
    if kept["after"] or kept["before"]:
        kept["zone"] = form.get("zone", "")
    if reply and len(urlencode({"q": kept["q"]})) > LONGEST_QUERY_IN_ADDRESS:
        kept |= {"q": "", "recall": str(reply.recall_id)}
    query = urlencode({name: value for name, value in kept.items() if value.strip()})
    return f"?{query}" if query else ""


@project_page()
@require_POST
def feedback(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    said = parse_form(NewFeedback, request.POST, memory_id=memory_id)
    taught = give_feedback(actor, said).taught
    return render(request, "recall/thanks.html", {"verdict": said.verdict, "taught": taught})


urlpatterns = [
    path("", home, name="recall"),
    path("facts/<uuid:memory_id>/feedback/", feedback, name="fact-feedback"),
]
