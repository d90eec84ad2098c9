"""A title that was taken from a fact must not keep that fact's old wording in search."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from memory.models import Kind, Memory, State, Thread
from memory.store.changes import Change
from memory.text.titles import is_title_of, title_from


def follow_with_title(change: Change, fact: Memory, old_text: str) -> None:
    thread = Thread.objects.filter(pk=fact.thread_id).first() if fact.thread_id else None
    if thread and is_title_of(thread.title, old_text) and thread.title != title_from(fact.text):
        thread.title, fact.thread = title_from(fact.text), thread
        change.save_thread(thread)


def release_titles(change: Change, retired: Iterable[Memory]) -> None:
    """Take the title from another fact; a thread that has no other goes with the retired one."""
    for fact in retired:
        if not (fact.thread and is_title_of(fact.thread.title, fact.text)):
            continue
        thread = Thread.objects.get(pk=fact.thread.pk)
        earlier = thread.revisions.filter(at__lt=fact.recorded_at, snapshot__title=thread.title)
        if thread.state != State.CURRENT or thread.title != fact.thread.title or earlier.exists():
            continue
        if heir := _heir(thread, fact.superseded_by_id):
            thread.title = title_from(heir.text)
        else:
            thread.state = State.DELETED if fact.state == State.DELETED else State.ARCHIVED
            thread.state_reason = change.reason
        fact.thread = thread
        change.save_thread(thread)


def borrow_title(change: Change, thread: Thread) -> None:
    if heir := _heir(thread, None):
        thread.title = title_from(heir.text)
        change.save_thread(thread)


def _heir(thread: Thread, successor_id: UUID | None) -> Memory | None:
    current = Memory.objects.filter(thread=thread, state=State.CURRENT)
    preferred = (Q(pk=successor_id), Q(kind=Kind.SYMPTOM), ~Q(kind=Kind.RULED_OUT), Q())
    in_order = current.order_by("recorded_at", "position")
    return next((fact for each in preferred if (fact := in_order.filter(each).first())), None)
