from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from memory.facts.replies import FactOut, present_facts
from memory.trace import queries
from memory.trace.feedback import FeedbackOut, NewFeedback, give_feedback
from memory.trace.history import RevisionOut, history_of, restore_revision
from memory.trace.queries import AccessDetail, AccessOut, AccessQuery, SessionOut


@endpoint(Right.READ)
def history(actor: Actor, query: Paging, memory_id: UUID) -> Page[RevisionOut]:
    """A fact's revisions, oldest first, with what each changed."""
    return paginate(history_of(actor, memory_id), query, list)


@endpoint(Right.WRITE)
def restore(actor: Actor, memory_id: UUID, number: int) -> FactOut:
    """Put a fact back as it was in one revision."""
    return present_facts([restore_revision(actor, memory_id, number).value])[0]


@endpoint(Right.READ, status=201)
def feedback(actor: Actor, body: NewFeedback) -> FeedbackOut:
    """Report a result as used, helpful or wrong. With `recall_id`, search learns from it."""
    given = give_feedback(actor, body)
    reply = FeedbackOut.model_validate(given.feedback)
    reply.cue_id = given.taught.value.pk if given.taught else None
    return reply


@endpoint(Right.READ)
def list_accesses(actor: Actor, query: AccessQuery) -> Page[AccessOut]:
    """The access log."""
    return queries.list_accesses(actor, query)


@endpoint(Right.READ)
def get_access(actor: Actor, access_id: UUID) -> AccessDetail:
    """One read or write with the facts as they were served. A `recall_id` is such an id."""
    return queries.get_access(actor, access_id)


@endpoint(Right.READ)
def list_sessions(actor: Actor, query: Paging) -> Page[SessionOut]:
    """Agent sessions, latest first."""
    return queries.list_sessions(actor, query)


@endpoint(Right.READ)
def get_session(actor: Actor, query: Paging, session_id: str) -> Page[AccessDetail]:
    """A session's reads and writes in order."""
    return queries.get_session(actor, session_id, query)


urlpatterns = [
    path("memories/<uuid:memory_id>/history/", resource(get=history)),
    path("memories/<uuid:memory_id>/history/<int:number>/restore/", resource(post=restore)),
    path("feedback/", resource(post=feedback)),
    path("accesses/", resource(get=list_accesses)),
    path("accesses/<uuid:access_id>/", resource(get=get_access)),
    path("sessions/", resource(get=list_sessions)),
    path("sessions/<path:session_id>/", resource(get=get_session)),
]
