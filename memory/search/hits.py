"""From scored passages to the best facts and threads, each with why it matched."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple
from uuid import UUID

import numpy as np

from memory.search.ranking.evidence import Codes, Evidence, Floats, Scores
from memory.search.ranking.query import Query
from memory.search.ranking.reasons import explain, shared_words
from memory.search.visibility import Row


class Hit(NamedTuple):
    id: UUID
    score: float
    why: str
    words: list[str]
    snippet: str


def best_hits(
    query: Query, rows: Sequence[Row], evidence: Evidence, scores: Scores, limit: int
) -> tuple[list[Hit], list[Hit]]:
    """The best facts, and the best threads."""

    def best(owners: Sequence[str | None], numbers: Codes, totals: Floats) -> list[Hit]:
        # Best owner first and, within it, best passage first. Ties go to the newer passage.
        order = np.lexsort(([-row.id for row in rows], -scores.passages, -totals[numbers]))
        hits: dict[str, Hit] = {}
        for place in order.tolist():
            owner = owners[place]
            if len(hits) == limit:
                break
            if owner is None or owner in hits:
                continue
            own = numbers == numbers[place]
            held = set(compress(query.terms, evidence.counts[own].any(axis=0).tolist()))
            meaning = float(np.fmax.reduce(evidence.meaning[own]))
            hits[owner] = Hit(
                UUID(owner),
                float(totals[numbers[place]]),
                explain(query, held, meaning),
                shared_words(query, held),
                rows[place].text,
            )
        return list(hits.values())

    return (
        best([row.fact for row in rows], evidence.fact, scores.facts),
        best([row.thread for row in rows], evidence.thread, scores.threads),
    )
