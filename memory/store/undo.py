"""Undoes a change by writing the earlier states again; history itself is never rewound."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar
from uuid import UUID

from django.apps import apps

from accounts.actor import Actor
from foundation.errors import Conflict, Forbidden, NotFound
from memory.facts.queries import facts_of
from memory.models import FactFields, Memory, Revision, State, Thread, ThreadRevision
from memory.models.facts import FACT_COLUMNS
from memory.store.changes import Change, begin_change, snapshot

R = TypeVar("R", Revision, ThreadRevision)

# These change nothing but facts and threads. Others, such as a review decision or an import,
# keep records of their own and have their own undo.
PLAIN_OPERATIONS = {"add", "edit", "archive", "delete", "restore", "file", "closeout", "undo"}


@dataclass(frozen=True)
class Undone:
    facts: int
    threads: int
    skipped: int


def undo_change(actor: Actor, change_id: UUID) -> Undone:
    with begin_change(actor, "undo") as change:
        mine = {"change_id": change_id}
        first = (
            Revision.objects.filter(project=actor.project, **mine).first()
            or ThreadRevision.objects.filter(thread__project=actor.project, **mine).first()
        )
        if first is None:
            raise NotFound("No such change.")
        if first.operation not in PLAIN_OPERATIONS:
            raise Forbidden(
                f"A change of the kind '{first.operation}' is undone where it was made."
            )
        return revert(change, change_id)


def revert(change: Change, change_id: UUID, *, skip_changed: bool = False) -> Undone:
    """Put back what `change_id` altered, and delete what it created.

    Anything changed again since is a Conflict, or with `skip_changed` is left as it is.
    """
    facts, stale_facts = _reverted_facts(change, change_id)
    threads, stale_threads = _reverted_threads(change, change_id, facts)
    if (stale := stale_facts + stale_threads) and not skip_changed:
        raise Conflict(
            f"This cannot be undone: {stale} of the items were changed afterwards, or it has "
            "been undone already.",
            code="changed_since",
        )
    for thread in threads:
        change.save_thread(thread)
    change.save(*facts)
    return Undone(len(facts), len(threads), stale)


def _spans(revisions: Iterable[R], owner: str, change_id: UUID) -> list[tuple[list[R], R]]:
    """For each owner, its revisions before the change and its last one in it."""
    spans = []
    for _, group in groupby(revisions, attrgetter(owner)):
        history = list(group)
        places = [i for i, revision in enumerate(history) if revision.change_id == change_id]
        spans.append((history[: places[0]], history[places[-1]]))
    return spans


def _columns(fact: FactFields) -> dict[str, Any]:
    return {column: getattr(fact, column) for column in FACT_COLUMNS}


def _reverted_facts(change: Change, change_id: UUID) -> tuple[list[Memory], int]:
    touched = Revision.objects.filter(project=change.actor.project, change_id=change_id)
    ids = touched.values("memory_id")
    now = {fact.pk: fact for fact in facts_of(change.actor).filter(pk__in=ids)}
    history = Revision.objects.filter(memory__in=ids).order_by("memory_id", "number")
    reverted = []
    for before, after in _spans(history.iterator(), "memory_id", change_id):
        fact = now[after.memory_id]
        if _columns(fact) == _columns(after) and not fact.purged:
            for column, value in (_columns(before[-1]) if before else _UNMADE).items():
                setattr(fact, column, value)
            reverted.append(fact)
    return reverted, len(now) - len(reverted)


UNDONE = "Undone"
_UNMADE = {"state": State.DELETED, "state_reason": UNDONE}


def _reverted_threads(
    change: Change, change_id: UUID, reverted_facts: list[Memory]
) -> tuple[list[Thread], int]:
    touched = ThreadRevision.objects.filter(
        thread__project=change.actor.project, change_id=change_id
    ).values("thread_id")
    history = ThreadRevision.objects.filter(thread__in=touched).order_by("thread_id", "number")
    leaving = {fact.pk for fact in reverted_facts}
    live = Memory.objects.filter(thread__in=touched, state__in=[State.CURRENT, State.DRAFT])
    still_used = {thread for pk, thread in live.values_list("pk", "thread") if pk not in leaving}
    reverted, stale = [], 0
    for before, after in _spans(history.iterator(), "thread_id", change_id):
        thread = apps.get_model(after.model).objects.get(pk=after.thread_id)
        if snapshot(thread) != after.snapshot:
            stale += 1
        elif before or thread.pk not in still_used:
            # A revision saved as a plain thread lacks the fields of its subclass.
            stood = {name: value for each in before for name, value in each.snapshot.items()}
            apply_snapshot(thread, stood or _UNMADE)
            reverted.append(thread)
    return reverted, stale


def apply_snapshot(thread: Thread, values: dict[str, Any]) -> None:
    for column in thread._meta.concrete_fields:
        # A label, once given, may have been said aloud or linked to.
        if column.attname in values and column.attname != "label":
            setattr(thread, column.attname, column.to_python(values[column.attname]))
