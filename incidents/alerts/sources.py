"""An admin's management of incoming webhooks."""

import secrets
from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Count, QuerySet
from django.urls import reverse
from pydantic import Field, StringConstraints

from accounts.actor import Actor, Right
from accounts.log.entries import record, record_changes, values_of
from accounts.log.events import Event
from foundation.encryption import seal, unseal
from foundation.errors import Invalid
from foundation.lookup import find
from foundation.schema import Input, Name, Reply
from incidents.models import AlertSource, Opens, Sender

Secret = Annotated[str, StringConstraints(strip_whitespace=True, min_length=16, max_length=500)]
# These make the secret themselves, once they have been given the URL.
_SIGNERS = (Sender.PAGERDUTY, Sender.SENTRY)


class NewSource(Input):
    name: Name
    kind: Sender
    opens_investigation: Opens = Opens.NEVER


class SourceEdit(Input):
    name: Name | None = None
    opens_investigation: Opens | None = None


class NewSecret(Input):
    UNREDACTED = ("secret",)

    secret: Secret | None = Field(
        None, description="PagerDuty's or Sentry's own; otherwise one is made."
    )


class SourceOut(Reply):
    id: UUID
    name: str
    kind: Sender
    opens_investigation: Opens
    url: str
    # Until it has a secret, it asks its sender to try again later.
    needs_secret: bool
    # A generic source holds the deliveries that it has no mapping for, or that do not fit it.
    needs_mapping: bool
    held: int
    # Amazon SNS is waiting for its subscription to be confirmed.
    needs_confirmation: bool
    last_received_at: datetime | None


class IssuedSource(SourceOut):
    secret: str | None = Field(description="A secret that was made here. It is shown only now.")


def sources_of(actor: Actor) -> QuerySet[AlertSource]:
    actor.require(Right.ADMIN)
    sources = AlertSource.objects.filter(project=actor.project).defer("sample")
    return sources.annotate(held=Count("held_deliveries")).order_by("created_at")


def present_source(source: AlertSource) -> SourceOut:
    return SourceOut(
        id=source.pk,
        name=source.name,
        kind=Sender(source.kind),
        opens_investigation=Opens(source.opens_investigation),
        url=settings.PUBLIC_URL + reverse("alert-webhook", args=[source.pk]),
        needs_secret=not unseal(source.sealed_secret),
        needs_mapping=source.kind == Sender.GENERIC and not source.mapping,
        held=getattr(source, "held", 0),
        needs_confirmation=bool(unseal(source.sealed_confirmation)),
        last_received_at=source.last_received_at,
    )


def describe_source(source: AlertSource) -> str:
    return f"“{source.name}” ({source.kind})"


@transaction.atomic
def create_source(actor: Actor, new: NewSource) -> IssuedSource:
    actor.require(Right.ADMIN)
    source = AlertSource.objects.create(project=actor.project, **new.model_dump())
    record(actor, Event.SOURCE_CREATED, describe_source(source))
    return _store(source, made=None if new.kind in _SIGNERS else _make_secret())


@transaction.atomic
def set_secret(actor: Actor, source_id: UUID, new: NewSecret) -> IssuedSource:
    """The old secret stops working at once."""
    source = find(sources_of(actor), source_id, "source")
    if new.secret:
        source.sealed_secret = seal(new.secret)
    elif source.kind == Sender.PAGERDUTY:
        raise Invalid("paste the signing secret that PagerDuty showed", field="secret")
    record(actor, Event.SOURCE_CHANGED, f"{describe_source(source)}: its secret was replaced")
    return _store(source, made=None if new.secret else _make_secret())


@transaction.atomic
def edit_source(actor: Actor, source_id: UUID, edit: SourceEdit) -> AlertSource:
    source = find(sources_of(actor), source_id, "source")
    before = values_of(source, "name", "opens_investigation")
    source.name = edit.name or source.name
    source.opens_investigation = edit.opens_investigation or source.opens_investigation
    source.save(update_fields=["name", "opens_investigation"])
    record_changes(actor, Event.SOURCE_CHANGED, before, source, of=describe_source(source))
    return source


@transaction.atomic
def delete_source(actor: Actor, source_id: UUID) -> SourceOut:
    """Its alerts stay."""
    source = find(sources_of(actor), source_id, "source")
    gone = present_source(source)
    source.delete()
    record(actor, Event.SOURCE_DELETED, describe_source(source))
    return gone


def _make_secret() -> str:
    return f"whsec_{secrets.token_hex(24)}"  # a prefix that redaction knows


def _store(source: AlertSource, made: str | None) -> IssuedSource:
    if made:
        source.sealed_secret = seal(made)
    source.save(update_fields=["sealed_secret"])
    return IssuedSource(**vars(present_source(source)), secret=made)
