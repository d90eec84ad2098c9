"""Erases a fact's text for good. This is the only operation that rewrites history."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import transaction
from django.db.models import Field, JSONField, Model, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from accounts.actor import Actor, Right
from accounts.models import StoredReply
from foundation.done import Done
from foundation.schema import Reply
from memory.facts.queries import facts_of, find_fact, threads_of
from memory.models import (
    Access,
    Basis,
    Cue,
    Feedback,
    Finding,
    Memory,
    Passage,
    Revision,
    Service,
    ServiceAlias,
    State,
    Thread,
    ThreadRevision,
)
from memory.search.index import erase_cue_text, erase_passages, erase_titles, index_thread
from memory.store.changes import Change, begin_change
from memory.text.eraser import MARKER, Eraser
from memory.text.labels import GAP
from memory.text.titles import title_from

_BLANK: dict[str, Any] = {
    "text": MARKER,
    "evidence": "",
    "topics": [],
    "references": [],
    "metadata": {},
    "state_reason": "",
}
# Other facts and threads are not this one's to change, even where they say the same.
# The log and the cues are swept apart.
_NOT_SWEPT = (Memory, Revision, Passage, Thread, ThreadRevision, Service, ServiceAlias, Access, Cue)
# An entry of the log is dated when it is made, and seen only when its transaction ends.
_LONGEST_WRITE = timedelta(minutes=1)
# Shorter wordings, such as "DNS", turn up everywhere by chance.
_FEWEST_LETTERS_TO_SWEEP = 10


class Purged(Reply):
    id: UUID
    # Other facts that hold the same words, and may need purging too.
    also_in: list[UUID]


@transaction.atomic
def purge_fact(actor: Actor, memory_id: UUID | str, reason: str = "") -> Done[Purged]:
    actor.require(Right.ADMIN)
    # The log is long, so it is swept before the project's lock is taken. Writers only add to it.
    log, began = Access.objects.filter(project=actor.project), timezone.now()
    swept = _wordings(find_fact(actor, memory_id, include_deleted=True).revisions.all())
    _sweep(log, swept)
    with begin_change(actor, "purge", reason) as change:
        fact = find_fact(actor, memory_id, include_deleted=True)
        history = list(fact.revisions.all())
        wordings = _wordings(history)
        _sweep(log.filter(at__gte=began - _LONGEST_WRITE) if wordings == swept else log, wordings)
        fact.revisions.update(**_BLANK, reason="")
        for column, value in _BLANK.items():
            setattr(fact, column, value)
        fact.state, fact.state_reason = State.DELETED, f"Purged by {actor.name}"
        change.save(fact)
        Memory.objects.filter(pk=fact.pk).update(purged=True)
        erase_passages(fact)
        _erase_from_threads(change, {old.thread_id for old in history}, wordings)
        _erase_from_records(actor, fact, wordings)
        _erase_from_cues(change, fact, wordings)
        repeats = Q(pk__in=_quotes_of(actor, fact, wordings))
        for wording in wordings:
            repeats |= Q(text__icontains=wording)
        others = facts_of(actor).filter(repeats).exclude(pk=fact.pk)
        also_in = list(others.values_list("pk", flat=True)[:100])
        return change.done(Purged(id=fact.pk, also_in=also_in))


def _wordings(history: Iterable[Revision]) -> set[str]:
    wordings = set()
    for old in history:
        wordings |= {old.text, old.evidence}
        if old.basis != Basis.STATED and GAP in old.text:
            # A quote's pieces stand apart in its source.
            wordings |= {piece for piece in old.text.split(GAP) if piece.strip()}
    return wordings - {"", MARKER}


def _quotes_of(actor: Actor, fact: Memory, wordings: set[str]) -> list[UUID]:
    """The facts picked out of this one, or that it was picked from. A quote has no line breaks."""
    said = [" ".join(wording.split()) for wording in wordings]
    beside = facts_of(actor).filter(thread=fact.thread_id, thread__isnull=False)
    found = []
    for pk, text, basis in beside.values_list("pk", "text", "basis"):
        pieces, line = [] if basis == Basis.STATED else text.split(GAP), " ".join(text.split())
        if any(words in line or any(piece in words for piece in pieces) for words in said):
            found.append(pk)
    return found


def without(wordings: set[str], *texts: str) -> list[str]:
    """A thread's title and filed text, less the wordings of a purged fact."""
    # A title may be the first sentence of the fact, cut short.
    openings = Eraser(map(title_from, wordings), fewest_letters=_FEWEST_LETTERS_TO_SWEEP)
    return openings.erase(Eraser(wordings).erase(list(texts)))


