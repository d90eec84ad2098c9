"""Makes a record's passages again from its history, after that has been erased or purged.

Old passages serve `as_of`, and their terms hold stems and tags that no search for a text finds.
Call these inside the writing transaction.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet

from foundation.rows import insert_rows
from memory.models import Embedding, Memory, Passage, Revision, Service, Thread, ThreadRevision
from memory.models.passages import CurrentTransaction
from memory.search.index import blank_passages, embed_later, fact_passages, title_passages

Moment = tuple[datetime, list[Passage]]


def index_facts_anew(project_id: UUID, fact_ids: Collection[UUID], at: datetime) -> None:
    related, unread = ("service", "thread__service", "project"), "thread__filed_text"
    facts = Memory.objects.filter(pk__in=fact_ids, purged=False)
    history: dict[UUID, list[Moment]] = defaultdict(list)
    revisions = Revision.objects.filter(memory__in=facts).order_by("number")
    for revision in revisions.select_related(*related).defer(unread):
        history[revision.memory_id].append((revision.at, fact_passages(revision.as_fact())))
    wanted = [
        passage
        for fact in facts.select_related(*related).defer(unread)
        for passage in _through_time(history[fact.pk] or [(at, fact_passages(fact))])
    ]
    stored = Passage.objects.filter(memory__in=fact_ids).exclude(kind__in=Passage.CUES)
    _replace(project_id, stored, wanted)


def index_titles_anew(project_id: UUID, thread_ids: Collection[UUID], at: datetime) -> None:
    services = {str(each.pk): each for each in Service.objects.filter(project=project_id)}
    threads = Thread.objects.filter(pk__in=thread_ids).select_related("service")
    for thread in threads.defer("filed_text"):
        revisions = ThreadRevision.objects.filter(thread=thread).order_by("number")
        history: list[Moment] = []
        for then, old in revisions.values_list("at", "snapshot"):
            stood = Thread(pk=thread.pk, project_id=project_id, label=old["label"])
            stood.title, stood.topics = old["title"], old["topics"]
            stood.service = services.get(old["service_id"])
            history.append((then, title_passages(stood)))
        wanted = _through_time([*history, (at, title_passages(thread))])
        if _replace(project_id, thread.passages.filter(kind=Passage.TITLE), wanted):
            # Facts are embedded under their thread's title.
            under = thread.passages.exclude(kind__in=(Passage.TITLE, *Passage.CUES))
            Embedding.objects.filter(passage__in=under).delete()
            embed_later(project_id, under.exclude(text="").values_list("pk", flat=True), True)


def _identity(passage: Passage) -> tuple[object, ...]:
    return passage.memory_id, passage.thread_id, passage.kind, passage.text


def _through_time(history: Iterable[Moment]) -> list[Passage]:
    """Each passage once, with the time for which it held and the terms that it had last."""
    every: list[Passage] = []
    standing: list[Passage] = []
    for at, passages in history:
        unmatched = _by_identity(standing)
        standing = []
        for passage in passages:
            if alike := unmatched[_identity(passage)]:
                standing.append(alike.pop(0))
                standing[-1].terms = passage.terms
            else:
                passage.valid_from = at
                standing.append(passage)
                every.append(passage)
        for ended in (passage for alike in unmatched.values() for passage in alike):
            ended.valid_to = at
    return every


def _by_identity(passages: Iterable[Passage]) -> dict[tuple[object, ...], list[Passage]]:
    groups = defaultdict(list)
    for passage in passages:
        groups[_identity(passage)].append(passage)
    return groups


def _replace(project_id: UUID, stored: QuerySet[Passage], wanted: list[Passage]) -> bool:
    """Passages whose text still holds keep their vectors. Returns whether any went."""
    unmatched, added = _by_identity(stored.exclude(text="", terms="").order_by("pk")), []
    for passage in wanted:
        if not (alike := unmatched[_identity(passage)]):
            added.append(passage)
            continue
        kept = alike.pop(0)
        values = {name: getattr(passage, name) for name in ("terms", "valid_from", "valid_to")}
        if any(getattr(kept, name) != value for name, value in values.items()):
            Passage.objects.filter(pk=kept.pk).update(**values, changed_in=CurrentTransaction())
    gone = [passage.pk for alike in unmatched.values() for passage in alike]
    blank_passages(Passage.objects.filter(pk__in=gone))
    insert_rows(added)
    embed_later(project_id, (passage.pk for passage in added), bulk=True)
    return bool(gone)
