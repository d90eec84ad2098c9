"""The forms on a service's page that rename, merge and unmerge it."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.edits import check_unopposed
from foundation.lookup import find
from foundation.pages import saved
from foundation.schema import parse_form
from memory.facts.services import all_services_of
from memory.store import service_names
from memory.store.api import ServiceMerge, ServiceName


@project_page(Right.LEAD)
@require_POST
def name(request: HttpRequest, actor: Actor, service_id: UUID) -> HttpResponse:
    wanted, to = parse_form(ServiceName, request.POST).name, page_url(actor, "service", service_id)
    if "alias" in request.POST:
        service_names.add_alias(actor, service_id, wanted)
        return saved(request, "It answers to that name too.", to)
    service = find(all_services_of(actor), service_id, "service")
    check_unopposed(request.POST, name=service.name)
    service_names.rename_service(actor, service_id, wanted)
    return saved(request, "Renamed. The old name still leads here.", to)


@project_page(Right.LEAD)
@require_POST
def merge(request: HttpRequest, actor: Actor, service_id: UUID) -> HttpResponse:
    into = parse_form(ServiceMerge, request.POST).into
    service_names.merge_services(actor, service_id, into)
    undo = page_url(actor, "service-unmerge", service_id)
    return saved(request, "Merged.", page_url(actor, "service", into), undo=undo)


@project_page(Right.LEAD)
@require_POST
def unmerge(request: HttpRequest, actor: Actor, service_id: UUID) -> HttpResponse:
    service = service_names.unmerge_service(actor, service_id).value
    text = f"{service.name} stands by itself again."
    return saved(request, text, page_url(actor, "service", service_id))


urlpatterns = [
    path("services/<uuid:service_id>/name/", name, name="service-name"),
    path("services/<uuid:service_id>/merge/", merge, name="service-merge"),
    path("services/<uuid:service_id>/unmerge/", unmerge, name="service-unmerge"),
]