def _erase_from_threads(change: Change, thread_ids: set[UUID | None], wordings: set[str]) -> None:
    threads = threads_of(change.actor).filter(pk__in=thread_ids - {None})
    for thread in threads:
        thread.title, thread.filed_text = without(wordings, thread.title, thread.filed_text)
        thread.save(update_fields=["title", "filed_text"])
        for revision in thread.revisions.all():
            old = revision.snapshot
            old["title"], old["filed_text"] = without(wordings, old["title"], old["filed_text"])
            revision.save(update_fields=["snapshot"])
        erase_titles(thread)
        index_thread(thread, change.at, bulk=False)


def _erase_from_records(actor: Actor, fact: Memory, wordings: set[str]) -> None:
    # These may quote a part of the fact, which no search for the whole would find.
    served = Access.objects.filter(project=actor.project, memory_ids__contains=[fact.pk])
    served.exclude(delivered_text="").update(delivered_text=MARKER)
    Feedback.objects.filter(memory=fact).update(reason="")
    Finding.objects.filter(Q(first=fact) | Q(second=fact)).update(reason=MARKER)
    StoredReply.objects.filter(key__project=actor.project, body__contains=str(fact.pk)).update(
        body='{"detail": "This was stored, and a fact in it has since been purged."}'
    )
    for rows in _tables(actor):
        _sweep(rows, wordings)


def _erase_from_cues(change: Change, fact: Memory, wordings: set[str]) -> None:
    eraser = Eraser(wordings, fewest_letters=_FEWEST_LETTERS_TO_SWEEP)
    for cue in Cue.objects.filter(project=fact.project_id).exclude(text=""):
        if cue.memory_id == fact.pk or eraser.erase(cue.text) != cue.text:
            erase_cue_text(cue, change.at)


def _tables(actor: Actor) -> Iterator[QuerySet[Any]]:
    """Every table that the project owns, so that a table added later cannot be forgotten."""
    for model in apps.get_models():
        is_ours = model._meta.app_label in ("memory", "incidents") or model is StoredReply
        if is_ours and not issubclass(model, _NOT_SWEPT) and (path := _path_to_project(model)):
            yield model._default_manager.filter(**{path: actor.project})


def _path_to_project(model: type[Model]) -> str | None:
    def has_project(candidate: Any) -> bool:
        return any(column.name == "project" for column in candidate._meta.concrete_fields)

    parents: list[Field[Any, Any]] = [f for f in model._meta.concrete_fields if f.is_relation]
    if has_project(model):
        return "project"
    return next((f"{f.name}__project" for f in parents if has_project(f.related_model)), None)


def _sweep(rows: QuerySet[Any], wordings: set[str]) -> None:
    eraser = Eraser(wordings, fewest_letters=_FEWEST_LETTERS_TO_SWEEP)
    for column in rows.model._meta.concrete_fields if eraser.clues else ():
        if isinstance(column, TextField | JSONField) and not column.choices:
            _sweep_column(rows, column.name, eraser)


def _sweep_column(rows: QuerySet[Any], column: str, eraser: Eraser) -> None:
    clued = Q(*(Q(as_text__icontains=clue) for clue in eraser.clues), _connector=Q.OR)
    suspects = rows.alias(as_text=Cast(column, TextField())).filter(clued)
    for pk, value in suspects.values_list("pk", column).iterator():
        if (erased := eraser.erase(value)) != value:
            rows.model._default_manager.filter(pk=pk).update(**{column: erased})
