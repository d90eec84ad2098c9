from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.lookup import find
from foundation.pagination import Page, Paging, paginate
from incidents.services.queries import ServiceSummary, services_in_use, services_of, summarise


@endpoint(Right.READ)
def list_services(actor: Actor, query: Paging) -> Page[ServiceSummary]:
    """Services, with their aliases and how much is on record for each."""
    return paginate(summarise(actor, services_in_use(actor)), query, list)


@endpoint(Right.READ)
def get_service(actor: Actor, service_id: UUID) -> ServiceSummary:
    """One service. For its incidents and facts, filter those lists by its name."""
    service = find(services_of(actor), service_id, "service")
    return summarise(actor, services_of(actor).filter(pk=service.pk))[0]


urlpatterns = [
    path("services/", resource(get=list_services)),
    path("services/<uuid:service_id>/", resource(get=get_service)),
]
