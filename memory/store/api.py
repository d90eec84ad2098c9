from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.schema import Input, Name, Reply
from memory.models import Service
from memory.store import service_names


class ServiceName(Input):
    name: Name


class ServiceMerge(Input):
    into: UUID


class NamedService(Reply):
    id: UUID
    name: str
    aliases: list[str]


def _named(service: Service) -> NamedService:
    aliases = service.aliases.order_by("name").values_list("name", flat=True)
    return NamedService(id=service.pk, name=service.name, aliases=list(aliases))


@endpoint(Right.LEAD)
def rename(actor: Actor, body: ServiceName, service_id: UUID) -> NamedService:
    """Rename a service. The old name stays as an alias."""
    return _named(service_names.rename_service(actor, service_id, body.name).value)


@endpoint(Right.LEAD)
def add_alias(actor: Actor, body: ServiceName, service_id: UUID) -> NamedService:
    """Give a service another name that it answers to."""
    return _named(service_names.add_alias(actor, service_id, body.name).value)


@endpoint(Right.LEAD)
def merge(actor: Actor, body: ServiceMerge, service_id: UUID) -> NamedService:
    """Merge this service into another."""
    return _named(service_names.merge_services(actor, service_id, body.into).value)


@endpoint(Right.LEAD)
def unmerge(actor: Actor, service_id: UUID) -> NamedService:
    """Undo this service's merge."""
    return _named(service_names.unmerge_service(actor, service_id).value)


urlpatterns = [
    path("services/<uuid:service_id>/rename/", resource(post=rename)),
    path("services/<uuid:service_id>/aliases/", resource(post=add_alias)),
    path("services/<uuid:service_id>/merge/", resource(post=merge, delete=unmerge)),
]
