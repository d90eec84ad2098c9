"""Takes a text out of passages whose records do not say it, as with a service's name."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.actor import Actor
from foundation.rows import fetch
from memory.models import Passage, Revision, ThreadRevision
from memory.search.anew import index_facts_anew, index_titles_anew
from memory.search.index import blank_passages, index_cues
from memory.search.ranking.words import segments, word_terms, words
from memory.store.locking import lock_project
from precedent.erasure.records import FACTS_AT_ONCE, THREADS_AT_ONCE
from precedent.erasure.scan import batches, scan_table, table_of
from precedent.erasure.values import Rewriter

_WITH_TERMS = """
    SELECT id FROM memory_passage
    WHERE project_id = %s AND string_to_array(terms, ' ') @> string_to_array(%s, ' ')
"""


def reindex(actor: Actor, rewriter: Rewriter, text: str, service_ids: Collection[UUID]) -> None:
    """A passage that has the terms by chance comes out as it was."""
    project = actor.project
    holding = [hit.pk for hit in scan_table(project, rewriter, table_of(Passage))]
    alike = [pk for terms in _terms_of(text) for (pk,) in fetch(_WITH_TERMS, project.pk, terms)]
    suspects = Passage.objects.filter(pk__in=[*holding, *alike]).exclude(kind__in=Passage.CUES)
    owners = set(suspects.values_list("memory", "thread"))
    tagged = Revision.objects.filter(project=project, service__in=service_ids)
    facts = {fact for fact, _ in owners if fact} | set(tagged.values_list("memory", flat=True))
    named = Q(snapshot__service_id__in=[str(pk) for pk in service_ids], thread__project=project)
    threads = {thread for fact, thread in owners if thread and not fact}
    threads |= set(ThreadRevision.objects.filter(named).values_list("thread", flat=True))
    for index, ids, size in (
        (index_titles_anew, threads, THREADS_AT_ONCE),
        (index_facts_anew, facts, FACTS_AT_ONCE),
    ):
        for batch in batches(sorted(ids), size):
            with transaction.atomic():
                lock_project(actor.project.pk)
                index(project.pk, batch, timezone.now())
    _reindex_cues(actor, holding)


@transaction.atomic
def _reindex_cues(actor: Actor, holding: list[int]) -> None:
    cues = Passage.objects.filter(pk__in=holding, kind__in=Passage.CUES)
    if subjects := set(cues.values_list("thread", "memory")):
        lock_project(actor.project.pk)
        blank_passages(cues)
        for thread, fact in subjects:
            index_cues(actor.project.pk, None if fact else thread, fact, timezone.now())


def _terms_of(text: str) -> set[str]:
    """The terms of its words apart, and of them run together."""
    parts = [part for word in words(text) for part in segments(word)]
    forms = (parts, ["".join(parts).casefold()])
    return {" ".join(term for word in form for term in word_terms(word)) for form in forms} - {""}
