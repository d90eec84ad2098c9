"""An admin's setting up of a generic source."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from accounts.actor import Actor
from accounts.log.entries import record
from accounts.log.events import Event
from foundation.encryption import unseal
from foundation.errors import Invalid, Problem
from foundation.lookup import find
from incidents.alerts.fold import lock_alerts
from incidents.alerts.generic.document import as_document, load_delivery
from incidents.alerts.generic.guess import guess_mapping
from incidents.alerts.generic.intake import mapping_of, release_held
from incidents.alerts.generic.mapping import preview
from incidents.alerts.generic.schemas import FieldMapping, MappingOut, MappingPreview, SavedMapping
from incidents.alerts.generic.sns import without_envelope_keys
from incidents.alerts.sources import describe_source, sources_of
from incidents.models import AlertSource, Sender


def find_generic(actor: Actor, source_id: UUID) -> AlertSource:
    return find(sources_of(actor).filter(kind=Sender.GENERIC), source_id, "generic source")


def present_mapping(source: AlertSource) -> MappingOut:
    reasons = list(source.held_deliveries.order_by("-id").values_list("reason", flat=True))
    return MappingOut(
        mapping=mapping_of(source),
        suggested=None if source.sample is None else guess_mapping(source.sample),
        sample=source.sample,
        held=len(reasons),
        held_because=reasons[0] if reasons else "",
        dropped=source.dropped,
        confirmation_url=unseal(source.sealed_confirmation),
    )


def preview_mapping(actor: Actor, source_id: UUID, mapping: FieldMapping) -> MappingPreview:
    return preview(find_generic(actor, source_id).sample, mapping, timezone.now())


@transaction.atomic
def save_mapping(actor: Actor, source_id: UUID, mapping: FieldMapping) -> SavedMapping:
    """It must fit the sample, if there is one. Deliveries that were held are then read."""
    now = timezone.now()
    lock_alerts(actor.project.pk)
    source = find_generic(actor, source_id)
    for part, error in preview(source.sample, mapping, now).errors.items():
        raise Invalid(error, field=part)
    source.mapping = mapping.model_dump()
    source.save(update_fields=["mapping"])
    _record_change(actor, source, "its mapping was saved")
    released = release_held(source, now)
    return SavedMapping(**vars(present_mapping(source)), released=released)


@transaction.atomic
def set_sample(actor: Actor, source_id: UUID, body: bytes) -> MappingOut:
    """A sample makes no alert."""
    source = find_generic(actor, source_id)
    try:
        source.sample = as_document(without_envelope_keys(load_delivery(body)))
    except Problem as problem:
        raise type(problem)(problem.detail, field="sample") from None
    source.save(update_fields=["sample"])
    _record_change(actor, source, "its sample was replaced")
    return present_mapping(source)


@transaction.atomic
def discard_deliveries(actor: Actor, source_id: UUID) -> MappingOut:
    """Those that are held, and the sample."""
    lock_alerts(actor.project.pk)
    source = find_generic(actor, source_id)
    source.held_deliveries.all().delete()
    source.sample, source.dropped = None, 0
    source.save(update_fields=["sample", "dropped"])
    _record_change(actor, source, "its sample and held deliveries were discarded")
    return present_mapping(source)


def _record_change(actor: Actor, source: AlertSource, what: str) -> None:
    record(actor, Event.SOURCE_CHANGED, f"{describe_source(source)}: {what}")
