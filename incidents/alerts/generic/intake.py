"""Folds a generic source's deliveries, and holds those that its mapping cannot read yet."""

from datetime import datetime

from django.db import transaction
from django.db.models import F

from foundation.encryption import seal
from foundation.errors import Invalid, NotFound
from incidents.alerts.fold import fold, lock_alerts
from incidents.alerts.generic.document import Node, as_document, load_delivery
from incidents.alerts.generic.mapping import read_mapped
from incidents.alerts.generic.schemas import FieldMapping
from incidents.alerts.generic.sns import confirmation_in, is_from_sns, without_envelope_keys
from incidents.alerts.payloads import Signal
from incidents.models import Alert, AlertSource

MOST_HELD = 50


def mapping_of(source: AlertSource) -> FieldMapping | None:
    return FieldMapping.model_validate(source.mapping) if source.mapping else None


def take_delivery(source: AlertSource, raw: bytes, now: datetime) -> tuple[list[Alert], str]:
    """The alerts that it changed, and why it was held if it was."""
    body, row = load_delivery(raw), AlertSource.objects.filter(pk=source.pk)
    if confirmation := confirmation_in(body):
        row.update(sealed_confirmation=seal(confirmation))
        return [], ""
    if source.sealed_confirmation and is_from_sns(body):
        row.update(sealed_confirmation="")
    document = as_document(without_envelope_keys(body))
    with transaction.atomic():
        # A mapping that is saved meanwhile must either read this delivery or find it held.
        lock_alerts(source.project_id)
        if not (stored := list(row.values_list("mapping", flat=True))):
            raise NotFound("No such webhook.")
        source.mapping = stored[0]
        try:
            signals = _read(document, mapping_of(source), now)
        except Invalid as problem:
            _hold(source, document, problem.detail, now)
            return [], problem.detail
        row.filter(sample__isnull=True).update(sample=document)
        return fold(source, signals, now), ""


def release_held(source: AlertSource, now: datetime) -> int:
    """Folds those that can now be read, and counts them. Call it under `lock_alerts`."""
    mapping, signals, read = mapping_of(source), [], []
    for held in source.held_deliveries.order_by("id"):
        try:
            signals += _read(held.document, mapping, held.received_at)
            read.append(held.pk)
        except Invalid as problem:
            source.held_deliveries.filter(pk=held.pk).update(reason=problem.detail)
    # Together, so that an alert that is over already gets no briefing.
    fold(source, signals, now)
    source.held_deliveries.filter(pk__in=read).delete()
    return len(read)


def _read(document: Node, mapping: FieldMapping | None, now: datetime) -> list[Signal]:
    if mapping is None:
        raise Invalid("This source's fields have not been mapped yet.")
    return read_mapped(document, mapping, now)


def _hold(source: AlertSource, document: Node, reason: str, now: datetime) -> None:
    source.held_deliveries.create(document=document, reason=reason, received_at=now)
    # The oldest make room: without the newest, an alert that has ended would stay firing.
    surplus = source.held_deliveries.order_by("-id").values("pk")[MOST_HELD:]
    dropped, _ = source.held_deliveries.filter(pk__in=surplus).delete()
    AlertSource.objects.filter(pk=source.pk).update(sample=document, dropped=F("dropped") + dropped)
