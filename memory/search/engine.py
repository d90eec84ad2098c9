"""Ranks facts and threads for a query, by meaning and by keyword."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from uuid import UUID

import numpy as np

from accounts.models import Project
from memory.facts.filters import FactFilter
from memory.facts.queries import load_facts
from memory.models import Passage
from memory.search.echoes import echoes_among
from memory.search.encoders import ModelUnavailable
from memory.search.hits import Hit, best_hits
from memory.search.keywords.matches import Matches
from memory.search.keywords.mirror import current_corpus
from memory.search.ranking.evidence import Codes, Evidence
from memory.search.ranking.fusion import estimate, score
from memory.search.ranking.query import prepare_query
from memory.search.ranking.reasons import excerpt
from memory.search.ranking.scale import Scale, scale_of
from memory.search.results import FactHit, Ranking, ThreadHit
from memory.search.shortlist import Shortlist
from memory.search.vectors.active_model import keyword_only, serving_model
from memory.search.vectors.storage import Probe
from memory.search.visibility import VisiblePassages

_helpers = ThreadPoolExecutor(thread_name_prefix="keywords")


def rank(
    projects: Sequence[Project],
    query: str,
    filters: FactFilter,
    limit: int,
    *,
    reworded: UUID | None = None,
) -> Ranking:
    """Up to `limit` facts and as many threads, weak matches included. Logs nothing.

    Under `as_of`, the fact `reworded` is matched by the words that it has now.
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
    facts: list[Hit] = []
    threads: list[Hit] = []
    for project in projects:
        found_facts, found_threads = _search(
            project.pk, query, embed, scale, filters, limit, reworded
        )
        facts += found_facts
        threads += found_threads
    facts, threads = (sorted(hits, key=lambda hit: -hit.score)[:limit] for hits in (facts, threads))
    loaded = {fact.pk: fact for fact in load_facts([hit.id for hit in facts], filters.as_of)}
    return Ranking(
        [FactHit(loaded[hit.id], hit.score, hit.why, hit.words) for hit in facts],
        [
            ThreadHit(hit.id, hit.score, hit.why, hit.words, excerpt(hit.snippet, hit.words))
            for hit in threads
        ],
        degraded,
    )


def _search(
    project_id: UUID,
    text: str,
    embed: Callable[[str], Probe | None],
    scale: Scale | None,
    filters: FactFilter,
    limit: int,
    reworded: UUID | None,
) -> tuple[list[Hit], list[Hit]]:
    corpus = current_corpus(project_id, filters.as_of)
    if reworded:
        ends = dict(Passage.objects.filter(memory=reworded).values_list("pk", "valid_to"))
        corpus = corpus.swapping(list(ends), [pk for pk, end in ends.items() if end is None])
    if not corpus.passage_count:
        return [], []
    query = prepare_query(text, corpus)
    probe = embed(query.text)
    matching = _helpers.submit(Matches, corpus, query.terms)
    visible = VisiblePassages(project_id, filters, reworded)
    promise = partial(estimate, query, scale)
    rows, slots = Shortlist(project_id, corpus, matching, probe, visible, promise).rows(limit)
    matches = matching.result()
    if not rows:
        return [], []
    evidence = Evidence(
        fact=_numbered([row.fact or row.id for row in rows]),
        thread=_numbered([row.thread or row.fact for row in rows]),
        kind=np.array([row.kind for row in rows]),
        is_echo=echoes_among(rows),
        length=corpus.lengths[slots],
        cosine=np.array([row.cosine for row in rows]),
        counts=matches.counts(slots),
        passages=matches.passages,
        threads=matches.groups,
        scale=scale,
    )
    return best_hits(query, rows, evidence, score(query, evidence), limit)


def _numbered(keys: Sequence[object]) -> Codes:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
