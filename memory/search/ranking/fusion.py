"""Joining meaning and wording into scores."""

import numpy as np

from memory.search.ranking.evidence import Codes, Evidence, Floats, Scores, Statistics
from memory.search.ranking.query import Query


def score(query: Query, evidence: Evidence) -> Scores:
    if not len(evidence.fact):
        return Scores(np.zeros(0), np.zeros(0), np.zeros(0))
    weights = np.array(list(query.terms.values())) * _rarity(evidence.threads)
    wording = (evidence.counts > 0) @ weights / max(weights.sum(), 1e-9)
    meaning = np.where(np.isnan(evidence.cosine), wording, (evidence.cosine - 0.75) / 0.2)
    passages = 1 / (1 + np.exp(-(5 * meaning + 3 * wording - 3.5)))
    return Scores(passages, _best(passages, evidence.fact), _best(passages, evidence.thread))


def _rarity(statistics: Statistics) -> Floats:
    return np.log((statistics.count + 1) / (statistics.frequencies + 0.5))


def _best(values: Floats, groups: Codes) -> Floats:
    best = np.zeros(groups.max() + 1)
    np.maximum.at(best, groups, values)
    return best
