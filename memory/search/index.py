"""Keeps passages in step with facts and threads. Call these inside the writing transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from uuid import UUID

from django.db.models import F, QuerySet

from accounts.models import Project
from foundation.rows import Reader, fetch, id_array, insert_rows
from foundation.work.queue import Priority, enqueue
from memory.facts.queries import merged_threads, threads_within
from memory.models import Cue, Embedding, Kind, Memory, Origin, Passage, Thread
from memory.models.passages import CurrentTransaction
from memory.search.keywords.corpus import RUNBOOK_MARK
from memory.search.ranking.passages import cut_passages
from memory.search.ranking.tokens import index_terms, tokenise
from memory.search.runbooks import runbook_pieces
from memory.search.vectors.jobs import EMBED

# The work that a larger write causes waits with that of imports.
MOST_PROMPT_PASSAGES = 60
# Of one record's cues, only the latest are searched.
MOST_CUES = 30

# People ask for these by name. "Warning" and "constraint" would match pasted errors instead.
_KIND_WORDS: dict[str, str] = {Kind.DECISION: "design decision", Kind.GOTCHA: "gotcha"}

_PASSAGES = Reader(Passage)
_STANDING = "memory_id = ANY(%s) AND valid_to IS NULL AND kind <> ALL(%s) ORDER BY id"
_REWORD = """
    UPDATE memory_passage SET terms = given.terms, changed_in = txid_current()
    FROM unnest(%s::bigint[], %s::text[]) AS given (id, terms) WHERE memory_passage.id = given.id
"""


def index_facts(facts: Sequence[Memory], at: datetime, *, bulk: bool) -> None:
    """Make the facts findable as they now stand. Passages that still hold keep their vectors."""
    standing: dict[UUID | None, list[Passage]] = defaultdict(list)
    for passage in _PASSAGES.where(_STANDING, id_array(fact.pk for fact in facts), [*Passage.CUES]):
        standing[passage.memory_id].append(passage)
    added = _bring_up_to_date([(standing[fact.pk], fact_passages(fact)) for fact in facts], at)
    for project_id, passages in groupby(added, lambda passage: passage.project_id):
        embed_later(project_id, (passage.pk for passage in passages), bulk)


def index_thread(thread: Thread, at: datetime, *, bulk: bool) -> None:
    in_thread = Passage.objects.filter(thread_id=thread.pk, valid_to=None)
    standing, wanted = list(in_thread.filter(kind=Passage.TITLE)), title_passages(thread)
    added = _bring_up_to_date([(standing, wanted)], at)
    if added or (standing and not wanted):
        # Facts are embedded under their thread's title, so a new title changes every vector.
        ids = in_thread.values_list("pk", flat=True)
        embed_later(thread.project_id, ids, bulk or len(ids) > MOST_PROMPT_PASSAGES)


def index_cues(
    project_id: UUID, thread_id: UUID | None, fact_id: UUID | None, at: datetime
) -> None:
    """Those of a fact, or else of a thread. A merged thread's go where its facts went."""
    cues = Cue.objects.filter(effect__in=Passage.CUES).exclude(text="")
    standing = Passage.objects.filter(kind__in=Passage.CUES, valid_to=None)
    if thread_id:
        thread_id = merged_threads(project_id).get(thread_id, thread_id)
        within = threads_within(project_id, thread_id)
        cues, standing = cues.filter(thread__in=within), standing.filter(thread__in=within)
        standing = standing.filter(memory=None)
    elif fact_id:
        thread_id = Memory.objects.filter(pk=fact_id).values_list("thread", flat=True).first()
        cues, standing = cues.filter(memory=fact_id), standing.filter(memory=fact_id)
    owner = {"project_id": project_id, "thread_id": thread_id, "memory_id": fact_id}
    wanted = [
        Passage(**owner, kind=cue.effect, text=cue.text, terms=_terms(cue.text, set()))
        for cue in cues.order_by("-at")[:MOST_CUES]
    ]
    added = _bring_up_to_date([(list(standing), wanted)], at)
    embed_later(project_id, (passage.pk for passage in added), bulk=False)


