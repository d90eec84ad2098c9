"""How common a word is in everyday English, for when a project is too small to say."""

from functools import cache

import wordfreq

from memory.search.ranking.words import stems

# On the Zipf scale "the" is 7.7, "server" 4.4 and "kubernetes" 2. Below 2 many are misspellings.
RAREST = 2.0


@cache
def word_commonness() -> dict[str, float]:
    """Each known word's place on the Zipf scale: the logarithm of its uses in a billion words."""
    path = wordfreq.available_languages("large")["en"]
    commonness = {}
    for centibels, band in enumerate(wordfreq.read_cBpack(path)):
        zipf = 9 - centibels / 100
        if zipf >= RAREST:
            commonness.update(dict.fromkeys(band, zipf))
    return commonness


@cache
def term_commonness() -> dict[str, float]:
    """For each term, the commonness of the commonest word that gives it."""
    known = word_commonness()
    return dict(reversed(list(zip(stems(list(known)), known.values(), strict=True))))
