from typing import Any, get_args

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor
from accounts.gate.pages import project_page
from foundation.errors import Invalid
from foundation.schema import parse_form
from incidents.services.queries import filter_choices
from incidents.synthesis.digest import DigestRequest, Format, digest
from incidents.synthesis.recap import RecapRequest, recap
from incidents.synthesis.stats import StatsQuery, stats

_FORMATS = [(name, name.replace("-", " ").capitalize()) for name in get_args(Format)]


@project_page()
def digest_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    context: dict[str, Any] = {"form": request.GET, "formats": _FORMATS, **filter_choices(actor)}
    if request.GET.get("query", "").strip() or request.GET.get("service"):
        try:
            context["digest"] = digest(actor, parse_form(DigestRequest, request.GET))
        except Invalid as problem:
            context["problem"] = problem
    return render(request, "synthesis/digest.html", context)


@project_page()
def recap_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    context: dict[str, Any] = {"form": request.GET, **filter_choices(actor)}
    try:
        asked = parse_form(RecapRequest, request.GET)
        context |= {"recap": recap(actor, asked), "asked": asked}
    except Invalid as problem:
        context["problem"] = problem
    return render(request, "synthesis/recap.html", context)


@project_page()
def stats_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "synthesis/stats.html", {"stats": stats(actor, StatsQuery())})


urlpatterns = [
    path("patterns/stats/", stats_page, name="stats"),
    path("digest/", digest_page, name="digest"),
    path("recap/", recap_page, name="recap"),
]
