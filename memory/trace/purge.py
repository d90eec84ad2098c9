"""Erases a fact's text for good. This is the only operation that rewrites history."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import Field, JSONField, Model, Q, QuerySet, TextField
from django.db.models.functions import Cast

from accounts.actor import Actor, Right
from accounts.models import StoredReply
from foundation.done import Done
from foundation.schema import Reply
from memory.facts.queries import facts_of, find_fact, threads_of
from memory.models import (
    Access,
    Basis,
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
from memory.search.index import erase_passages, erase_titles, index_thread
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
_NOT_SWEPT = (Memory, Revision, Passage, Thread, ThreadRevision, Service, ServiceAlias)
# Shorter wordings, such as "DNS", turn up everywhere by chance.
_FEWEST_LETTERS_TO_SWEEP = 10


class Purged(Reply):
    id: UUID
    # Other facts that hold the same words, and may need purging too.
    also_in: list[UUID]


def purge_fact(actor: Actor, memory_id: UUID | str, reason: str = "") -> Done[Purged]:
    actor.require(Right.ADMIN)
    with begin_change(actor, "purge", reason) as change:
        fact = find_fact(actor, memory_id, include_deleted=True)
        history = list(fact.revisions.all())
        wordings = {text for old in history for text in (old.text, old.evidence)} - {"", MARKER}
        # A quote's pieces stand apart in its source.
        quotes = (old.text for old in history if old.basis != Basis.STATED and GAP in old.text)
        wordings |= {piece for text in quotes for piece in text.split(GAP) if piece.strip()}
        fact.revisions.update(**_BLANK, reason="")
        for column, value in _BLANK.items():
            setattr(fact, column, value)
        fact.state, fact.state_reason = State.DELETED, f"Purged by {actor.name}"
        change.save(fact)
        Memory.objects.filter(pk=fact.pk).update(purged=True)
        erase_passages(fact)
        _erase_from_threads(change, {old.thread_id for old in history}, wordings)
        _erase_from_records(actor, fact, wordings)
        repeats = Q(pk__in=_quotes_of(actor, fact, wordings))
        for wording in wordings:
            repeats |= Q(text__icontains=wording)
        others = facts_of(actor).filter(repeats).exclude(pk=fact.pk)
        also_in = list(others.values_list("pk", flat=True)[:100])
        return change.done(Purged(id=fact.pk, also_in=also_in))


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
    eraser = Eraser(wordings, fewest_letters=_FEWEST_LETTERS_TO_SWEEP)
    if eraser.clues:
        for rows, column in _text_columns(actor):
            _sweep(rows, column, eraser)


def _text_columns(actor: Actor) -> Iterator[tuple[QuerySet[Any], str]]:
    """Every text that the project owns, so that a table added later cannot be forgotten."""
    for model in apps.get_models():
        is_ours = model._meta.app_label in ("memory", "incidents") or model is StoredReply
        if is_ours and not issubclass(model, _NOT_SWEPT) and (path := _path_to_project(model)):
            rows = model._default_manager.filter(**{path: actor.project})
            for column in model._meta.concrete_fields:
                if isinstance(column, TextField | JSONField) and not column.choices:
                    yield rows, column.name


def _path_to_project(model: type[Model]) -> str | None:
    def has_project(candidate: Any) -> bool:
        return any(column.name == "project" for column in candidate._meta.concrete_fields)

    parents: list[Field[Any, Any]] = [f for f in model._meta.concrete_fields if f.is_relation]
    if has_project(model):
        return "project"
    return next((f"{f.name}__project" for f in parents if has_project(f.related_model)), None)


def _sweep(rows: QuerySet[Any], column: str, eraser: Eraser) -> None:
    clued = Q(*(Q(as_text__icontains=clue) for clue in eraser.clues), _connector=Q.OR)
    suspects = rows.alias(as_text=Cast(column, TextField())).filter(clued)
    for pk, value in suspects.values_list("pk", column).iterator():
        if (erased := eraser.erase(value)) != value:
            rows.model._default_manager.filter(pk=pk).update(**{column: erased})
