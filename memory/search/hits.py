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

    newest_first = np.array([-row.id for row in rows])

    def best(owners: Sequence[str | None], numbers: Codes, totals: Floats) -> list[Hit]:
        # Best owner first and, within it, best passage first. Ties go to the newer passage.
        order = np.lexsort((newest_first, -scores.passages, -totals[numbers]))
        leading: dict[str, int] = {}
        for place in order.tolist():
            if len(leading) == limit:
                break
            if owner := owners[place]:
                leading.setdefault(owner, place)
        chosen = numbers[list(leading.values())]
        own = chosen[:, None] == numbers
        holds = (own @ evidence.counts).tolist()
        meanings = np.fmax.reduce(np.where(own, evidence.meaning, np.nan), axis=1).tolist()
        hits = []
        for (owner, place), total, counts, meaning in zip(
            leading.items(), totals[chosen].tolist(), holds, meanings, strict=True
        ):
            held = set(compress(query.terms, counts))
            words = shared_words(query, held)
            why = explain(query, held, words, meaning, scores.moved[place])
            hits.append(Hit(UUID(owner), total, why, words, rows[place].text))
        return hits

    return (
        best([row.fact for row in rows], evidence.fact, scores.facts),
        best([row.thread for row in rows], evidence.thread, scores.threads),
    )
