"""Owes, sends and retries deliveries. One that is waiting to be retried is no job, so a receiver
that is down neither holds up the worker nor shows as backlog."""

from datetime import timedelta
from uuid import UUID

from celery import shared_task
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from foundation.encryption import unseal
from foundation.work.queue import Priority, enqueue
from incidents.models import Channel, Delivery, Destination, Notice
from incidents.notifications.channels import NotDelivered, send_by_email, send_to_slack
from incidents.notifications.messages import compose

RETRY_AFTER = [timedelta(seconds=s) for s in (10, 30, 120, 600, 1800, 3600, 4 * 3600)]
# If the worker dies while sending, the delivery is due again after this long.
_LEASE = timedelta(minutes=2)


@transaction.atomic
def notify(project_id: UUID, notice: Notice, subject_id: UUID, *, reminder: bool = False) -> None:
    """Tell each destination that wants this notice, unless it has been told."""
    owed = []
    for destination in Destination.objects.filter(project=project_id, notices__contains=[notice]):
        delivery, is_new = Delivery.objects.get_or_create(
            destination=destination, notice=notice, subject_id=subject_id, is_reminder=reminder
        )
        owed += [delivery.pk] if is_new else []
    enqueue("deliver", owed, Priority.DELIVER)


def deliver(delivery_ids: list[str]) -> None:
    for delivery_id in delivery_ids:
        this = Delivery.objects.filter(pk=delivery_id)
        is_claimed = _due(this).update(attempts=F("attempts") + 1, due_at=timezone.now() + _LEASE)
        if is_claimed and (delivery := this.select_related("destination__project").first()):
            this.update(**_attempt(delivery))


@shared_task(name="incidents.notifications.retry_due")
def retry_due() -> None:
    enqueue("deliver", _due(Delivery.objects.all()).values_list("pk", flat=True), Priority.DELIVER)


def _due(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    return deliveries.filter(status=Delivery.Status.PENDING, due_at__lte=timezone.now())


def _attempt(delivery: Delivery) -> dict[str, object]:
    """The columns that record how it went."""
    if delivery.attempts > len(RETRY_AFTER) + 1:
        return {"status": Delivery.Status.FAILED, "error": "The worker failed while sending it."}
    message = compose(delivery)
    if message is None:
        return {"status": Delivery.Status.DROPPED, "error": ""}
    send = send_to_slack if delivery.destination.channel == Channel.SLACK else send_by_email
    try:
        send(_address_of(delivery.destination), message)
    except NotDelivered as failure:
        if not failure.retry or delivery.attempts > len(RETRY_AFTER):
            return {"status": Delivery.Status.FAILED, "error": str(failure)}
        asked = min(timedelta(seconds=failure.wait), RETRY_AFTER[-1])
        wait = max(RETRY_AFTER[delivery.attempts - 1], asked)
        return {"due_at": timezone.now() + wait, "error": str(failure)}
    return {"status": Delivery.Status.SENT, "error": ""}


def _address_of(destination: Destination) -> str:
    if address := unseal(destination.sealed_address):
        return address
    raise NotDelivered("The server's secret key changed; add this destination again.", retry=False)
