from typing import Literal
from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.done import Done
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Input, Name, Reply
from foundation.work.health import degraded_parts
from incidents.api.facts import DeletedOut, When
from incidents.models import Incident
from incidents.record import actions
from incidents.record.actions.entries import add_entries
from incidents.record.actions.file import file_incident
from incidents.record.history import IncidentChange, incident_history
from incidents.record.queries import IncidentQuery, filter_incidents, get_incident, open_alongside
from incidents.record.replies import (
    IncidentBrief,
    IncidentOut,
    present_briefs,
    present_incident,
    present_incidents,
)
from incidents.record.schemas import IncidentEdit, Lessons, NewIncident
from memory.access_log import log_read
from memory.facts.schemas import Reason


class SavedIncident(IncidentOut):
    redacted: list[str]
    degraded: list[str]
    change_id: UUID

    @staticmethod
    def of(done: Done[Incident]) -> "SavedIncident":
        return SavedIncident(
            **vars(present_incident(done.value)),
            redacted=done.redacted,
            degraded=degraded_parts(),
            change_id=done.change_id,
        )


class FiledIncident(SavedIncident):
    # False when an earlier filing with this external id was updated.
    created: bool
    # Other open incidents on the service: if one is the same outage, merge this into it.
    open_on_service: list[IncidentBrief]


class Relation(Input):
    incident: Name
    type: Literal["related_to", "recurrence_of"] = "related_to"


class Unlinked(Reply):
    removed: int


@endpoint(Right.WRITE, status=201)
def file(actor: Actor, body: NewIncident) -> FiledIncident:
    """File an incident. A title is enough; a repeated `external_id` updates."""
    done = file_incident(actor, body)
    return FiledIncident(
        **vars(SavedIncident.of(done.map(lambda filed: filed.incident))),
        created=done.value.created,
        open_on_service=present_briefs(open_alongside(actor, done.value.incident)),
    )


@endpoint(Right.READ)
def list_incidents(actor: Actor, query: IncidentQuery) -> Page[IncidentOut]:
    """List incidents."""
    page = paginate(filter_incidents(actor, query), query, present_incidents)
    log_read(actor, "list incidents", [], threads=[incident.id for incident in page.results])
    return page


@endpoint(Right.READ)
def get(actor: Actor, query: When, incident_id: str) -> IncidentOut:
    """Read an incident by its id, or by a label such as INC-42."""
    return present_incident(get_incident(actor, incident_id, **query.given())[0], query.as_of)


@endpoint(Right.READ)
def history(actor: Actor, query: Paging, incident_id: str) -> Page[IncidentChange]:
    """Each change to an incident's fields, entries and links, oldest first."""
    return paginate(incident_history(actor, incident_id), query, list)


@endpoint(Right.WRITE)
def edit(actor: Actor, body: IncidentEdit, incident_id: str) -> SavedIncident:
    """Edit an incident. Entries follow the service, environment, time and topics they inherited."""
    return SavedIncident.of(actions.edit_incident(actor, incident_id, body))


@endpoint(Right.WRITE)
def extend(actor: Actor, body: Lessons, incident_id: str) -> SavedIncident:
    """Add entries to an incident."""
    return SavedIncident.of(add_entries(actor, incident_id, body).map(lambda each: each.incident))


@endpoint(Right.WRITE)
def delete(actor: Actor, incident_id: str) -> DeletedOut:
    """Delete an incident with its entries; it can be restored."""
    return DeletedOut.of(actions.delete_incident(actor, incident_id))


@endpoint(Right.WRITE)
def archive(actor: Actor, body: Reason, incident_id: str) -> IncidentOut:
    """Take an incident and its entries out of recall."""
    return present_incident(actions.archive_incident(actor, incident_id, body.reason).value)


@endpoint(Right.WRITE)
def restore(actor: Actor, incident_id: str) -> IncidentOut:
    """Make a deleted, archived or draft incident current."""
    return present_incident(actions.restore_incident(actor, incident_id).value)


@endpoint(Right.WRITE)
def relate(actor: Actor, body: Relation, incident_id: str) -> IncidentOut:
    """Link an incident to another."""
    actions.relate(actor, incident_id, body.incident, body.type)
    return present_incident(get_incident(actor, incident_id)[0])


@endpoint(Right.WRITE)
def unrelate(actor: Actor, incident_id: str, other_id: str) -> Unlinked:
    """Remove the links that people drew between two incidents."""
    return Unlinked(removed=actions.unrelate(actor, incident_id, other_id).value)


urlpatterns = [
    path("incidents/", resource(get=list_incidents, post=file)),
    path("incidents/<str:incident_id>/", resource(get=get, patch=edit, delete=delete)),
    path("incidents/<str:incident_id>/history/", resource(get=history)),
    path("incidents/<str:incident_id>/entries/", resource(post=extend)),
    path("incidents/<str:incident_id>/archive/", resource(post=archive)),
    path("incidents/<str:incident_id>/restore/", resource(post=restore)),
    path("incidents/<str:incident_id>/links/", resource(post=relate)),
    path("incidents/<str:incident_id>/links/<str:other_id>/", resource(delete=unrelate)),
]
