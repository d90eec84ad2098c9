from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor
from accounts.gate.pages import project_page
from foundation.schema import parse_form
from incidents.graph.layout import lay_out
from incidents.graph.related import Reach, related_to_incident
from incidents.graph.shared import SharedQuery, projects_in_view, shared_patterns
from incidents.record.queries import live_attempts


@project_page()
def neighbourhood(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    found = related_to_incident(actor, number, Reach())
    nodes = lay_out(found.related)
    top, bottom = (edge([0, *(node.y for node in nodes)]) for edge in (min, max))
    context = {"found": found, "nodes": nodes, "top": top - 20, "height": bottom - top + 40}
    return render(request, "graph/neighbourhood.html", context)


@project_page()
def related(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    reach = parse_form(Reach, request.GET, limit=100)
    context = {"found": related_to_incident(actor, number, reach), "reach": reach}
    return render(request, "graph/related.html", context)


@project_page()
def across(request: HttpRequest, actor: Actor) -> HttpResponse:
    projects = projects_in_view(actor)
    named = live_attempts(projects).exclude(error_category="").order_by("error_category")
    categories = named.values_list("error_category", "error_category").distinct()
    context = {"form": request.GET, "projects": projects, "categories": list(categories)}
    if request.GET.get("error_category"):
        found = shared_patterns(actor, parse_form(SharedQuery, request.GET, limit=50))
        return render(request, "graph/across.html", context | {"found": found})
    return render(request, "graph/across.html", context)


urlpatterns = [
    path("incidents/<int:number>/neighbourhood/", neighbourhood, name="incident-neighbourhood"),
    path("incidents/<int:number>/related/", related, name="incident-related"),
    path("patterns/across/", across, name="patterns-across"),
]
