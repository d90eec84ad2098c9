"""Every read of facts starts here, from the actor's project."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import QuerySet

from accounts.actor import Actor
from accounts.models import Project
from foundation.errors import Conflict, NotFound
from foundation.lookup import find
from foundation.pagination import Paging
from foundation.rows import Reader, id_array
from memory.access_log import log_read
from memory.facts.filters import FactFilter, thread_called
from memory.facts.past import read_facts, revisions_at
from memory.facts.screen import hidden_from, screened
from memory.models import Memory, Revision, State, Thread

_ORDERS = {
    "newest": ("-recorded_at", "position"),
    "oldest": ("recorded_at", "position"),
    "occurred": ("occurred_at", "position"),
    "-occurred": ("-occurred_at", "position"),
}


class FactQuery(FactFilter, Paging):
    order: Literal["newest", "oldest", "occurred", "-occurred"] = "newest"


def with_context(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Memory or Revision rows with what presenting them needs."""
    rows = rows.select_related("service", "thread", "project")
    return rows.defer("thread__filed_text")


FACTS = Reader(Memory, related=["service", "thread", "project"], defer=["filed_text"])


def load_facts(ids: Iterable[UUID], as_of: datetime | None = None) -> list[Memory]:
    """For hot paths, with ids that a query scoped to the project has just found."""
    return read_facts(FACTS, as_of, "memory_memory.id = ANY(%s)", id_array(ids))


def facts_of(actor: Actor) -> QuerySet[Memory]:
    return screened(actor, all_facts_in(actor.project), "thread")


def all_facts_in(project: Project) -> QuerySet[Memory]:
    """Restricted ones too: for upkeep whose result the actor is not shown."""
    return with_context(Memory.objects.filter(project=project))


def threads_of(actor: Actor) -> QuerySet[Thread]:
    threads = Thread.objects.filter(project=actor.project).select_related("service")
    return screened(actor, threads, "pk")


def check_name_is_free(actor: Actor, name: str) -> None:
    """Before a thread gets a name that the actor has found no thread to have."""
    if Thread.objects.filter(thread_called(name), pk__in=hidden_from(actor)).exists():
        raise Conflict("cannot be used; choose another", field="conversation_id")


def fact_rows(as_of: datetime | None) -> QuerySet[Any]:
    """Memory rows, or under `as_of` Revision rows; `as_facts` evens that out. Not yet scoped."""
    return with_context(revisions_at(as_of) if as_of else Memory.objects.all())


def matching(actor: Actor, filters: FactFilter) -> QuerySet[Any]:
    rows = fact_rows(filters.as_of).filter(filters.condition(), project=actor.project)
    return screened(actor, rows, "thread", *(["memory__thread"] if filters.as_of else []))


def as_facts(rows: Iterable[Memory | Revision]) -> list[Memory]:
    return [row.as_fact() if isinstance(row, Revision) else row for row in rows]


def find_fact(actor: Actor, memory_id: UUID | str, *, include_deleted: bool = False) -> Memory:
    """A lookup on the way to something else; `get_fact` is the logged read."""
    facts = facts_of(actor)
    return find(facts if include_deleted else facts.exclude(state=State.DELETED), memory_id, "fact")


def get_fact(
    actor: Actor,
    memory_id: UUID | str,
    *,
    as_of: datetime | None = None,
    include_deleted: bool = False,
) -> Memory:
    fact = find_fact(actor, memory_id, include_deleted=include_deleted or as_of is not None)
    if as_of:
        then = with_context(fact.revisions.filter(at__lte=as_of)).order_by("number").last()
        is_gone = then and then.state == State.DELETED and not include_deleted
        if then is None or is_gone or then.thread_id in hidden_from(actor):
            raise NotFound("No such fact at that time.")
        fact = then.as_fact()
    log_read(actor, "get", [fact])
    return fact


def list_facts(actor: Actor, query: FactQuery) -> tuple[int, list[Memory]]:
    """How many facts match, and the page of them that was asked for."""
    identity = "memory_id" if query.as_of else "id"
    rows = matching(actor, query).order_by(*_ORDERS[query.order], identity)
    facts = as_facts(rows[query.offset : query.offset + query.limit])
    log_read(actor, "list", facts, filters=query.chosen() | query.notes)
    return rows.count(), facts


def survivor_of(fact: Memory) -> Memory:
    """The fact that took this one's place, through any number of merges; or else itself."""
    seen = {fact.pk}
    while fact.state == State.SUPERSEDED and fact.superseded_by_id not in (None, *seen):
        assert fact.superseded_by is not None
        fact = fact.superseded_by
        seen.add(fact.pk)
    return fact


def merged_threads(project_id: UUID) -> dict[UUID, UUID]:
    """Each merged thread, and the one that holds its facts now, through any number of merges."""
    merged = Thread.objects.filter(project=project_id, state=State.SUPERSEDED)
    successors = {pk: into for pk, into in merged.values_list("pk", "superseded_by") if into}

    def survivor(thread: UUID) -> UUID:
        for _ in successors:  # Bounded, since an export could hold a circle.
            if thread not in successors:
                break
            thread = successors[thread]
        return thread

    return {thread: survivor(thread) for thread in successors}


def threads_within(project_id: UUID, thread_id: UUID) -> list[UUID]:
    """A thread, and those that have been merged into it."""
    merged = merged_threads(project_id)
    return [thread_id, *(source for source, into in merged.items() if into == thread_id)]


def whole_thread(thread_id: UUID) -> Thread:
    """With the fields of its subclass, if it has one."""
    kinds = (*Thread.__subclasses__(), Thread)
    return next(found for kind in kinds if (found := kind.objects.filter(pk=thread_id).first()))