def erase_cue_text(cue: Cue, at: datetime) -> None:
    """Leaves no trace of its words, under whichever records they have stood."""
    old = Passage.objects.filter(project=cue.project_id, kind__in=Passage.CUES, text=cue.text)
    twins = list(Cue.objects.filter(project=cue.project_id, text=cue.text))
    blank_passages(old)
    cue.text = ""
    cue.save(update_fields=["text"])
    for each in twins:
        index_cues(each.project_id, each.thread_id, each.memory_id, at)


def erase_passages(fact: Memory) -> None:
    """Remove every wording that a fact has had. Empty rows stay, to tell the mirrors."""
    blank_passages(Passage.objects.filter(memory_id=fact.pk))


def erase_project_passages(project: Project) -> None:
    """Before its facts and threads are deleted. Empty rows outlive them, to tell the mirrors."""
    passages = Passage.objects.filter(project=project)
    blank_passages(passages)
    passages.update(memory=None, thread=None)


def fact_passages(fact: Memory) -> list[Passage]:
    if fact.origin == Origin.RUNBOOK:
        return _runbook_passages(fact)
    text = f"{fact.text} ({fact.evidence})" if fact.evidence else fact.text
    # A thread's service and topics are counted once, with its title.
    tags = _tags(fact)
    if fact.thread and fact.thread.title:
        tags -= _tags(fact.thread)
    tags.add(_KIND_WORDS.get(fact.kind, ""))
    return [
        Passage(
            project_id=fact.project_id,
            memory_id=fact.pk,
            thread_id=fact.thread_id,
            kind=fact.kind,
            text=piece,
            terms=_terms(piece, tags if place == 0 else set()),
        )
        for place, piece in enumerate(cut_passages(text))
    ]


def _runbook_passages(fact: Memory) -> list[Passage]:
    return [
        Passage(
            project_id=fact.project_id,
            memory_id=fact.pk,
            kind=kind,
            text=text,
            terms=f"{_terms(words, _tags(fact))} {RUNBOOK_MARK}"
            if kind == Passage.TITLE
            else _terms(words, set()),
        )
        for kind, text, words in runbook_pieces(fact.text)
    ]


def title_passages(thread: Thread) -> list[Passage]:
    title = " ".join(thread.title.split())
    if not title:
        return []
    return [
        Passage(
            project_id=thread.project_id,
            thread_id=thread.pk,
            kind=Passage.TITLE,
            text=title,
            terms=_terms(title, _tags(thread) | {thread.label}),
        )
    ]


def _tags(owner: Memory | Thread) -> set[str]:
    return {*owner.topics, owner.service.name if owner.service else ""}


def _terms(text: str, tags: set[str]) -> str:
    terms = index_terms(text)
    return " ".join([*terms, *sorted(set(tokenise(" ".join(tags))).difference(terms))])


def _bring_up_to_date(
    owners: Iterable[tuple[list[Passage], list[Passage]]], at: datetime
) -> list[Passage]:
    """For each pair, make the standing passages into the wanted ones. Returns those added."""
    added, closed, reworded = [], [], {}
    for standing, wanted in owners:
        unmatched = defaultdict(list)
        for passage in standing:
            unmatched[passage.thread_id, passage.kind, passage.text].append(passage)
        for passage in wanted:
            passage.valid_from = at
            if not (alike := unmatched[passage.thread_id, passage.kind, passage.text]):
                added.append(passage)
            elif (kept := alike.pop(0)).terms != passage.terms:
                reworded[kept.pk] = passage.terms
        closed += [passage.pk for alike in unmatched.values() for passage in alike]
    if closed:
        Passage.objects.filter(pk__in=closed).update(valid_to=at, changed_in=CurrentTransaction())
    if reworded:
        fetch(_REWORD, id_array(reworded), list(reworded.values()))
    insert_rows(added)
    return added


def embed_later(project_id: UUID, passage_ids: Iterable[int], bulk: bool) -> None:
    enqueue(EMBED, passage_ids, Priority.EMBED_BULK if bulk else Priority.EMBED, project_id)


def blank_passages(passages: QuerySet[Passage]) -> None:
    passages.update(text="", terms="", valid_to=F("valid_from"), changed_in=CurrentTransaction())
    Embedding.objects.filter(passage__in=passages).delete()
