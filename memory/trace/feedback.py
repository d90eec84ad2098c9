"""Callers say what became of a result."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.db import transaction

from accounts.actor import Actor, Right
from foundation.lookup import find
from foundation.schema import Input, Line, Reply
from foundation.scrubbing import scrub
from memory.access_log import log_write
from memory.facts.queries import find_fact
from memory.models import Access, Feedback, Verdict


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


@transaction.atomic
def give_feedback(actor: Actor, new: NewFeedback) -> Feedback:
    """Anyone who can read may say so: it changes no fact, and `wrong` only queues an audit."""
    actor.require(Right.READ)
    new, _ = scrub(new)
    fact = find_fact(actor, new.memory_id)
    if new.recall_id:
        find(Access.objects.filter(project=actor.project), new.recall_id, "recall")
    log_write(actor, f"feedback: {new.verdict}", {fact.pk: fact.revision})
    return Feedback.objects.create(
        project=actor.project,
        memory=fact,
        recall_id=new.recall_id,
        verdict=new.verdict,
        reason=new.reason,
        actor_name=actor.name,
        session_id=actor.session_id,
    )


@transaction.atomic
def give_feedback_on_all(actor: Actor, each: Iterable[NewFeedback]) -> None:
    for new in each:
        give_feedback(actor, new)
