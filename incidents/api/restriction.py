from django.urls import path
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.schema import Reply
from incidents.models import Incident
from incidents.record.actions import restrict
from incidents.record.queries import surviving_incident
from incidents.record.schemas import Restriction


class RestrictionOut(Reply):
    restricted: bool
    members: list[str] = Field(description="Who may see it beside the leads and admins.")


def _present(incident: Incident) -> RestrictionOut:
    members = [member.user.email for member in restrict.named_members(incident)]
    return RestrictionOut(restricted=incident.restricted, members=members)


@endpoint(Right.READ)
def get_restriction(actor: Actor, incident_id: str) -> RestrictionOut:
    """Whether an incident is restricted, and to whom."""
    return _present(surviving_incident(actor, incident_id))


@endpoint(Right.WRITE)
def restrict_incident(actor: Actor, body: Restriction, incident_id: str) -> RestrictionOut:
    """Hide an incident from all but the leads, these members and yourself. It takes a person."""
    return _present(restrict.restrict_incident(actor, incident_id, body).value)


@endpoint(Right.LEAD)
def change_members(actor: Actor, body: Restriction, incident_id: str) -> RestrictionOut:
    """Name the members of a restricted incident anew."""
    return _present(restrict.change_members(actor, incident_id, body).value)


@endpoint(Right.LEAD)
def lift_restriction(actor: Actor, incident_id: str) -> RestrictionOut:
    """Let everyone in the project, and its agents, see the incident again."""
    return _present(restrict.lift_restriction(actor, incident_id).value)


urlpatterns = [
    path(
        "incidents/<str:incident_id>/restriction/",
        resource(
            get=get_restriction, post=restrict_incident, put=change_members, delete=lift_restriction
        ),
    )
]
