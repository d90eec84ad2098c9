from uuid import UUID

from django.urls import path
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Input, Name
from incidents.investigations.handover import Investigation, get_investigation
from incidents.investigations.precedents import precedents_for
from incidents.recall.replies import RecallReply
from incidents.record import actions, queries
from incidents.record.attempt_replies import AttemptOut, present_attempt, present_attempts
from incidents.record.queries import attempts_in, find_incident
from incidents.record.replies import IncidentOut, present_incident
from incidents.record.schemas import Closing, NewAttempt, Pause, Resume
from memory.access_log import log_read
from memory.facts.schemas import Reason
from memory.store.trust import verification_notice


class Few(Input):
    limit: int = Field(5, ge=1, le=100)


class Merge(Input):
    into: Name = Field(description="The incident that remains: its id, or a label such as INC-7.")


class RecordedAttempt(AttemptOut):
    redacted: list[str]
    change_id: UUID


class VerifiedAttempt(AttemptOut):
    message: str


@endpoint(Right.READ)
def investigation(actor: Actor, incident_id: str) -> Investigation:
    """Where it stands: the current hypothesis, what is ruled out, the next step and attempts."""
    return get_investigation(actor, incident_id)


@endpoint(Right.READ)
def precedents(actor: Actor, query: Few, incident_id: str) -> RecallReply:
    """Earlier incidents like this one, from its title and symptoms."""
    return precedents_for(actor, incident_id, query.limit)


@endpoint(Right.WRITE)
def pause(actor: Actor, body: Pause, incident_id: str) -> Investigation:
    """Pause an investigation and hand it over."""
    return get_investigation(actor, actions.pause_incident(actor, incident_id, body).value.pk)


@endpoint(Right.WRITE)
def resume(actor: Actor, query: Resume, incident_id: str) -> Investigation:
    """Take over a paused investigation, or reopen one."""
    return get_investigation(actor, actions.resume_incident(actor, incident_id, query).value.pk)


@endpoint(Right.WRITE)
def close(actor: Actor, body: Closing, incident_id: str) -> IncidentOut:
    """Close an investigation with an outcome and the attempt that resolved it."""
    return present_incident(actions.close_incident(actor, incident_id, body).value)


@endpoint(Right.WRITE)
def merge(actor: Actor, body: Merge, incident_id: str) -> IncidentOut:
    """Merge this incident into another."""
    return present_incident(actions.merge_incidents(actor, incident_id, body.into).value)


@endpoint(Right.WRITE)
def unmerge(actor: Actor, incident_id: str) -> IncidentOut:
    """Undo this incident's merge."""
    return present_incident(actions.unmerge_incident(actor, incident_id).value)


@endpoint(Right.READ)
def list_attempts(actor: Actor, query: Paging, incident_id: str) -> Page[AttemptOut]:
    """An incident's attempts in order, archived ones included."""
    incident = find_incident(actor, incident_id)
    log_read(actor, "list attempts", [], threads=[incident.pk])
    return paginate(attempts_in([incident.pk]), query, present_attempts)


@endpoint(Right.WRITE, status=201)
def record_attempt(actor: Actor, body: NewAttempt, incident_id: str) -> RecordedAttempt:
    """Record one try. Reusing an earlier fix adds to that fix's track record."""
    done = actions.record_attempt(actor, incident_id, body)
    return RecordedAttempt(
        **vars(present_attempt(done.value)), redacted=done.redacted, change_id=done.change_id
    )


@endpoint(Right.READ)
def get_attempt(actor: Actor, attempt_id: UUID) -> AttemptOut:
    """Read an attempt."""
    attempt = queries.find_attempt(actor, attempt_id)
    log_read(actor, "get attempt", attempt.facts)
    return present_attempt(attempt)


@endpoint(Right.WRITE)
def archive_attempt(actor: Actor, body: Reason, attempt_id: UUID) -> AttemptOut:
    """Take an attempt out of recall and the graph."""
    return present_attempt(actions.archive_attempt(actor, attempt_id, body.reason).value)


@endpoint(Right.WRITE)
def verify_attempt(actor: Actor, attempt_id: UUID) -> VerifiedAttempt:
    """Verify an attempt. With an agent's key this is a request, which waits for a lead."""
    attempt = present_attempt(actions.verify_attempt(actor, attempt_id).value)
    return VerifiedAttempt(**vars(attempt), message=verification_notice(actor))


urlpatterns = [
    path("incidents/<str:incident_id>/investigation/", resource(get=investigation)),
    path("incidents/<str:incident_id>/precedents/", resource(get=precedents)),
    path("incidents/<str:incident_id>/pause/", resource(post=pause)),
    path("incidents/<str:incident_id>/resume/", resource(post=resume)),
    path("incidents/<str:incident_id>/close/", resource(post=close)),
    path("incidents/<str:incident_id>/merge/", resource(post=merge, delete=unmerge)),
    path("incidents/<str:incident_id>/attempts/", resource(get=list_attempts, post=record_attempt)),
    path("attempts/<uuid:attempt_id>/", resource(get=get_attempt)),
    path("attempts/<uuid:attempt_id>/archive/", resource(post=archive_attempt)),
    path("attempts/<uuid:attempt_id>/verify/", resource(post=verify_attempt)),
]
