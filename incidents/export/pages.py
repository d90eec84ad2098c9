from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor
from accounts.gate.pages import project_page
from foundation.schema import parse_form
from incidents.export import downloads
from incidents.export.downloads import Download
from incidents.record.reading import IncidentQuery
from memory.store.filters import FactFilter


def _filters(request: HttpRequest) -> QueryDict:
    """A list's own address will do: the export has every page of it."""
    query = request.GET.copy()
    query.setlist("limit", [""])
    query.setlist("offset", [""])
    return query


@project_page()
def choices(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "imports/export.html")


@project_page()
def project_lines(request: HttpRequest, actor: Actor) -> Download:
    return downloads.project(actor)


@project_page()
def incidents_zip(request: HttpRequest, actor: Actor) -> Download:
    return downloads.incidents_zip(actor, parse_form(IncidentQuery, _filters(request)))


@project_page()
def incidents_csv(request: HttpRequest, actor: Actor) -> Download:
    return downloads.incidents_csv(actor, parse_form(IncidentQuery, _filters(request)))


@project_page()
def facts_csv(request: HttpRequest, actor: Actor) -> Download:
    return downloads.facts_csv(actor, parse_form(FactFilter, _filters(request)))


@project_page()
def incident(request: HttpRequest, actor: Actor, number: int) -> Download:
    return downloads.incident(actor, number)


urlpatterns = [
    path("export/", choices, name="export"),
    path("export/project.jsonl", project_lines, name="export-project"),
    path("export/incidents.zip", incidents_zip, name="export-markdown"),
    path("export/incidents.csv", incidents_csv, name="export-incidents"),
    path("export/facts.csv", facts_csv, name="export-facts"),
    path("incidents/<int:number>/markdown/", incident, name="incident-markdown"),
]
