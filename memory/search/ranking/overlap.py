"""How much of a query's wording a text shares, on a scale that does not depend on the project."""

import numpy as np

from memory.search.ranking.evidence import Floats, Statistics
from memory.search.ranking.languages import chance_of
from memory.search.ranking.query import Query

# BM25's two constants.
SATURATION = 0.8
LENGTH_EFFECT = 0.85
# Everyday language counts as this many texts, so that five facts cannot make "server" rare.
# They can make "checkout" common, though.
EVERYDAY_TEXTS = 30
RAREST_CHANCE = 0.0005
# A query worth more than this gains nothing from its length: long pastes share words by chance.
AMPLE_WORTH = 80.0


class Wording:
    def __init__(self, query: Query, threads: Statistics, *, across: bool = False) -> None:
        """`across` languages, only names, codes and ideas that the project has can be shared."""
        everyday = EVERYDAY_TEXTS * np.array([chance_of(t, query.language) for t in query.terms])
        chance = (threads.frequencies + everyday) / (threads.count + EVERYDAY_TEXTS)
        chance = np.maximum(chance, (threads.frequencies - 1) / max(threads.count, 1))
        rarity = -np.log(np.minimum(chance + RAREST_CHANCE, 0.99))
        worth = rarity * list(query.terms.values())
        if across:
            worth *= (threads.frequencies > 0) & [term not in query.native for term in query.terms]
        total = max(worth.sum(), 1e-9)
        self._shares = worth / total
        self.worth = float(min(total, AMPLE_WORTH))
        self._most = np.sqrt(self.worth)

    def shared(self, counts: Floats, relative_length: Floats) -> Floats:
        """For each row of term counts. About 1 for one rare word, and 3 for half a sentence."""
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length)
        return np.asarray(self._most * (counts / (counts + damping[:, None])) @ self._shares)
