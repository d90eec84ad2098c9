"""Rebuilding the search index from facts and threads, while search keeps working."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from accounts.models import Project
from foundation.work.queue import Priority, enqueue
from memory.models import Cue, Memory, Passage, Revision, Thread, TokeniserVersion
from memory.search.index import index_cues, index_facts, index_thread
from memory.search.ranking.tokens import VERSION
from memory.search.vectors.hnsw import tend_indexes
from memory.search.vectors.jobs import EMBED, EMBED_MISSING

REINDEX = "reindex"
BATCH_SIZE = 500
Owner = TypeVar("Owner", Memory, Thread)


def rebuild_search(*, vectors: bool = False) -> int:
    """Cut and tokenise everything again; returns the number of passages.

    Passages that come out the same keep their vectors, unless `vectors` asks for new ones.
    """
    _reindex(Thread.objects.all(), Memory.objects.all())
    passages = Passage.objects.exclude(text="")
    waiting = passages if vectors else passages.filter(embeddings=None)
    kind = EMBED if vectors else EMBED_MISSING
    enqueue(kind, waiting.values_list("pk", flat=True), Priority.EMBED_BULK)
    tend_indexes(rebuild=True)
    return passages.count()


@transaction.atomic
def follow_tokeniser() -> None:
    """After an upgrade that changes how text is tokenised, queue everything to be done again."""
    TokeniserVersion.objects.get_or_create(pk=1, defaults={"number": VERSION})
    if TokeniserVersion.objects.filter(number__lt=VERSION).update(number=VERSION):
        for model in (Thread, Memory):
            enqueue(REINDEX, model.objects.values_list("pk", flat=True), Priority.EMBED_BULK)


def reindex(ids: Sequence[str]) -> None:
    """The job for threads and facts alike."""
    _reindex(Thread.objects.filter(pk__in=ids), Memory.objects.filter(pk__in=ids))


def _reindex(all_threads: QuerySet[Thread], all_facts: QuerySet[Memory]) -> None:
    for threads in _locked_batches(all_threads.select_related("service")):
        for thread in threads:
            at = timezone.now() if thread.passages.exists() else thread.recorded_at
            index_thread(thread, at, bulk=True)
    for facts in _locked_batches(all_facts.select_related("service", "thread__service")):
        _replay_history(facts)
        index_facts(facts, timezone.now(), bulk=True)
    _index_cues(Cue.objects.filter(Q(thread__in=all_threads) | Q(memory__in=all_facts)))


@transaction.atomic
def _index_cues(cues: QuerySet[Cue]) -> None:
    for subject in cues.values_list("project", "thread", "memory").distinct():
        index_cues(*subject, timezone.now())


def index_project(project: Project) -> None:
    """Give a project that was loaded with its history the passages that it would have had."""
    threads = Thread.objects.filter(project=project).select_related("service")
    for thread in threads.defer("filed_text").iterator():
        index_thread(thread, thread.recorded_at, bulk=True)
    owners = Memory.objects.filter(project=project).select_related("service", "thread__service")
    for facts in _locked_batches(owners):
        _replay_history([fact for fact in facts if fact.revision > 1])
        index_facts(facts, timezone.now(), bulk=True)
    recorded = Memory.objects.filter(pk=OuterRef("memory")).values("recorded_at")
    unrevised = Passage.objects.filter(project=project, memory__revision=1)
    unrevised.update(valid_from=Subquery(recorded))
    _index_cues(Cue.objects.filter(project=project))


def _locked_batches(owners: QuerySet[Owner]) -> Iterator[list[Owner]]:
    """Each batch is locked against edits until the next is asked for."""
    ids = list(owners.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH_SIZE):
        with transaction.atomic():
            batch = owners.filter(pk__in=ids[start : start + BATCH_SIZE]).order_by("pk")
            yield list(batch.select_for_update(of=["self"], no_key=True))


def _replay_history(facts: list[Memory]) -> None:
    """Facts that have lost their passages get those of every revision back, for `as_of`."""
    lost = Revision.objects.filter(memory__in=facts, memory__passages=None).order_by("number")
    for revision in lost.select_related("service", "thread__service"):
        index_facts([revision.as_fact()], revision.at, bulk=True)
