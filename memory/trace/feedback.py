"""Callers say what became of a result."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db import transaction
from pydantic import Field

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.lookup import find
from foundation.schema import Input, Line, Reply
from memory.access_log import log_write
from memory.facts.queries import find_fact
from memory.facts.screen import open_searches
from memory.learning.actions import teach
from memory.models import Access, Cue, Feedback, Memory, Verdict
from memory.store.changes import begin_change
from memory.trace.queries import accesses_of


class NewFeedback(Input):
    memory_id: UUID
    verdict: Verdict
    recall_id: UUID | None = None
    reason: Line = ""


class FeedbackOut(Reply):
    id: UUID
    memory_id: UUID
    recall_id: UUID | None
    verdict: Verdict
    reason: str
    actor_name: str
    at: datetime
    cue_id: UUID | None = Field(None, description="What search has learned from this, if anything.")


@dataclass(frozen=True)
class Given:
    feedback: Feedback
    taught: Done[Cue] | None


@transaction.atomic
def give_feedback(actor: Actor, new: NewFeedback) -> Given:
    """Anyone who can read may say so: it changes no fact, and `wrong` queues an audit.

    With the search's id it also teaches search, unless it comes from a key that can only read.
    """
    actor.require(Right.READ)
    fact = find_fact(actor, new.memory_id)
    taught = None
    if new.recall_id:
        search = find(accesses_of(actor), new.recall_id, "recall")
        if new.verdict != Verdict.USED and (actor.can_write or actor.key is None):
            taught = _teach(actor, search, fact, Cue.Source(new.verdict))
    log_write(actor, f"feedback: {new.verdict}", {fact.pk: fact.revision})
    given = Feedback.objects.create(
        project=actor.project,
        memory=fact,
        recall_id=new.recall_id,
        verdict=new.verdict,
        reason=new.reason,
        actor_name=actor.name,
        session_id=actor.session_id,
    )
    return Given(given, taught)


def _teach(actor: Actor, search: Access, fact: Memory, source: Cue.Source) -> Done[Cue] | None:
    if not open_searches(actor.project, fact.thread_id).filter(pk=search.pk).exists():
        return None  # Everyone who sees the fact would read the words.
    with begin_change(replace(actor, right=Right.WRITE), "teach") as change:
        cue = teach(change, search.query, fact, source)
        return change.done(cue) if cue else None


@transaction.atomic
def give_feedback_on_all(actor: Actor, each: Iterable[NewFeedback]) -> None:
    for new in each:
        give_feedback(actor, new)
