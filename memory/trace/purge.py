"""Purges a fact and its own copies for good. What others wrote stays, even in the same words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q

from accounts.actor import Actor
from accounts.models import StoredReply
from memory.models import (
    Access,
    Basis,
    Compared,
    Cue,
    Feedback,
    Finding,
    Memory,
    Origin,
    Revision,
    State,
    Thread,
)
from memory.search.anew import index_titles_anew
from memory.search.index import erase_cue_text, erase_passages
from memory.store.changes import Change
from memory.text.eraser import PURGED
from memory.trace.own_copies import is_taken_from, without, wordings_of

_BLANK: dict[str, Any] = {
    "text": PURGED,
    "evidence": "",
    "topics": [],
    "references": [],
    "metadata": {},
    "state_reason": "",
}
_REPLY = '{"detail": "This was stored, and a fact in it has since been purged."}'


@dataclass(frozen=True)
class Source:
    """A thread that purged facts have been in, and how to take them out of its text."""

    thread_id: UUID
    wordings: set[str]
    others: set[str]

    def cut(self, text: str) -> str:
        return without(self.wordings, self.others, text)


def purge_deliveries(actor: Actor, facts: Sequence[Memory], since: datetime | None = None) -> None:
    """A reply may quote any part of a fact, so all that was sent with it goes."""
    served = Access.objects.filter(project=actor.project, memory_ids__overlap=[f.pk for f in facts])
    served = served.filter(at__gte=since) if since else served
    served.exclude(delivered_text__in=["", PURGED]).update(delivered_text=PURGED)


def purge_facts(change: Change, facts: Sequence[Memory]) -> list[Source]:
    history = list(Revision.objects.filter(memory__in=facts))
    threads = Thread.objects.filter(pk__in={old.thread_id for old in history} - {None})
    sources = [_source(thread, history) for thread in threads]
    for source, thread in zip(sources, threads, strict=True):
        _purge_from_thread(change, thread, source, history)
    Revision.objects.filter(memory__in=facts).update(**_BLANK, reason="")
    for fact in facts:
        for column, value in _BLANK.items():
            setattr(fact, column, value)
        fact.state, fact.state_reason = State.DELETED, f"Purged by {change.actor.name}"
    change.save(*facts)
    Memory.objects.filter(pk__in=[fact.pk for fact in facts]).update(purged=True)
    for fact in facts:
        erase_passages(fact)
    _purge_records(change, facts)
    return sources


def _source(thread: Thread, history: list[Revision]) -> Source:
    own = {old.memory_id for old in history}
    here = {old.memory_id for old in history if old.thread_id == thread.pk}
    said = [old for old in history if old.memory_id in here]
    beside = Revision.objects.filter(thread=thread).exclude(memory__in=own)
    if any(old.basis != Basis.STATED for old in said):
        beside = beside.exclude(origin=Origin.PROSE)  # A pick shares its place with its source.
    wordings = wordings_of(said)
    titles = {thread.title, *thread.revisions.values_list("snapshot__title", flat=True)}
    given = {title for title in titles if not is_taken_from(title, wordings)}
    return Source(thread.pk, wordings, wordings_of(beside) | given)


def _purge_from_thread(
    change: Change, thread: Thread, source: Source, history: Collection[Revision]
) -> None:
    revisions = list(thread.revisions.all())
    written = min(old.recorded_at for old in history if old.thread_id == thread.pk)
    # A title that was there before the fact was not taken from it.
    older = {each.snapshot["title"] for each in revisions if each.at < written}
    titles = {thread.title, *(each.snapshot["title"] for each in revisions)}
    taken = {title for title in titles - older if is_taken_from(title, source.wordings)}
    filed = {thread.filed_text, *(each.snapshot["filed_text"] for each in revisions)}
    cut = {text: source.cut(text) for text in filed}

    def purged(title: str, filed_text: str) -> dict[str, str]:
        return {"title": PURGED if title in taken else title, "filed_text": cut[filed_text]}

    Thread.objects.filter(pk=thread.pk).update(**purged(thread.title, thread.filed_text))
    for revision in revisions:
        old = revision.snapshot
        revision.snapshot = old | purged(old["title"], old["filed_text"])
        if revision.snapshot != old:
            revision.save(update_fields=["snapshot"])
    if taken:
        index_titles_anew(thread.project_id, [thread.pk], change.at)
        _purge_replies(change, thread.pk)


def _purge_records(change: Change, facts: Sequence[Memory]) -> None:
    """These may quote a part of a fact, which no search for the whole would find."""
    Feedback.objects.filter(memory__in=facts).update(reason="")
    findings = Finding.objects.filter(Q(first__in=facts) | Q(second__in=facts))
    findings.update(reason=PURGED, dismissed_texts="")
    Compared.objects.filter(memory__in=facts).delete()
    for cue in Cue.objects.filter(memory__in=facts).exclude(text=""):
        erase_cue_text(cue, change.at)
    for fact in facts:
        _purge_replies(change, fact.pk)


def _purge_replies(change: Change, about: UUID) -> None:
    replies = StoredReply.objects.filter(key__project=change.actor.project)
    replies.filter(body__contains=str(about)).update(body=_REPLY)
