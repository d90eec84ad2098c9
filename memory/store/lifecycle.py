"""Archives, deletes, supersedes and restores facts. Nothing here erases anything."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, Subquery

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from foundation.scrubbing import taken_out
from memory.facts.filters import FactFilter
from memory.facts.queries import facts_of, find_fact, matching, survivor_of, threads_of
from memory.facts.screen import check_stays_within
from memory.models import Finding, Memory, Revision, State, Thread
from memory.store.changes import Change, begin_change
from memory.store.copies import copies_of
from memory.store.edit import refuse_if_replaced
from memory.store.titles import release_titles


def set_state(
    change: Change, facts: Iterable[Memory], state: State, successor: Memory | None = None
) -> int:
    """Move facts to a state, with the change's reason. Returns how many were not in it already."""
    moved = [fact for fact in facts if fact.state != state]
    moved += [copy for copy in _following(change, moved, state, successor) if copy != successor]
    return _move(change, moved, state, successor)


def _move(
    change: Change, moved: list[Memory], state: State, successor: Memory | None = None
) -> int:
    for fact in moved:
        fact.state, fact.superseded_by = state, successor
        fact.state_reason = "" if state == State.CURRENT else change.reason
    change.save(*moved)
    # What a new filing drops has no successor, and that filing sees to the title itself.
    if successor or state in (State.ARCHIVED, State.DELETED):
        release_titles(change, moved)
    return len(moved)


def _following(
    change: Change, facts: list[Memory], state: State, successor: Memory | None
) -> list[Memory]:
    """A withdrawn fix must not live on in its copies, and brings them back when it returns."""
    if state not in (State.ARCHIVED, State.CURRENT) and not successor:
        return []
    standings = {(fact.state, fact.state_reason, fact.superseded_by_id) for fact in facts}
    return [
        copy
        for copy in copies_of(change, {fact: fact.text for fact in facts})
        if copy.state not in (State.DELETED, State.DRAFT)
        and (copy.state, copy.state_reason, copy.superseded_by_id) in standings
        and copy.thread
        and copy.thread.state == State.CURRENT
    ]


def facts_sharing_state(change: Change, thread: Thread) -> list[Memory]:
    """Of a retired thread, only those that went with it, not those retired by themselves."""
    facts = facts_of(change.actor).filter(thread=thread, state=thread.state, purged=False)
    if thread.state not in (State.ARCHIVED, State.DELETED):
        return list(facts)
    stood = thread.revisions.exclude(snapshot__state=thread.state).order_by("number").last()
    went = thread.revisions.get(number=stood.number + 1 if stood else 1)
    earlier = Revision.objects.filter(memory=OuterRef("pk"), at__lt=went.at).order_by("-number")
    facts = facts.alias(state_then=Subquery(earlier.values("state")[:1]))
    went_too = Q(state_then=None) | ~Q(state_then=thread.state)
    return list(facts.filter(went_too, state_reason__in=["", thread.state_reason]))


def set_thread_state(change: Change, thread: Thread, state: State) -> int:
    """Move a thread with the facts that share its state. Returns how many facts moved."""
    if thread.state == state:
        return 0
    facts = facts_sharing_state(change, thread)
    thread.state = state
    thread.state_reason = "" if state == State.CURRENT else change.reason
    change.save_thread(thread)
    if state in (State.ARCHIVED, State.DELETED):
        _move(change, _duplicates_elsewhere(change, thread, facts), State.CURRENT)
    return _move(change, facts, state)


def _duplicates_elsewhere(change: Change, thread: Thread, going: list[Memory]) -> list[Memory]:
    """Those that review merged into these facts. What they say must not go with another thread."""
    agreed = Finding.objects.filter(type=Finding.Type.DUPLICATE, status=Finding.Status.RESOLVED)
    paired = agreed.filter(Q(first=OuterRef("pk")) | Q(second=OuterRef("pk")))
    replaced = facts_of(change.actor).filter(Exists(paired), superseded_by__in=going)
    return list(replaced.filter(thread__state=State.CURRENT).exclude(thread=thread))


def archive_fact(actor: Actor, memory_id: UUID | str, reason: str = "") -> Done[Memory]:
    with begin_change(actor, "archive", reason) as change:
        fact = find_fact(actor, memory_id)
        set_state(change, [fact], State.ARCHIVED)
        return change.done(fact)


def delete_fact(actor: Actor, memory_id: UUID | str, *, with_replaced: bool = False) -> Done[int]:
    """How many facts went. `with_replaced` also takes those that it replaced, however far back."""
    with begin_change(actor, "delete") as change:
        count, going = 0, [find_fact(actor, memory_id)]
        while going:
            count += set_state(change, going, State.DELETED)
            going = list(facts_of(actor).filter(superseded_by__in=going)) if with_replaced else []
        return change.done(count)


def delete_listed_facts(actor: Actor, memory_ids: Iterable[UUID | str]) -> Done[int]:
    """All of them or none."""
    with begin_change(actor, "delete") as change:
        return change.done(
            sum(delete_fact(actor, each).value for each in dict.fromkeys(memory_ids))
        )


def delete_facts(actor: Actor, filters: FactFilter) -> Done[int]:
    """Delete what the filters match. With none, that is the whole project, which needs an admin."""
    if filters.as_of:
        raise Invalid("the past cannot be deleted from", field="as_of")
    if taken_out():
        raise Invalid("A filter holds something that is masked here, so it would match too much.")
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
        return change.done(count)


def restore_fact(actor: Actor, memory_id: UUID | str) -> Done[Memory]:
    """Make a fact current. A retired thread comes back too, with all that went with it."""
    with begin_change(actor, "restore") as change:
        fact = find_fact(actor, memory_id, include_deleted=True)
        if fact.purged:
            raise Conflict("This fact was purged; its text is gone.", code="purged")
        if fact.thread and fact.thread.state in (State.DELETED, State.ARCHIVED, State.DRAFT):
            set_thread_state(change, threads_of(actor).get(pk=fact.thread.pk), State.CURRENT)
            fact = find_fact(actor, memory_id, include_deleted=True)
        set_state(change, [fact], State.CURRENT)
        return change.done(fact)


def supersede_fact(change: Change, memory_id: UUID, successor: Memory) -> None:
    fact = find_fact(change.actor, memory_id)
    if survivor_of(fact) != successor:
        refuse_if_replaced(fact)
        check_stays_within(successor, fact.thread_id)
        set_state(change.because("Replaced by a newer fact"), [fact], State.SUPERSEDED, successor)
