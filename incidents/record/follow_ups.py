"""Follow-ups as they are read, and as callers see them."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import Annotated
from urllib.parse import urlsplit
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import Field

from accounts.actor import Actor
from foundation.lookup import find
from foundation.pagination import Paging
from foundation.schema import COMMAS, Name, Reply
from incidents.extract.action_item import ActionItem
from incidents.models import FollowUp
from incidents.record.queries import surviving_incident
from memory.facts.filters import service_condition
from memory.facts.queries import facts_of
from memory.facts.screen import screened
from memory.models import Basis, Kind, Memory, Origin, Revision, State
from memory.text.references import Reference, link_for

_IN_FORCE = Q(fact__state=State.CURRENT, fact__kind=Kind.NEXT_STEP)


class FollowUpQuery(Paging):
    status: Annotated[list[FollowUp.Status], COMMAS] = []
    incident: Name | None = Field(None, description="Its id, or a label such as INC-7.")
    service: Name | None = None
    owner: Name | None = Field(None, description="Any part of the name.")
    overdue: bool = False


class FollowUpOut(Reply):
    id: UUID = Field(description="Also that of the fact which holds its words.")
    text: str
    owner: str
    status: FollowUp.Status
    due: date | None
    overdue: bool
    ticket: str
    ticket_url: str | None
    note: str
    incident_id: UUID
    incident_label: str
    incident_title: str
    incident_occurred_at: datetime

    @property
    def incident_number(self) -> int:
        return int(self.incident_label.removeprefix("INC-"))

    @property
    def ticket_name(self) -> str:
        if "://" not in self.ticket:
            return self.ticket
        # `urlsplit` refuses a host in brackets, as an erased one is.
        path = urlsplit(self.ticket.replace("[", "").replace("]", "")).path
        last = path.rstrip("/").rpartition("/")[2][:30]
        return f"#{last}" if last.isdigit() else last or "Ticket"

    @property
    def line(self) -> str:
        """For a notice."""
        due = f"due {self.due}" if self.due else ""
        about = [self.incident_label, self.owner or "no owner", due, self.ticket_name]
        return f"{self.text} ({', '.join(filter(None, about))})"


def _in_force() -> QuerySet[FollowUp]:
    rows = FollowUp.objects.filter(_IN_FORCE, fact__thread__label__startswith="INC-")
    rows = rows.select_related("project", "fact__thread").defer("fact__thread__filed_text")
    return rows.order_by("-fact__thread__occurred_at", "fact__recorded_at", "fact__position")


def follow_ups_of(actor: Actor) -> QuerySet[FollowUp]:
    return screened(actor, _in_force().filter(project=actor.project), "fact__thread")


def follow_ups_in(incident_ids: Collection[UUID]) -> QuerySet[FollowUp]:
    """For incidents that a query scoped to the project has found."""
    return _in_force().filter(fact__thread__in=incident_ids)


def open_follow_ups_in(incident_ids: Collection[UUID]) -> list[FollowUpOut]:
    return present_follow_ups(list(follow_ups_in(incident_ids).filter(status=FollowUp.Status.OPEN)))


def still_open(follow_up_ids: Collection[UUID]) -> list[FollowUpOut]:
    rows = _in_force().filter(pk__in=follow_up_ids, status=FollowUp.Status.OPEN)
    return present_follow_ups(list(rows.filter(fact__thread__restricted=False)))


def as_lines(incident_ids: Collection[UUID]) -> dict[UUID, str]:
    """Each follow-up's words with its fields, as an import reads them back."""
    lines = {}
    for row in follow_ups_in(incident_ids):
        due, notes = str(row.due or ""), tuple(row.note.split("; "))
        item = ActionItem(row.fact.text, row.owner, due, row.status, row.ticket, notes)
        lines[row.pk] = item.as_line()
    return lines


def find_follow_up(actor: Actor, follow_up_id: UUID | str) -> FollowUp:
    return find(follow_ups_of(actor), follow_up_id, "follow-up")


def filter_follow_ups(actor: Actor, query: FollowUpQuery) -> QuerySet[FollowUp]:
    """Those that are due first come first, and then those of the latest incident."""
    rows = follow_ups_of(actor)
    if query.status:
        rows = rows.filter(status__in=query.status)
    if query.service:
        rows = rows.filter(service_condition(query.service, "fact__service"))
    if query.owner:
        rows = rows.filter(owner__icontains=query.owner)
    if query.overdue:
        rows = rows.filter(status=FollowUp.Status.OPEN, due__lt=timezone.now().date())
    if query.incident:
        return rows.filter(fact__thread=surviving_incident(actor, query.incident))
    return rows.order_by(F("due").asc(nulls_last=True), *rows.query.order_by, "pk")


def untracked_action_items(actor: Actor) -> QuerySet[Memory]:
    """Next steps that a write-up or a closeout left, and that are not follow-ups."""
    closeouts = Revision.objects.filter(memory=OuterRef("pk"), number=1, operation="closeout")
    steps = facts_of(actor).filter(kind=Kind.NEXT_STEP, state=State.CURRENT, follow_up=None)
    steps = steps.filter(thread__is_open=False, thread__label__startswith="INC-")
    return steps.filter(Q(origin=Origin.FILED) | Exists(closeouts)).exclude(basis=Basis.INFERRED)


def present_follow_ups(rows: Sequence[FollowUp]) -> list[FollowUpOut]:
    today = timezone.now().date()
    return [_present(row, today) for row in rows]


def _present(row: FollowUp, today: date) -> FollowUpOut:
    incident = row.fact.thread
    assert incident is not None
    return FollowUpOut(
        id=row.pk,
        text=row.fact.text,
        owner=row.owner,
        status=FollowUp.Status(row.status),
        due=row.due,
        overdue=row.status == FollowUp.Status.OPEN and row.due is not None and row.due < today,
        ticket=row.ticket,
        ticket_url=link_for(Reference("ticket", row.ticket), row.project.repository_url),
        note=row.note,
        incident_id=incident.pk,
        incident_label=incident.label,
        incident_title=incident.title,
        incident_occurred_at=incident.occurred_at,
    )
