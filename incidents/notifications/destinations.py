"""An admin's management of where notices go."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.log.entries import in_words, record, record_changes, values_of
from accounts.log.events import Event
from foundation.encryption import seal
from foundation.errors import Conflict, Invalid
from foundation.lookup import find
from foundation.schema import COMMAS, Input, Line, Name, Reply
from incidents.models import Channel, Delivery, Destination, Notice
from incidents.notifications.addresses import PrivateAddress, is_allowed
from incidents.notifications.outbox import owe

Notices = Annotated[list[Notice], COMMAS]


class NewDestination(Input):
    UNREDACTED = ("address",)

    name: Name
    channel: Channel
    address: Line = Field(description="The webhook's URL, never shown again, or an e-mail address.")
    notices: Notices = list(Notice)


class DestinationEdit(Input):
    name: Name | None = None
    notices: Notices | None = Field(None, description="An empty list silences it.")


class DestinationOut(Reply):
    id: UUID
    name: str
    channel: Channel
    shown_as: str
    notices: list[Notice]


class DeliveryOut(Reply):
    id: UUID
    destination: DestinationOut
    notice: str
    subject_id: UUID
    status: Delivery.Status
    attempts: int
    error: str
    created_at: datetime
    due_at: datetime = Field(description="While it is pending, when it is tried next.")


def destinations_of(actor: Actor) -> QuerySet[Destination]:
    actor.require(Right.ADMIN)
    return Destination.objects.filter(project=actor.project).order_by("created_at")


def deliveries_of(actor: Actor) -> QuerySet[Delivery]:
    deliveries = Delivery.objects.filter(destination__in=destinations_of(actor))
    return deliveries.select_related("destination").order_by("-created_at")


@transaction.atomic
def create_destination(actor: Actor, new: NewDestination) -> Destination:
    actor.require(Right.ADMIN)
    if new.channel == Channel.SLACK_APP:
        raise Invalid("to send through the Slack app, map a channel to it", field="channel")
    check = _checked_host if new.channel == Channel.SLACK else _checked_mailbox
    destination = Destination.objects.create(
        project=actor.project,
        name=new.name,
        channel=new.channel,
        shown_as=check(new.address),
        sealed_address=seal(new.address),
        notices=sorted(set(new.notices)),
    )
    detail = f"{_describe(destination)}, for {in_words(destination.notices)}"
    record(actor, Event.DESTINATION_CREATED, detail)
    return destination


@transaction.atomic
def edit_destination(actor: Actor, destination_id: UUID, edit: DestinationEdit) -> Destination:
    destination = find(destinations_of(actor), destination_id, "destination")
    before = values_of(destination, "name", "notices")
    destination.name = edit.name or destination.name
    if edit.notices is not None:
        destination.notices = sorted(set(edit.notices))
    destination.save(update_fields=["name", "notices"])
    record_changes(actor, Event.DESTINATION_CHANGED, before, destination, of=_describe(destination))
    return destination


@transaction.atomic
def delete_destination(actor: Actor, destination_id: UUID) -> DestinationOut:
    destination = find(destinations_of(actor), destination_id, "destination")
    gone = DestinationOut.model_validate(destination)
    destination.delete()
    record(actor, Event.DESTINATION_DELETED, _describe(destination))
    return gone


@transaction.atomic
def send_test(actor: Actor, destination_id: UUID) -> Delivery:
    destination = find(destinations_of(actor), destination_id, "destination")
    test = Delivery.objects.create(
        destination=destination, notice=Delivery.TEST, subject_id=uuid4()
    )
    owe([test])
    return test


@transaction.atomic
def retry_delivery(actor: Actor, delivery_id: UUID) -> Delivery:
    delivery = find(deliveries_of(actor).select_for_update(of=["self"]), delivery_id, "delivery")
    if delivery.status != Delivery.Status.FAILED:
        raise Conflict(f"Only a failed delivery can be retried; this one is {delivery.status}.")
    delivery.status, delivery.attempts, delivery.due_at = Delivery.Status.PENDING, 0, timezone.now()
    delivery.save()
    owe([delivery])
    return delivery


def _describe(destination: Destination) -> str:
    return f"“{destination.name}” ({destination.shown_as})"


def _checked_host(address: str) -> str:
    """A name is not looked up here: what counts is where it leads when a message is sent."""
    try:
        url = urlsplit(address)
        is_web = re.fullmatch(r"https?://[!-~]+", address) and url.port != 0
    except ValueError:
        is_web = False
    if not is_web or not url.hostname or url.username is not None:
        raise Invalid("must be an http or https URL without a user name", field="address")
    with suppress(ValueError):  # not an IP address
        if not is_allowed(url.hostname, settings.PRIVATE_DESTINATIONS):
            raise Invalid(str(PrivateAddress()), field="address")
    return url.hostname


def _checked_mailbox(address: str) -> str:
    try:
        validate_email(address)
    except ValidationError:
        raise Invalid("must be one e-mail address", field="address") from None
    if not settings.EMAIL_HOST:
        raise Invalid("the server has no mail server set up (PRECEDENT_SMTP_HOST)", field="channel")
    return address
