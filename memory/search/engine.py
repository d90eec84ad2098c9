"""Ranks facts and threads for a query, by meaning and by keyword."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple
from uuid import UUID

from django.conf import settings

from accounts.actor import Actor
from accounts.models import Project
from memory.facts.filters import FactFilter, RunbookFilter
from memory.facts.queries import load_facts
from memory.facts.screen import Hidden, hidden_from, restricted_in
from memory.models import Passage
from memory.search.candidates import gather, thread_of_row
from memory.search.encoders import ModelUnavailable
from memory.search.hits import Hit, best_hits
from memory.search.keywords.corpus import Corpus, Slots
from memory.search.keywords.matches import Matches
from memory.search.keywords.mirror import current_corpus
from memory.search.ranking.fusion import estimate, score
from memory.search.ranking.query import prepare_query
from memory.search.ranking.reasons import excerpt
from memory.search.ranking.scale import Scale, scale_of
from memory.search.results import FactHit, Ranking, RunbookHit, ThreadHit
from memory.search.runbooks import topic_of_row
from memory.search.shortlist import Shortlist
from memory.search.vectors.active_model import keyword_only, serving_model
from memory.search.vectors.storage import Probe
from memory.search.visibility import Row, VisiblePassages
from memory.text.runbooks import path_in

_MOST_RUNBOOKS = 3
_helpers = ThreadPoolExecutor(thread_name_prefix="keywords")


class _Hits(NamedTuple):
    facts: list[Hit]
    threads: list[Hit]
    hidden: list[Hit]
    runbooks: list[Hit]


def rank(
    actor: Actor,
    query: str,
    filters: FactFilter,
    limit: int,
    *,
    also: Sequence[Project] = (),
    reworded: UUID | None = None,
    wider: FactFilter | None = None,
    runbooks: RunbookFilter | None = None,
) -> Ranking:
    """Up to `limit` facts and as many threads, weak matches included. Logs nothing.

    It searches the actor's project and those in `also`.
    Under `as_of`, the fact `reworded` is matched by the words that it has now. Where all matches
    are weak, the ranking also tells of a close one that the filters `wider` would have shown.
    The `runbooks` are ranked apart, so that neither they nor the threads crowd out the other.
    """
    degraded = []
    try:
        serving = serving_model()
    except ModelUnavailable as reason:
        serving = None
        degraded.append(keyword_only(reason))

    @cache
    def embed(text: str) -> Probe | None:
        return Probe(serving[0], serving[1].encode_query(text)) if serving else None

    scale = scale_of(serving[1]) if serving else None
    screens = {actor.project.pk: hidden_from(actor)} | {p.pk: restricted_in(p) for p in also}
    found = [
        _search(project, screen, query, embed, scale, filters, limit, reworded, wider, runbooks)
        for project, screen in screens.items()
    ]
    facts, threads, hidden, books = (
        sorted((hit for hits in part for hit in hits), key=lambda hit: -hit.score)[:limit]
        for part in zip(*found, strict=True)
    )
    hidden = [] if _close([*facts, *threads]) else hidden[:1]
    wanted = [hit.id for hit in (*facts, *hidden, *books)]
    loaded = {fact.pk: fact for fact in load_facts(wanted, filters.as_of)}
    return Ranking(
        [FactHit(loaded[hit.id], hit.score, hit.why, hit.words) for hit in facts],
        [
            ThreadHit(hit.id, hit.score, hit.why, hit.words, excerpt(hit.snippet, hit.words))
            for hit in threads
        ],
        degraded,
        next((FactHit(loaded[hit.id], hit.score, hit.why, hit.words) for hit in hidden), None),
        [RunbookHit(loaded[hit.id], hit.score, hit.why, path_in(hit.snippet)) for hit in books],
    )


def _search(
    project_id: UUID,
    screen: Hidden,
    text: str,
    embed: Callable[[str], Probe | None],
    scale: Scale | None,
    filters: FactFilter,
    limit: int,
    reworded: UUID | None,
    wider: FactFilter | None,
    runbooks: RunbookFilter | None,
) -> _Hits:
    whole = current_corpus(project_id, filters.as_of)
    corpus = whole.without_runbooks
    if reworded:
        ends = dict(Passage.objects.filter(memory=reworded).values_list("pk", "valid_to"))
        corpus = corpus.swapping(list(ends), [pk for pk, end in ends.items() if end is None])
    vocabulary = whole if runbooks else corpus
    if not vocabulary.passage_count:
        return _Hits([], [], [], [])
    query = prepare_query(text, vocabulary, vocabulary.language)
    probe = embed(query.text)

    def shortlist_in(among: Corpus, visible: VisiblePassages) -> Shortlist:
        matching = _helpers.submit(Matches, among, query.terms)
        promise = partial(estimate, query, scale)
        # The nearest vectors are runbooks' too.
        reach = 1 if among.passage_count == whole.passage_count else 2
        return Shortlist(project_id, among, matching, probe, visible, promise, reach)

    def best_of(
        shortlist: Shortlist,
        read: tuple[list[Row], Slots],
        most: int,
        whole_of: Callable[[Row], object] = thread_of_row,
    ) -> tuple[list[Hit], list[Hit]]:
        found = gather(*read, shortlist.corpus, shortlist.matches.result(), scale, whole_of)
        if found is None:
            return [], []
        scores = score(query, found.evidence, found.cues)
        return best_hits(query, found.rows, found.evidence, scores, most)

    books = []
    if runbooks:
        shelf = shortlist_in(whole, VisiblePassages(project_id, runbooks, ()))
        books = _close(best_of(shelf, shelf.rows(_MOST_RUNBOOKS), _MOST_RUNBOOKS, topic_of_row)[0])
    if not corpus.passage_count:
        return _Hits([], [], [], books)
    shortlist = shortlist_in(corpus, VisiblePassages(project_id, filters, screen, reworded))
    facts, threads = best_of(shortlist, shortlist.rows(limit), limit)
    if wider is None or _close([*facts, *threads]):
        return _Hits(facts, threads, [], books)
    behind = replace(shortlist, visible=VisiblePassages(project_id, wider, screen))
    # One that the filters show, and that only its thread makes close, was not hidden.
    shown = {hit.id for hit in facts}
    hidden = [hit for hit in _close(best_of(behind, behind.glance(), 3)[0]) if hit.id not in shown]
    return _Hits(facts, threads, hidden, books)


def _close(hits: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.score >= settings.WEAK_MATCH]
