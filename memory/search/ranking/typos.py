"""Repairing hurried typing, from the words that the project itself uses."""

import math
import re
from collections.abc import Mapping
from string import ascii_lowercase

from memory.search.ranking.english import word_commonness
from memory.search.ranking.words import stem, stems

# A plain word of a sentence: identifiers, paths and codes are meant as they are written.
_PLAIN_WORD = re.compile(r"(?<![\w./=:@\\])[A-Za-z][a-z]{3,19}(?![\w/=(@]|\.\w)")
MOST_TRIES = 8
# On the Zipf scale. Frequent misspellings come close to this, so rarer words are checked.
SURELY_A_WORD = 3.0


def repair_spelling(text: str, vocabulary: Mapping[str, int]) -> tuple[str, dict[str, str]]:
    """The text with its slips mended, and what each was read as."""
    tried: dict[str, str] = {}

    def mend(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word not in tried and len(tried) < MOST_TRIES and _is_doubtful(word, vocabulary):
            tried[word] = _likeliest(word, vocabulary)
        return tried.get(word) or match[0]

    mended = _PLAIN_WORD.sub(mend, text)
    return mended, {typed: meant for typed, meant in tried.items() if meant}


def _is_doubtful(word: str, vocabulary: Mapping[str, int]) -> bool:
    return word_commonness().get(word, 0) < SURELY_A_WORD and stem(word) not in vocabulary


def _likeliest(word: str, vocabulary: Mapping[str, int]) -> str:
    """What was meant, or nothing if the word is likelier to be right. Odds are logarithms."""
    english = word_commonness()
    # A short word is one slip away from many others by chance.
    best, best_odds = "", 0.8 * english.get(word, 0) + 1 - 0.2 * (len(word) - 6)
    slips = _slips(word)
    for (candidate, slip_odds), term in zip(slips.items(), stems(list(slips)), strict=True):
        zipf = english.get(candidate, 0.0)
        uses = vocabulary.get(term, 0)
        # Dropping a letter soon gives a non-word that merely has a known stem.
        if zipf >= SURELY_A_WORD or (uses and (zipf or len(candidate) >= len(word))):
            odds = slip_odds + max(zipf, 2.5) / 2 + (1 + math.log10(uses) if uses else 0)
            if odds > best_odds:
                best, best_odds = candidate, odds
    return best


def _slips(word: str) -> dict[str, float]:
    """Every word one slip away, with the odds of that slip. The first letter is seldom wrong."""
    splits = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    stray = -3.6 + 0.3 * (len(word) - 6)  # Short jargon is often a common word plus a letter.
    wrong = {a + letter + b[1:]: stray for a, b in splits if b for letter in ascii_lowercase}
    extra = {a + b[1:]: -0.5 if a[-1] == b[0] else stray for a, b in splits if b}
    missed = {a + letter + b: -0.5 for a, b in splits for letter in ascii_lowercase}
    swapped = {a + b[1] + b[0] + b[2:]: 0.0 for a, b in splits if len(b) > 1}
    return wrong | extra | missed | swapped
