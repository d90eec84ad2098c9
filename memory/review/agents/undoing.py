"""Takes back all that a key or a session did, newest first, one change to a transaction."""

import time
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q, Sum
from django.utils import timezone
from pydantic import Field

from accounts.actor import Actor, Right, actor_for_user
from accounts.log.entries import record
from accounts.log.events import Event
from foundation.errors import Conflict, Invalid, NotFound
from foundation.schema import Reply
from foundation.work.queue import Priority, enqueue
from memory.models import KeyChange
from memory.review.agents.activity import Work, changes_in, find_key
from memory.search.index import index_cues
from memory.store.changes import UNDO_WORK, begin_change
from memory.store.undo import PATTERN, PLAIN_OPERATIONS, revert
from precedent_client.phrases import counted

_MERGES = ("merge incidents", "unmerge incidents")
# The rest, such as a review decision or a merge of services, take a lead's right to begin with.
# They keep records of their own, and are undone where they were made.
REVERSIBLE = (
    *(*PLAIN_OPERATIONS, *_MERGES, PATTERN, "import", "import undone", "investigate", "reuse"),
    *("bulk archive", "bulk retag", "bulk verify", "undo bulk", "decline verification"),
)
_TURN_SECONDS = 2


class WorkUndone(Reply):
    change_id: UUID = Field(description="Undoing this change brings the work back.")
    undone: int
    pending: int = Field(description="Changes that the worker goes on to undo.")
    stayed: int = Field(description="Items that stay, since someone else had changed them.")
    left: int = Field(description="Changes that are undone where they were made.")


def undo_work(actor: Actor, work: Work) -> WorkUndone:
    actor.require_person(Right.LEAD)
    assert actor.user is not None
    if not (work.key_id or work.session_id):
        raise Invalid("name a key or a session", field="key_id")
    undo_id, standing = uuid4(), changes_in(actor, work).filter(undo_id=None)
    with transaction.atomic():
        claim = {"undo_id": undo_id, "undone_by": actor.name, "announced": False, "answered": True}
        if not (claimed := standing.filter(operation__in=REVERSIBLE).update(**claim)):
            raise Conflict("There is nothing to undo; someone may have done it already.")
        whose = f"the key {find_key(actor, work.key_id).prefix}…" if work.key_id else "one session"
        record(actor, Event.AGENT_CHANGES_UNDONE, f"{counted(claimed, 'change')} of {whose}")
        # The worker finishes whatever this request does not get to.
        enqueue("undo_work", [f"{undo_id} {actor.user.pk}"], Priority.IMPORT, actor.project.pk)
    _take_turn(actor, undo_id)
    counts = KeyChange.objects.filter(project=actor.project, undo_id=undo_id).aggregate(
        undone=Count("undone_at"), pending=Count("pk", filter=Q(undone_at=None)), all=Sum("stayed")
    )
    return WorkUndone(**counts, change_id=undo_id, stayed=counts["all"], left=standing.count())


def accept_deletion(actor: Actor, key_id: UUID) -> int:
    """The deletion was meant. Returns how many changes it was made of."""
    actor.require_person(Right.LEAD)
    announced = changes_in(actor, Work(key_id=key_id, large_deletion=True))
    if not (count := announced.update(announced=False, answered=True)):
        raise NotFound("This key has no large deletion. Someone may have answered it already.")
    return count


def go_on_undoing(subjects: list[str]) -> None:
    """The worker's handler. Each subject is the id of an undoing, and of the lead who asked."""
    for subject in subjects:
        undo_id, user_id = subject.split()
        owed = KeyChange.objects.filter(undo_id=undo_id, undone_at=None)
        if first := owed.select_related("project").first():
            actor = actor_for_user(User.objects.get(pk=user_id), first.project)
            if not (actor and actor.can_lead):
                owed.update(undo_id=None, undone_by="")  # Another lead can ask again.
            elif _take_turn(actor, UUID(undo_id)):
                enqueue("undo_work", [subject], Priority.IMPORT, first.project_id)


def _take_turn(actor: Actor, undo_id: UUID) -> bool:
    """Whether work may be left."""
    owed = KeyChange.objects.filter(project=actor.project, undo_id=undo_id, undone_at=None)
    deadline = time.monotonic() + _TURN_SECONDS
    while True:
        with begin_change(
            actor, UNDO_WORK, "An agent's work was undone", change_id=undo_id
        ) as change:
            if (made := owed.order_by("-at").first()) is None:
                return False
            made.stayed = revert(change, made.pk, skip_changed=True).skipped
            made.undone_at = timezone.now()
            made.save(update_fields=["stayed", "undone_at"])
            for thread in change.threads if made.operation in _MERGES else ():
                index_cues(actor.project.pk, thread, None, change.at)
        if time.monotonic() > deadline:
            return True
