"""Drafts are never recalled, but one that matches is worth a mention."""

from uuid import UUID

from accounts.actor import Actor
from foundation.rows import fetch
from foundation.schema import Reply
from incidents.recall.matches import is_weak
from incidents.recall.schemas import RecallRequest
from incidents.record.queries import load_incidents
from memory.models import State
from memory.search.engine import rank

_MOST = 3
_ANY_DRAFT = "SELECT 1 FROM memory_thread WHERE project_id = %s AND state = 'draft' LIMIT 1"


class DraftMention(Reply):
    id: UUID
    number: int
    label: str
    title: str


def matching_drafts(actor: Actor, request: RecallRequest) -> list[DraftMention]:
    if request.state or request.as_of or not fetch(_ANY_DRAFT, actor.project.pk):
        return []
    filters = request.as_filter().model_copy(update={"state": [State.DRAFT]})
    hits = rank(actor, request.query, filters, _MOST).threads
    ids = [hit.thread_id for hit in hits if not is_weak(hit.score)]
    found = load_incidents([actor.project.pk], ids)
    return [DraftMention.model_validate(found[pk]) for pk in ids if pk in found]
