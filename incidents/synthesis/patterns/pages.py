from functools import partial
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.done import Done
from foundation.edits import check_unopposed
from foundation.pagination import paginate
from foundation.periods import count_by_period
from foundation.schema import parse_form
from incidents.record.queries import surviving_incident
from incidents.services.queries import filter_choices
from incidents.synthesis.patterns import actions
from incidents.synthesis.patterns.queries import (
    PatternQuery,
    is_regrouping,
    list_patterns,
    pattern_holding,
    pattern_of,
)
from incidents.synthesis.patterns.replies import present_patterns
from precedent_client.sentences import shorten

_PATTERNS_PER_PAGE = 20
_ORDERS = [("count", "Most often"), ("time_lost", "Most time lost"), ("latest", "Latest")]


@project_page()
def patterns_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = parse_form(PatternQuery, request.GET, limit=_PATTERNS_PER_PAGE)
    page = paginate(list_patterns(actor, query), query, partial(present_patterns, actor))
    context = {"page": page, "query": query, "orders": _ORDERS, "regrouping": is_regrouping(actor)}
    return render(request, "synthesis/patterns.html", context | filter_choices(actor))


@project_page()
def pattern_page(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    (pattern,) = present_patterns(actor, [pattern_of(actor, number)])
    points = count_by_period(incident.occurred_at for incident in pattern.incidents)
    members = [
        (each.label, f"{each.label} {shorten(each.title, 60)}") for each in pattern.incidents
    ]
    context = {"pattern": pattern, "points": points, "number": number, "members": members}
    return render(request, "synthesis/pattern.html", context)


@project_page(Right.LEAD)
@require_POST
def name(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    check_unopposed(request.POST, name=pattern_of(actor, number).name)
    wanted = parse_form(actions.PatternNaming, request.POST)
    done = actions.name_pattern(actor, number, wanted)
    return _done(request, actor, done, "Named." if wanted.name else "The name is gone.")


@project_page(Right.LEAD)
@require_POST
def add(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    other = parse_form(actions.PatternMember, request.POST).incident
    done = actions.add_to_pattern(actor, number, other)
    return _done(request, actor, done, "Added.")


@project_page(Right.LEAD)
@require_POST
def remove(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    other = parse_form(actions.PatternMember, request.POST).incident
    done = actions.remove_from_pattern(actor, number, other)
    return _done(request, actor, done, "Taken out. Regrouping will not put it back.")


def _done(request: HttpRequest, actor: Actor, done: Done[UUID], text: str) -> HttpResponse:
    to = page_url(actor, "patterns")
    if pattern_holding(actor, done.value):
        to = page_url(actor, "pattern", surviving_incident(actor, done.value).number)
    return done_page(request, actor, done, text, to)


urlpatterns = [
    path("patterns/", patterns_page, name="patterns"),
    path("patterns/<int:number>/", pattern_page, name="pattern"),
    path("patterns/<int:number>/name/", name, name="pattern-name"),
    path("patterns/<int:number>/add/", add, name="pattern-add"),
    path("patterns/<int:number>/remove/", remove, name="pattern-remove"),
]
