"""The one way to write a fact or a thread.

A Change is one transaction. Saving through it writes the revision, updates keyword search and
queues the background work, so that none of them can be forgotten or fall out of step.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone
from pydantic_core import to_jsonable_python

from accounts.actor import Actor, Right
from foundation.locks import lock_until_commit
from foundation.rows import insert_rows
from foundation.work.queue import Priority, enqueue_all
from memory.access_log import log_write
from memory.models import Kind, Memory, Origin, Revision, Thread, ThreadRevision
from memory.models.facts import FACT_COLUMNS
from memory.search.index import index_facts, index_thread
from memory.text.normalise import fingerprint
from precedent_client.redaction import redact

_BATCH = 1000
# Use counts are left out: searches raise them without taking the project's lock.
_UPDATED_COLUMNS = (*FACT_COLUMNS, "revision", "fingerprint")
_NOT_IN_SNAPSHOT = {"id", "thread_ptr_id", "project_id", "revision", "active_at"}


@dataclass
class Change:
    actor: Actor
    id: UUID
    at: datetime
    operation: str
    reason: str
    # Its background work waits behind everyone else's.
    bulk: bool
    # What was saved: fact id -> revision, and thread ids.
    facts: dict[UUID, int] = field(default_factory=dict)
    threads: set[UUID] = field(default_factory=set)

    def because(self, reason: str) -> "Change":
        """The same change, giving another reason for what is saved through it."""
        return replace(self, reason=reason)

    def save(self, *facts: Memory) -> None:
        """Store new or changed facts, which must have been read inside this change."""
        for start in range(0, len(facts), _BATCH):
            self._save_batch(facts[start : start + _BATCH])

    def _save_batch(self, facts: Sequence[Memory]) -> None:
        for fact in facts:
            fact.fingerprint = fingerprint(fact.kind, fact.text, fact.evidence)
            if fact.kind == Kind.FIX:
                fact.worked_count = max(fact.worked_count, 1)
            if not fact.revision:
                self._stamp(fact)
                fact.first_fingerprint = fact.fingerprint
            fact.revision += 1
            self.facts[fact.pk] = fact.revision
        insert_rows(facts, or_update=_UPDATED_COLUMNS)
        insert_rows([self._revision_of(fact) for fact in facts])
        index_facts(facts, self.at, bulk=self.bulk)
        threads = {fact.thread_id for fact in facts if fact.thread_id}
        if threads:
            Thread.objects.filter(pk__in=threads).update(active_at=self.at)
        self._follow_up([fact.pk for fact in facts if fact.origin != Origin.PROSE], threads)

    def _revision_of(self, fact: Memory) -> Revision:
        state = {column: getattr(fact, column) for column in FACT_COLUMNS}
        return Revision(memory_id=fact.pk, **self._authorship(fact.revision), **state)

    def save_thread(self, thread: Thread) -> None:
        """Store a new or changed thread, or an instance of a subclass."""
        if not thread.revision:
            self._stamp(thread)
            thread.conversation_id = thread.conversation_id or str(thread.pk)
        thread.revision += 1
        thread.active_at = self.at
        thread.save()
        ThreadRevision.objects.create(
            thread_id=thread.pk,
            model=thread._meta.label,
            snapshot=snapshot(thread),
            **self._authorship(thread.revision),
        )
        index_thread(thread, self.at, bulk=self.bulk)
        self._follow_up([], {thread.pk})

    def _stamp(self, new: Memory | Thread) -> None:
        new.project = self.actor.project
        new.author = new.author or self.actor.name
        new.recorded_at = new.recorded_at or self.at
        new.occurred_at = new.occurred_at or new.recorded_at

    def _authorship(self, number: int) -> dict[str, Any]:
        return {
            "number": number,
            "change_id": self.id,
            "operation": self.operation,
            "reason": self.reason,
            "actor_name": self.actor.name,
            "session_id": self.actor.session_id,
            "tool_call_id": self.actor.tool_call_id,
            "at": self.at,
        }

    def _follow_up(self, facts: list[UUID], threads: set[UUID]) -> None:
        compare = Priority.COMPARE_BULK if self.bulk else Priority.COMPARE
        link = Priority.LINK_BULK if self.bulk else Priority.LINK
        enqueue_all(
            [
                *(("compare", fact, compare) for fact in facts),
                *(("link", thread, link) for thread in threads - self.threads),
            ]
        )
        self.threads.update(threads)


def snapshot(thread: Thread) -> dict[str, Any]:
    columns = {column.attname for column in thread._meta.concrete_fields} - _NOT_IN_SNAPSHOT
    return to_jsonable_python({column: getattr(thread, column) for column in sorted(columns)})


_outer: ContextVar[Change | None] = ContextVar("change", default=None)


@contextmanager
def begin_change(
    actor: Actor,
    operation: str,
    reason: str = "",
    *,
    change_id: UUID | None = None,
    bulk: bool = False,
) -> Iterator[Change]:
    """Check the right to write and take the project's write lock.

    Writers take turns, so what is read inside cannot go stale. Operations called inside join this
    change and are undone with it. Passing `change_id` lets several transactions be undone as one.
    """
    actor.require(Right.WRITE)
    reason = redact(reason).text if reason else ""
    outer = _outer.get()
    with transaction.atomic():
        if outer and outer.actor.project.pk == actor.project.pk:
            yield replace(outer, actor=actor, reason=reason or outer.reason)
            return
        lock_until_commit(f"project:{actor.project.pk}")
        change = Change(actor, change_id or uuid4(), timezone.now(), operation, reason, bulk)
        token = _outer.set(change)
        try:
            yield change
        finally:
            _outer.reset(token)
        log_write(actor, operation, change.facts, change.threads)
