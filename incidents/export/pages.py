from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor
from accounts.gate.pages import project_page
from foundation.pages import date_filters
from foundation.schema import parse_form
from incidents.export import downloads
from incidents.export.downloads import Download
from incidents.pages.facts import listed_facts
from incidents.record.queries import IncidentQuery
from incidents.runbooks.schemas import RunbookQuery


def _listed_incidents(request: HttpRequest) -> IncidentQuery:
    """The filters of the list page, without its paging."""
    times = date_filters(request, "after", "before")
    query = parse_form(IncidentQuery, request.GET, **times)
    return IncidentQuery(**query.model_dump(exclude={"limit", "offset"}, exclude_unset=True))


@project_page()
def choices(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "imports/export.html")


@project_page()
def project_lines(request: HttpRequest, actor: Actor) -> Download:
    return downloads.project(actor)


@project_page()
def incidents_zip(request: HttpRequest, actor: Actor) -> Download:
    return downloads.incidents_zip(actor, _listed_incidents(request))


@project_page()
def incidents_csv(request: HttpRequest, actor: Actor) -> Download:
    return downloads.incidents_csv(actor, _listed_incidents(request))


@project_page()
def runbooks_zip(request: HttpRequest, actor: Actor) -> Download:
    return downloads.runbooks_zip(actor, RunbookQuery())


@project_page()
def facts_csv(request: HttpRequest, actor: Actor) -> Download:
    return downloads.facts_csv(actor, listed_facts(request))


@project_page()
def incident(request: HttpRequest, actor: Actor, number: int) -> Download:
    return downloads.incident(actor, number)


urlpatterns = [
    path("export/", choices, name="export"),
    path("export/project.jsonl", project_lines, name="export-project"),
    path("export/incidents.zip", incidents_zip, name="export-markdown"),
    path("export/incidents.csv", incidents_csv, name="export-incidents"),
    path("export/runbooks.zip", runbooks_zip, name="export-runbooks"),
    path("export/facts.csv", facts_csv, name="export-facts"),
    path("incidents/<int:number>/markdown/", incident, name="incident-markdown"),
]
