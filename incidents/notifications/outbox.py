"""Owes and sends deliveries. The job queue retries them; a Delivery is the log of how it went."""

from collections.abc import Callable, Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from foundation.encryption import unseal
from foundation.work.queue import Priority, enqueue
from foundation.work.retries import FailedTry, RetryPolicy
from incidents.models import Channel, Delivery, Destination, Notice
from incidents.notifications.channels import RETRY_WAITS, NotDelivered, send_by_email, send_to_slack
from incidents.notifications.messages import compose

# What cannot be chosen by itself goes to those who chose another notice.
_WANTED_AS = {Delivery.DELETION: Notice.AUDIT}


@transaction.atomic
def notify(project_id: UUID, notice: str, subject_id: UUID, *, reminder: bool = False) -> None:
    """Tell each destination that wants this notice, unless it has been told."""
    owed = []
    for destination in _wanting(project_id, Notice(_WANTED_AS.get(notice, notice))):
        delivery, is_new = Delivery.objects.get_or_create(
            destination=destination, notice=notice, subject_id=subject_id, is_reminder=reminder
        )
        owed += [delivery] if is_new else []
    owe(owed)


@transaction.atomic
def notify_of_assignments(project_id: UUID, audit_id: UUID) -> None:
    """Each time, unless the last such message has yet to go: it is worded when it is sent."""
    owed = []
    for destination in _wanting(project_id, Notice.AUDIT):
        this = {"destination": destination, "notice": Delivery.ASSIGNMENT, "subject_id": audit_id}
        if not Delivery.objects.filter(**this, status=Delivery.Status.PENDING).exists():
            owed.append(Delivery.objects.create(**this))
    owe(owed)


@transaction.atomic
def notify_of_news(project_id: UUID, alert_id: UUID) -> None:
    """For the Slack app's channels that were briefed on an alert, unless word has yet to go."""
    threaded = _wanting(project_id, Notice.BRIEFING).filter(channel=Channel.SLACK_APP)
    for destination in threaded:
        earlier = Delivery.objects.filter(destination=destination, subject_id=alert_id)
        if earlier.exists() and not earlier.filter(status=Delivery.Status.PENDING, attempts=0):
            this = {"destination": destination, "notice": Delivery.UPDATE, "subject_id": alert_id}
            owe([Delivery.objects.create(**this)])


def owe(deliveries: Iterable[Delivery]) -> None:
    for delivery in deliveries:
        destination = delivery.destination
        kind = "deliver_to_slack" if destination.channel == Channel.SLACK_APP else "deliver"
        enqueue(kind, [delivery.pk], Priority.DELIVER, destination.project_id)


def _wanting(project_id: UUID, notice: Notice) -> QuerySet[Destination]:
    return Destination.objects.filter(project=project_id, notices__contains=[notice])


def deliver(delivery_ids: list[str]) -> None:
    deliver_with(_send, delivery_ids)


def deliver_with(send: Callable[[Delivery], Delivery.Status], delivery_ids: list[str]) -> None:
    for delivery_id in delivery_ids:
        this = _pending(delivery_id)
        if delivery := this.select_related("destination__project").first():
            this.update(attempts=F("attempts") + 1)
            this.update(status=send(delivery), error="")


def _pending(delivery_id: str) -> QuerySet[Delivery]:
    return Delivery.objects.filter(pk=delivery_id, status=Delivery.Status.PENDING)


def _send(delivery: Delivery) -> Delivery.Status:
    message = compose(delivery)
    if message is None:
        return Delivery.Status.DROPPED
    send = send_to_slack if delivery.destination.channel == Channel.SLACK else send_by_email
    send(_address_of(delivery.destination), message)
    return Delivery.Status.SENT


def _address_of(destination: Destination) -> str:
    if address := unseal(destination.sealed_address):
        return address
    raise NotDelivered("The server's secret key changed; add this destination again.", retry=False)


def _log_failure(failed: FailedTry) -> None:
    error = str(failed.setback or "The worker failed while sending it.")
    if failed.next_try:
        _pending(failed.subject).update(error=error, due_at=failed.next_try)
    else:
        _pending(failed.subject).update(error=error, status=Delivery.Status.FAILED)


RETRY_POLICY = RetryPolicy(RETRY_WAITS, record=_log_failure)
