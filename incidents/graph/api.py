from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from incidents.graph import related
from incidents.graph.related import Reach, RelatedAttempts, RelatedIncidents
from incidents.graph.shared import SharedPatterns, SharedQuery, shared_patterns


@endpoint(Right.READ)
def related_incidents(actor: Actor, query: Reach, incident_id: str) -> RelatedIncidents:
    """The incidents within `max_hops` links, each with the path that leads to it."""
    return related.related_to_incident(actor, incident_id, query)


@endpoint(Right.READ)
def related_attempts(actor: Actor, query: Reach, attempt_id: UUID) -> RelatedAttempts:
    """The attempts within `max_hops` links."""
    return related.related_to_attempt(actor, attempt_id, query)


@endpoint(Right.READ)
def shared(actor: Actor, query: SharedQuery) -> SharedPatterns:
    """Fixes that worked for an error category in other systems, and in projects that share."""
    return shared_patterns(actor, query)


urlpatterns = [
    path("incidents/<str:incident_id>/related/", resource(get=related_incidents)),
    path("attempts/<uuid:attempt_id>/related/", resource(get=related_attempts)),
    path("cross-project-patterns/", resource(get=shared)),
]
