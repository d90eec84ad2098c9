"""Where a query's terms stand in a corpus, and BM25 over that. No Django here."""

from collections.abc import Mapping, Sequence

import numpy as np

from memory.search.keywords.corpus import Corpus, Slots, tally
from memory.search.ranking.evidence import Floats, Statistics

SATURATION = 1.2
LENGTH_EFFECT = 0.75


class Matches:
    def __init__(self, corpus: Corpus, terms: Mapping[str, float]) -> None:
        occurrences = [corpus.occurrences(term) for term in terms]
        self._by_passage = [tally(slots) for slots in occurrences]
        by_group = [tally(np.sort(corpus.groups[slots], kind="stable")) for slots in occurrences]
        self._by_group = by_group
        self.passages = _statistics(self._by_passage, corpus.passage_count, corpus.total_length)
        self.groups = _statistics(by_group, corpus.group_count, corpus.total_length)
        weights = np.array(list(terms.values()))
        in_passage = _bm25(self._by_passage, weights, self.passages, corpus.lengths)
        in_group = _bm25(by_group, weights, self.groups, corpus.group_lengths)
        self._matching = in_passage.nonzero()[0]
        self._scores = in_passage[self._matching] + in_group[corpus.groups[self._matching]]

    def best(self, limit: int, among: Slots | None = None) -> Slots:
        """The passages that match best, by themselves and with the rest of their group."""
        slots, scores = self._matching, self._scores
        if among is not None:
            allowed = np.isin(slots, among, kind="table")
            slots, scores = slots[allowed], scores[allowed]
        if len(slots) > limit:
            top = np.argpartition(scores, -limit)[-limit:]
            slots, scores = slots[top], scores[top]
        return slots[np.lexsort((-slots, -scores))]

    def counts(self, slots: Slots) -> Floats:
        """How often each of these passages (rows) holds each term (columns)."""
        return _counts(self._by_passage, slots)

    def group_counts(self, groups: Slots) -> Floats:
        return _counts(self._by_group, groups)


def _counts(tallies: Sequence[tuple[Slots, Slots]], wanted: Slots) -> Floats:
    counts = np.zeros((len(wanted), len(tallies)))
    for column, (holders, times) in enumerate(tallies):
        if len(holders):
            places = np.minimum(holders.searchsorted(wanted), len(holders) - 1)
            counts[:, column] = times[places] * (holders[places] == wanted)
    return counts


def _statistics(tallies: Sequence[tuple[Slots, Slots]], count: int, length: float) -> Statistics:
    frequencies = np.array([len(holders) for holders, _ in tallies], np.float64)
    return Statistics(count, max(length, 1) / max(count, 1), frequencies)


def _bm25(
    tallies: Sequence[tuple[Slots, Slots]], weights: Floats, statistics: Statistics, lengths: Floats
) -> Floats:
    if not tallies:
        return np.zeros(len(lengths))
    holders, times = (np.concatenate(part) for part in zip(*tallies, strict=True))
    rarity = np.log((statistics.count + 1) / (statistics.frequencies + 0.5))
    worth = np.repeat(weights * rarity, statistics.frequencies.astype(np.intp))
    size = 1 - LENGTH_EFFECT + lengths[holders] * (LENGTH_EFFECT / statistics.mean_length)
    gains = worth * times / (times + SATURATION * size)
    return np.asarray(np.bincount(holders, gains, minlength=len(lengths)), np.float64)
