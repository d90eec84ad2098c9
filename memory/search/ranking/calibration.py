"""From evidence to strength, and from strength to a score.

Strength is 0 where a match begins to be worth showing, and 1 where it is nearly always the same
problem. docs/recall-quality.md says how the weights were fitted.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from memory.search.ranking.evidence import Floats

SCORE_AT_WEAK = 0.60
SCORE_AT_STRONG = 0.85
# The best of many texts looks good by chance. Past this many, the rarity of words makes up for it.
_MOST_RIVALS = 600
_STEEPER_BELOW_WEAK = 2.5


@dataclass(frozen=True)
class Weights:
    """The log odds that a text is a precedent are a weighted sum, with two marks on it."""

    meaning: float
    wording: float
    foreignness: float
    rivals: float
    weak: float
    strong: float

    def strength(
        self, meaning: Floats | float, wording: Floats, foreignness: float, rivals: int
    ) -> Floats:
        odds = self.meaning * meaning + self.wording * wording + self.foreignness * foreignness
        odds += self.rivals * log(min(max(rivals, 1), _MOST_RIVALS))
        return (odds - self.weak) / (self.strong - self.weak)


HYBRID = Weights(meaning=4.2, wording=3.75, foreignness=-3.1, rivals=-0.75, weak=7.4, strong=17.4)
KEYWORDS_ALONE = Weights(meaning=0, wording=5.4, foreignness=-1.8, rivals=-1, weak=4.7, strong=10.7)


def to_score(strength: Floats) -> Floats:
    weak, strong = (log(score / (1 - score)) for score in (SCORE_AT_WEAK, SCORE_AT_STRONG))
    stretched = np.where(strength < 0, _STEEPER_BELOW_WEAK * strength, strength)
    return np.asarray((1 + np.tanh((weak + (strong - weak) * stretched) / 2)) / 2)
