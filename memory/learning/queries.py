from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from pydantic import Field

from accounts.actor import Actor
from foundation.lookup import find
from foundation.pagination import Paging
from foundation.schema import Reply
from memory.facts.queries import threads_within
from memory.facts.screen import screened
from memory.models import Cue


class CueQuery(Paging):
    thread_id: UUID | None = Field(None, description="An incident's id.")
    memory_id: UUID | None = Field(None, description="A fact outside any incident.")
    include_forgotten: bool = False


class CueOut(Reply):
    id: UUID
    thread_id: UUID | None
    memory_id: UUID | None
    text: str
    effect: Cue.Effect
    source: Cue.Source
    actor_name: str
    at: datetime


def _cues_of(actor: Actor) -> QuerySet[Cue]:
    cues = Cue.objects.filter(project=actor.project).exclude(text="")
    return screened(actor, cues, "thread", "memory__thread")


def find_cue(actor: Actor, cue_id: UUID) -> Cue:
    return find(_cues_of(actor), cue_id, "cue")


def filter_cues(actor: Actor, query: CueQuery) -> QuerySet[Cue]:
    cues = _cues_of(actor).order_by("-at")
    if query.thread_id:
        cues = cues.filter(thread__in=threads_within(actor.project.pk, query.thread_id))
    if query.memory_id:
        cues = cues.filter(memory=query.memory_id)
    return cues if query.include_forgotten else cues.exclude(effect=Cue.Effect.FORGOTTEN)
