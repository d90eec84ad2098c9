"""Erases a text from facts and threads. Each goes in one transaction with its whole history and
all that was derived from it, so that no undo can find the one erased and the other not."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F, Model, Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from foundation.work.queue import Priority, enqueue
from incidents.models import Incident, Reading
from memory.models import Compared, Finding, Memory, Revision, Thread, ThreadRevision
from memory.models.vocabulary import DOCUMENTS
from memory.review.scope import texts_digest
from memory.search.anew import index_facts_anew, index_titles_anew
from memory.store.locking import lock_project
from memory.text.normalise import fingerprint
from precedent.erasure.rewrite import rewrite_rows
from precedent.erasure.scan import Hit, batches
from precedent.erasure.values import Rewriter, Row

OPERATION = "erase"
FACTS_AT_ONCE = 25
THREADS_AT_ONCE = 5
# For each table of a fact or a thread, the column that says which.
OF_FACTS: dict[type[Model], str] = {Memory: "pk", Revision: "memory_id"}
OF_THREADS: dict[type[Model], str] = {Thread: "pk", Incident: "pk", ThreadRevision: "thread_id"}

_WORDING = {"text", "evidence"}
Rewritten = list[tuple[Row, Row]]


def rewrite_records(actor: Actor, rewriter: Rewriter, hits: Sequence[Hit]) -> None:
    """Threads first, since facts are embedded under their titles."""
    for batch in batches(_owners(hits, OF_THREADS), THREADS_AT_ONCE):
        _rewrite_threads(actor, rewriter, batch)
    for batch in batches(_owners(hits, OF_FACTS), FACTS_AT_ONCE):
        _rewrite_facts(actor, rewriter, batch)


def _owners(hits: Sequence[Hit], columns: dict[type[Model], str]) -> list[UUID]:
    return sorted({hit.keys[columns[hit.model]] for hit in hits if hit.model in columns})


def _changed(rows: Rewritten, columns: set[str], owner: str = "pk") -> set[Any]:
    return {row[owner] for row, changes in rows if changes.keys() & columns}


@transaction.atomic
def _rewrite_threads(actor: Actor, rewriter: Rewriter, ids: Collection[UUID]) -> None:
    lock_project(actor.project.pk)
    present = rewrite_rows(rewriter, Thread.objects.filter(pk__in=ids))
    present += rewrite_rows(rewriter, Incident.objects.filter(pk__in=ids))
    rewrite_rows(rewriter, ThreadRevision.objects.filter(thread__in=ids))
    index_titles_anew(actor.project.pk, ids, timezone.now())
    threads = Thread.objects.filter(pk__in={row["pk"] for row, _ in present})
    _revise(actor, threads, ThreadRevision.objects.filter(number=F("thread__revision")), "thread")
    _read_again(actor, _changed(present, {"title", "filed_text"}))


@transaction.atomic
def _rewrite_facts(actor: Actor, rewriter: Rewriter, ids: Collection[UUID]) -> None:
    lock_project(actor.project.pk)
    dismissed = _standing_dismissals(ids)
    present = rewrite_rows(rewriter, Memory.objects.filter(pk__in=ids))
    past = rewrite_rows(rewriter, Revision.objects.filter(memory__in=ids))
    reworded, indexed = _changed(present, _WORDING), _WORDING | {"topics"}
    _fingerprint(reworded, _changed(past, _WORDING))
    for finding in dismissed.select_related("first", "second"):
        finding.dismissed_texts = texts_digest(finding.first, finding.second)
        finding.save(update_fields=["dismissed_texts"])
    stale = _changed(present, indexed) | _changed(past, indexed, "memory_id")
    index_facts_anew(actor.project.pk, stale, timezone.now())
    facts = Memory.objects.filter(pk__in=[row["pk"] for row, _ in present])
    _revise(actor, facts, Revision.objects.filter(number=F("memory__revision")), "memory")
    Compared.objects.filter(pk__in=reworded).delete()
    statements = Memory.objects.filter(pk__in=reworded).exclude(origin__in=DOCUMENTS)
    enqueue(
        "compare", statements.values_list("pk", flat=True), Priority.COMPARE_BULK, actor.project.pk
    )
    _read_again(actor, _changed(present, _WORDING, "thread_id") - {None})


def _standing_dismissals(ids: Collection[UUID]) -> QuerySet[Finding]:
    """A lead's "both true" holds while the two texts do, and an erasure is no new statement."""
    pairs = Finding.objects.filter(Q(first__in=ids) | Q(second__in=ids)).exclude(dismissed_texts="")
    standing = [
        finding.pk
        for finding in pairs.select_related("first", "second")
        if finding.dismissed_texts == texts_digest(finding.first, finding.second)
    ]
    return Finding.objects.filter(pk__in=standing)


def _fingerprint(fact_ids: Collection[UUID], revision_ids: Collection[int]) -> None:
    """A hash of the old wording would confirm a guess at it."""
    wording = ("kind", "text", "evidence")
    now = Memory.objects.filter(pk__in=fact_ids).values_list("pk", *wording)
    first = Revision.objects.filter(pk__in=revision_ids, number=1).values_list("memory", *wording)
    for column, rows in (("fingerprint", now), ("first_fingerprint", first)):
        for pk, *parts in rows:
            Memory.objects.filter(pk=pk).update(**{column: fingerprint(*parts)})


def _revise(actor: Actor, records: QuerySet[Any], latest: QuerySet[Any], owner: str) -> None:
    """Adds a revision, so that an edit of what was read before the erasure is refused as stale.

    Not through a Change: the record has not been active, and its standing is not in question.
    """
    revisions, change_id = list(latest.filter(**{f"{owner}__in": records})), uuid4()
    for revision in revisions:
        revision.pk, revision.number, revision.change_id = None, revision.number + 1, change_id
        revision.operation, revision.reason, revision.at = OPERATION, "", timezone.now()
        revision.actor_name = actor.name
        revision.session_id, revision.tool_call_id = actor.session_id, actor.tool_call_id
    latest.model._base_manager.bulk_create(revisions)
    records.update(revision=F("revision") + 1)


def _read_again(actor: Actor, thread_ids: Collection[UUID]) -> None:
    """A reading holds places in the old text. The incident is then placed and linked again."""
    Reading.objects.filter(incident__in=thread_ids).delete()
    enqueue("summarise", thread_ids, Priority.SUMMARISE_BULK, actor.project.pk)
    enqueue("link", thread_ids, Priority.LINK_BULK, actor.project.pk)
