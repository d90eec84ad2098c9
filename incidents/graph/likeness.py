"""How alike two incidents are: from 0 to 1.

Meaning alone joins everything that one team wrote in one template, and words alone miss
paraphrases, so a likeness needs both.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory.search.ranking.english import term_commonness
from memory.search.ranking.tokens import tokenise

# How far equivalent texts are along the way from a model's cosine for unrelated ones to 1.
_EQUIVALENT = 0.84
# The word overlap of two accounts of the same thing.
_FULL_OVERLAP = 0.45
_ZIPF_OF_FILLER = 6.0
_NEIGHBOURS_TO_JUDGE_BY = 15
_MOST_USUAL_OVERLAP = 0.15


@dataclass(frozen=True)
class Rarity:
    """How much a term tells apart, by the project's own usage and by everyday English."""

    threads_with: Mapping[str, int]
    threads: int

    def weight(self, term: str) -> float:
        if term.isdigit() and len(term) != 3:
            return 0.0
        zipf = term_commonness().get(term, 3.0)
        in_english = min(max(_ZIPF_OF_FILLER - zipf, 0.0), 2.0)
        # In a small project the recurring problem is most of it, so its words must still count.
        return in_english * math.log((self.threads + 20) / (self.threads_with.get(term, 0) + 2))

    def profile(self, text: str) -> dict[str, float]:
        counts = Counter(tokenise(text))
        weights = {t: (1 + math.log(n)) * self.weight(t) for t, n in counts.items()}
        length = math.hypot(*weights.values()) or 1.0
        return {term: weight / length for term, weight in weights.items() if weight}


def overlap(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return sum(weight * other.get(term, 0.0) for term, weight in one.items())


def usual_overlap(with_neighbours: Sequence[float]) -> float:
    """What an incident shares with nearly all around it: its team's template and house words.

    It is capped, since the neighbours may all be true recurrences.
    """
    if len(with_neighbours) < _NEIGHBOURS_TO_JUDGE_BY:
        return 0.0
    return min(sorted(with_neighbours)[len(with_neighbours) // 3], _MOST_USUAL_OVERLAP)


def likeness(cosine: float, unrelated: float, word_overlap: float) -> float:
    """`unrelated` is the model's usual cosine for texts on other problems."""
    meaning = min(max((cosine - unrelated) / (1 - unrelated) / _EQUIVALENT, 0.0), 1.0)
    words = min(word_overlap / _FULL_OVERLAP, 1.0)
    return round(math.sqrt(meaning * words), 3)
