from uuid import UUID

from accounts.actor import Actor
from incidents.recall.answer import recall
from incidents.recall.replies import RecallReply
from incidents.recall.schemas import RecallRequest
from incidents.record.entries import entries_of
from incidents.record.queries import surviving_incident
from memory.models import Kind

_MOST_CHARACTERS = 4000


def precedents_for(actor: Actor, incident_id: UUID | str | int, limit: int = 5) -> RecallReply:
    """Recall by an incident's title and symptoms, leaving the incident itself out."""
    incident = surviving_incident(actor, incident_id)
    symptoms = [f.text for f in entries_of([incident])[incident.pk] if f.kind == Kind.SYMPTOM]
    query = "\n".join(dict.fromkeys([incident.title, *symptoms]))[:_MOST_CHARACTERS]
    return recall(actor, RecallRequest(query=query, limit=limit, exclude_thread=incident.pk))
