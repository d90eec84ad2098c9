from uuid import UUID

from django.urls import path
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, paginate
from foundation.schema import Reply
from incidents.models import Incident
from incidents.record.queries import get_incident
from incidents.record.replies import IncidentBrief, present_briefs
from incidents.record.summary import Summary
from incidents.summaries.actions import confirm_summary
from incidents.summaries.queries import unconfirmed, with_source
from incidents.summaries.schemas import Confirmation, QueueQuery
from memory.access_log import log_read
from memory.models import Kind


class SourceText(Reply):
    memory_id: UUID
    kind: Kind
    text: str


class SummaryOut(Reply):
    label: str
    status: str
    summary: Summary
    none: list[str] = Field(description="The parts that a person said the source lacks.")
    source: list[SourceText] = Field(description="The entries, less those that only quote another.")
    version: str = Field(description="Send it when confirming.")


class ConfirmedSummary(SummaryOut):
    change_id: UUID


def _present(incident: Incident) -> SummaryOut:
    shown = with_source(incident)
    return SummaryOut(
        label=incident.label,
        status=incident.status,
        summary=shown.summary,
        none=shown.denied_parts,
        source=[SourceText(memory_id=f.pk, kind=Kind(f.kind), text=f.text) for f in shown.source],
        version=shown.version,
    )


@endpoint(Right.READ)
def list_unconfirmed(actor: Actor, query: QueueQuery) -> Page[IncidentBrief]:
    """The incidents whose summary a model had a hand in, and no person has confirmed."""
    page = paginate(unconfirmed(actor, query.queue), query, present_briefs)
    log_read(actor, "list incidents", [], threads=[incident.id for incident in page.results])
    return page


@endpoint(Right.READ)
def get_summary(actor: Actor, incident_id: str) -> SummaryOut:
    """An incident's summary, with the source that it quotes."""
    return _present(get_incident(actor, incident_id)[0])


@endpoint(Right.WRITE)
def confirm(actor: Actor, body: Confirmation, incident_id: str) -> ConfirmedSummary:
    """Confirm the words of a symptom, cause or fix, or that there is none. Needs a person's key."""
    done = confirm_summary(actor, incident_id, body)
    return ConfirmedSummary(**vars(_present(done.value)), change_id=done.change_id)


urlpatterns = [
    path("unconfirmed/", resource(get=list_unconfirmed)),
    path("incidents/<str:incident_id>/summary/", resource(get=get_summary)),
    path("incidents/<str:incident_id>/summary/confirm/", resource(post=confirm)),
]
