"""Writes the access log."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from accounts.actor import Actor
from foundation.outages import skipped_if_disk_is_full
from foundation.rows import fetch, id_array, insert_rows
from foundation.scrubbing import scrub, scrub_data
from memory.models import Access, Memory

# What a mem0 client asked for, under these names among an entry's filters.
MEM0_FILTER = "mem0_filter"
THRESHOLD = "threshold"
# Among them too: the product made this search from a record's own words.
AUTOMATIC = "automatic"

_ONE_SITTING = timedelta(minutes=1)
_COUNT_USE = """
    UPDATE memory_memory SET use_count = use_count + 1, last_used_at = now() WHERE id = ANY(ARRAY(
        SELECT id FROM memory_memory WHERE id = ANY(%s)
        AND coalesce(last_used_at <= now() - %s, true) FOR NO KEY UPDATE SKIP LOCKED
    ))
"""


def _log(
    actor: Actor, mode: str, operation: str, served: Mapping[UUID, int], **rest: Any
) -> Access:
    access = Access(
        project=actor.project,
        mode=mode,
        operation=operation,
        actor_name=actor.name,
        key=actor.key,
        channel=actor.channel,
        session_id=actor.session_id,
        tool_call_id=actor.tool_call_id,
        memory_ids=list(served),
        revisions=list(served.values()),
        **rest,
    )
    with skipped_if_disk_is_full():  # A write's entry is in its transaction, and fails with it.
        insert_rows([access])
    return access


def _served(facts: Iterable[Memory]) -> dict[UUID, int]:
    return {fact.pk: fact.revision for fact in facts}


def log_write(
    actor: Actor, operation: str, facts: Mapping[UUID, int], threads: Collection[UUID] = ()
) -> Access:
    return _log(actor, Access.Mode.WRITE, operation, facts, thread_ids=list(threads))


def log_read(
    actor: Actor,
    operation: str,
    facts: Iterable[Memory],
    *,
    threads: Collection[UUID] = (),
    query: str = "",
    filters: dict[str, Any] | None = None,
) -> Access:
    return _log(
        actor,
        Access.Mode.READ,
        operation,
        _served(facts),
        thread_ids=list(threads),
        query=scrub(query),
        filters=scrub_data(filters or {}),
    )


def log_search(
    actor: Actor,
    operation: str,
    facts: Iterable[Memory],
    *,
    query: str,
    filters: dict[str, Any],
    ranked_facts: Sequence[tuple[UUID, float]],
    ranked_threads: Sequence[tuple[UUID, float]],
    recommendation: str,
) -> Access:
    """`facts` is all that was served, ranked or not. Query and filters come redacted."""
    return _log(
        actor,
        Access.Mode.SEARCH,
        operation,
        _served(facts),
        thread_ids=[thread for thread, _ in ranked_threads],
        query=query,
        filters=filters,
        ranking={
            "facts": [[str(fact), score] for fact, score in ranked_facts],
            "threads": [[str(thread), score] for thread, score in ranked_threads],
        },
        recommendation=recommendation,
    )


@skipped_if_disk_is_full()
def log_delivery(actor: Actor, access_id: UUID, text: str, withheld: Iterable[UUID] = ()) -> None:
    """Record what a gateway really sent, and which facts its token budget left out."""
    Access.objects.filter(project=actor.project, pk=access_id).update(
        delivered_text=text, withheld_ids=list(withheld)
    )


@skipped_if_disk_is_full()
def count_use(actor: Actor, fact_ids: Collection[UUID]) -> None:
    """A search never waits for a row that is being written; it goes uncounted there instead."""
    # A page searches at each pause in typing, and all of that is one use.
    same_use = _ONE_SITTING if actor.channel == "web" else timedelta()
    if fact_ids:
        fetch(_COUNT_USE, id_array(fact_ids), same_use)
