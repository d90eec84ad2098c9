"""Reads the administration log."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.log.events import OF_RESTRICTIONS, Event
from accounts.log.exports import logged_download
from accounts.models import AdminLogEntry
from foundation.downloads import CSV, Download
from foundation.errors import NotFound
from foundation.pagination import Page, Paging, paginate
from foundation.schema import COMMAS, Bound, Input, Label, Moment, Reply
from foundation.spreadsheets import Row, write_csv

_COLUMNS = {
    "at": "When",
    "event": "Event",
    "detail": "Detail",
    "actor_name": "Who",
    "actor_email": "E-mail",
    "key_prefix": "Key",
    "channel": "Channel",
    "address": "Address",
}


class AdminLogFilter(Input):
    UNREDACTED = ("person",)

    event: Annotated[list[Event], COMMAS] = []
    person: Label = Field(
        "",
        description="Part of a name, an e-mail address or a key's prefix: by them or about them.",
    )
    after: Bound | None = None
    before: Bound | None = None


class AdminLogQuery(AdminLogFilter, Paging):
    pass


class AdminLogEntryReply(Reply):
    id: UUID
    at: Moment
    event: str
    detail: str
    actor_name: str
    actor_email: str = Field(description="Empty for an agent's key and for the operator.")
    key_prefix: str
    channel: str
    address: str | None


def list_entries(actor: Actor, query: AdminLogQuery) -> Page[AdminLogEntryReply]:
    entries = _entries_of(actor, query)
    return paginate(entries, query, lambda rows: list(map(AdminLogEntryReply.model_validate, rows)))


def export_entries(actor: Actor, filters: AdminLogFilter) -> Download:
    write = partial(write_csv, rows=as_rows(_entries_of(actor, filters)))
    name = f"{actor.project.slug}-admin-log.csv"
    return logged_download(actor, "The administration log, as CSV", name, CSV, write)


def as_rows(entries: QuerySet[AdminLogEntry], **more_columns: str) -> Iterator[Row]:
    columns = _COLUMNS | more_columns
    yield list(columns.values())
    yield from entries.values_list(*columns).iterator(chunk_size=1000)


def entries_on_server(slug: str | None) -> QuerySet[AdminLogEntry]:
    """For the operator: all of them, or those of every project that has ever had this address."""
    entries = AdminLogEntry.objects.order_by("-at", "id")
    if slug is None:
        return entries
    own = entries.filter(place=slug, organisation_id=None).order_by().distinct()
    if not (ids := [project for (project,) in own.values_list("project_ids", flat=True)]):
        raise NotFound(f"The log has nothing of a project with the address /p/{slug}/.")
    return entries.filter(project_ids__overlap=ids)


def _entries_of(actor: Actor, filters: AdminLogFilter) -> QuerySet[AdminLogEntry]:
    actor.require(Right.ADMIN)
    project = actor.project
    entries = AdminLogEntry.objects.filter(
        Q(project_ids__contains=[project.pk]) | Q(organisation_id=project.organisation_id)
    )
    if not actor.is_person:
        entries = entries.exclude(event__in=OF_RESTRICTIONS)
    if filters.event:
        entries = entries.filter(event__in=filters.event)
    if who := filters.person:
        by = Q(actor_name__icontains=who) | Q(actor_email__icontains=who)
        entries = entries.filter(by | Q(key_prefix__contains=who) | Q(detail__icontains=who))
    if filters.after:
        entries = entries.filter(at__gte=filters.after)
    if filters.before:
        entries = entries.filter(at__lt=filters.before)
    return entries.order_by("-at", "id")
