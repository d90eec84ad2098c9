from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from accounts.actor import Actor
from accounts.gate.pages import page_url, project_page
from foundation.lookup import find
from foundation.periods import count_by_period
from incidents.record.queries import IncidentQuery, filter_incidents
from incidents.record.replies import present_memories
from incidents.services.queries import (
    STANDING_KINDS,
    facts_about,
    services_in_use,
    services_of,
    summarise,
)
from memory.access_log import log_read
from memory.facts.services import all_services_of
from memory.models import Kind

ROWS = 8
_PANELS = {
    "Know before you touch it": STANDING_KINDS,
    "Warning signs": [Kind.WARNING_SIGN],
    "Fixes": [Kind.FIX],
}


@project_page()
def service_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    services = summarise(actor, services_in_use(actor))
    services.sort(key=lambda each: (-each.open_incidents, -each.incidents))
    return render(request, "services/list.html", {"services": services})


@project_page()
def service_page(request: HttpRequest, actor: Actor, service_id: UUID) -> HttpResponse:
    service = find(all_services_of(actor), service_id, "service")
    if service.merged_into_id:
        return redirect(page_url(actor, "service", service.merged_into_id))
    incidents = filter_incidents(actor, IncidentQuery(service=service.name))
    facts = {name: facts_about(actor, service.name, kinds, ROWS) for name, kinds in _PANELS.items()}
    log_read(actor, "get service", [fact for each in facts.values() for fact in each])
    context = {
        "service": summarise(actor, services_of(actor).filter(pk=service.pk))[0],
        "other_services": services_in_use(actor).exclude(pk=service.pk).values_list("pk", "name"),
        "merged_services": actor.project.services.filter(merged_into=service),
        "incidents": incidents[:ROWS],
        "points": count_by_period(incidents.values_list("occurred_at", flat=True)),
        "panels": [
            (name, ",".join(_PANELS[name]), present_memories(facts[name])) for name in facts
        ],
    }
    return render(request, "services/service.html", context)


urlpatterns = [
    path("services/", service_list, name="service-list"),
    path("services/<uuid:service_id>/", service_page, name="service"),
]
