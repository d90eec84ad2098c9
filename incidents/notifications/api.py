from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from incidents.notifications import destinations
from incidents.notifications.destinations import (
    DeliveryOut,
    DestinationEdit,
    DestinationOut,
    NewDestination,
)


@endpoint(Right.ADMIN)
def list_destinations(actor: Actor, query: Paging) -> Page[DestinationOut]:
    """Where briefings, closeout reminders and audits are sent."""
    rows = destinations.destinations_of(actor)
    return paginate(rows, query, lambda page: list(map(DestinationOut.model_validate, page)))


@endpoint(Right.ADMIN, status=201)
def create_destination(actor: Actor, body: NewDestination) -> DestinationOut:
    """Add a Slack-compatible webhook or an e-mail address."""
    return DestinationOut.model_validate(destinations.create_destination(actor, body))


@endpoint(Right.ADMIN)
def edit_destination(actor: Actor, destination_id: UUID, body: DestinationEdit) -> DestinationOut:
    """Rename a destination, or choose what it gets."""
    return DestinationOut.model_validate(destinations.edit_destination(actor, destination_id, body))


@endpoint(Right.ADMIN)
def delete_destination(actor: Actor, destination_id: UUID) -> DestinationOut:
    """Remove a destination, with its deliveries."""
    return destinations.delete_destination(actor, destination_id)


@endpoint(Right.ADMIN, status=202)
def send_test_message(actor: Actor, destination_id: UUID) -> DeliveryOut:
    """Queue a test message. The list of deliveries says how it went."""
    return DeliveryOut.model_validate(destinations.send_test(actor, destination_id))


@endpoint(Right.ADMIN)
def list_deliveries(actor: Actor, query: Paging) -> Page[DeliveryOut]:
    """Messages sent, owed and given up on, newest first."""
    rows = destinations.deliveries_of(actor)
    return paginate(rows, query, lambda page: list(map(DeliveryOut.model_validate, page)))


@endpoint(Right.ADMIN, status=202)
def retry_delivery(actor: Actor, delivery_id: UUID) -> DeliveryOut:
    """Try a failed delivery again."""
    return DeliveryOut.model_validate(destinations.retry_delivery(actor, delivery_id))


urlpatterns = [
    path("destinations/", resource(get=list_destinations, post=create_destination)),
    path(
        "destinations/<uuid:destination_id>/",
        resource(patch=edit_destination, delete=delete_destination),
    ),
    path("destinations/<uuid:destination_id>/test/", resource(post=send_test_message)),
    path("deliveries/", resource(get=list_deliveries)),
    path("deliveries/<uuid:delivery_id>/retry/", resource(post=retry_delivery)),
]
