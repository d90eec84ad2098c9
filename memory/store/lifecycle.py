"""Archives, deletes, supersedes and restores facts. Nothing here erases anything."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from accounts.actor import Actor, Right
from foundation.errors import Conflict, Invalid
from memory.facts.filters import FactFilter
from memory.facts.queries import facts_of, find_fact, matching, threads_of
from memory.models import Memory, State, Thread
from memory.store.changes import Change, begin_change
from memory.store.titles import release_titles


@dataclass(frozen=True)
class Deleted:
    count: int
    change_id: UUID


def set_state(
    change: Change, facts: Iterable[Memory], state: State, successor: Memory | None = None
) -> int:
    """Move facts to a state, with the change's reason. Returns how many were not in it already."""
    moved = [fact for fact in facts if fact.state != state]
    if state == State.ARCHIVED:
        moved += _copies_of(change, moved)
    for fact in moved:
        fact.state, fact.superseded_by = state, successor
        fact.state_reason = "" if state == State.CURRENT else change.reason
    change.save(*moved)
    # What a new filing drops has no successor, and that filing sees to the title itself.
    if successor or state in (State.ARCHIVED, State.DELETED):
        release_titles(change, moved)
    return len(moved)


def _copies_of(change: Change, fixes: list[Memory]) -> list[Memory]:
    """A reused fix is repeated in the incidents where it worked, and must not live on there."""
    copies = [Q(thread__in=f.worked_in, fingerprint=f.fingerprint) for f in fixes if f.worked_in]
    if not copies:
        return []
    current = facts_of(change.actor).filter(Q(*copies, _connector=Q.OR), state=State.CURRENT)
    return list(current.exclude(pk__in=[fix.pk for fix in fixes]))


def set_thread_state(change: Change, thread: Thread, state: State) -> int:
    """Move a thread with the facts that share its state. Returns how many facts moved."""
    if thread.state == state:
        return 0
    facts = facts_of(change.actor).filter(thread=thread, state=thread.state, purged=False)
    if thread.state in (State.ARCHIVED, State.DELETED):
        # Only what went with the thread comes back with it, not what was retired by itself.
        went = thread.revisions.exclude(snapshot__state=thread.state).order_by("number").last()
        if going := thread.revisions.filter(number=went.number + 1 if went else 1).first():
            facts = facts.filter(revisions__change_id=going.change_id).distinct()
    thread.state = state
    thread.state_reason = "" if state == State.CURRENT else change.reason
    change.save_thread(thread)
    return set_state(change, facts, state)


def archive_fact(actor: Actor, memory_id: UUID | str, reason: str = "") -> Memory:
    with begin_change(actor, "archive", reason) as change:
        fact = find_fact(actor, memory_id)
        set_state(change, [fact], State.ARCHIVED)
        return fact


def delete_fact(actor: Actor, memory_id: UUID | str, reason: str = "") -> Deleted:
    with begin_change(actor, "delete", reason) as change:
        return Deleted(set_state(change, [find_fact(actor, memory_id)], State.DELETED), change.id)


def delete_facts(actor: Actor, filters: FactFilter) -> Deleted:
    """Delete what the filters match. With none, that is the whole project, which needs an admin."""
    if filters.as_of:
        raise Invalid("the past cannot be deleted from", field="as_of")
    if not filters.narrows and State.CURRENT in (filters.state or [State.CURRENT]):
        actor.require(Right.ADMIN)
    with begin_change(actor, "delete", bulk=True) as change:
        facts = matching(actor, filters.model_copy(update={"include_expired": True}))
        count = set_state(change, facts, State.DELETED)
        # A thread left with nothing would still be found by its title.
        concerned = Q(pk__in=list(change.threads)) | (filters.thread_condition() or Q())
        threads = threads_of(actor).filter(concerned, state=State.CURRENT)
        for thread in threads.exclude(memory_set__state=State.CURRENT):
            set_thread_state(change, thread, State.DELETED)
        return Deleted(count, change.id)


def restore_fact(actor: Actor, memory_id: UUID | str) -> Memory:
    """Make a deleted, archived, superseded or draft fact current, and its thread with it."""
    with begin_change(actor, "restore") as change:
        fact = find_fact(actor, memory_id, include_deleted=True)
        if fact.purged:
            raise Conflict("This fact was purged; its text is gone.", code="purged")
        if fact.thread and fact.thread.state in (State.DELETED, State.ARCHIVED, State.DRAFT):
            fact.thread = thread = threads_of(actor).get(pk=fact.thread.pk)
            thread.state, thread.state_reason = State.CURRENT, ""
            change.save_thread(thread)
        set_state(change, [fact], State.CURRENT)
        return fact


def supersede_fact(actor: Actor, memory_id: UUID | str, successor: Memory) -> None:
    with begin_change(actor, "edit", "Replaced by a newer fact") as change:
        fact = find_fact(actor, memory_id)
        if fact != successor:
            set_state(change, [fact], State.SUPERSEDED, successor)
