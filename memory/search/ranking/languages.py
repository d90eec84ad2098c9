"""Which language a text is in, and how common its words are there.

Notes on incidents are full of English errors and names, and queries are a few words long, so a
text is English unless its own words say otherwise.
"""

import re
from collections import Counter, defaultdict
from functools import cache
from math import expm1

import wordfreq

from memory.search.ranking import glossary
from memory.search.ranking.english import RAREST, term_commonness, word_commonness
from memory.search.ranking.words import ENGLISH, fold, word_terms

# Those written with spaces. Chinese, Japanese and Korean are known by their scripts.
_SPACED = "ar cs da de el es fi fr he hi hu id it nb nl pl pt ro ru sv tr uk vi".split()  # noqa: SIM905
_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "zh": re.compile("[\u3400-\u9fff]"),
}
OTHER_LANGUAGES = (*_SPACED, *_SCRIPTS)
_HIRAGANA = re.compile("[\u3041-\u3096]")
# The "de" of eu-de-1 or shop.de is no word.
_PLAIN_WORD = re.compile(r"(?<![\w./=:@\\-])[^\W\d_](?:[^\W\d_]|[\u0900-\u0963])*(?![\w/=@-]|\.\w)")
_CHARACTERS_READ = 600
# On the Zipf scale. Rarer words tell nothing here, and are not loaded.
_FLOOR = 3.8
_LEAST_LEAD = 1.0
# A character of those scripts says about as much as this many letters.
_LETTERS_PER_CHARACTER = 6
_WORDS_IN_A_TEXT = 200
_CHANCE_OF_AN_IDEA = 0.05

# Begins the term that marks a passage's language. Alone, it marks any language but English.
MARK = "@"


def language_of(text: str, usual: str = ENGLISH) -> str:
    """`usual` is the language of the project, which a few rare words are taken to be in."""
    head = fold(text[:_CHARACTERS_READ])
    plain = [word for word in _PLAIN_WORD.findall(head) if not word[1:].isupper()]
    if not head.isascii():
        written = {code: len(script.findall(head)) for code, script in _SCRIPTS.items()}
        letters = sum(len(word) for word in plain if word.isascii())
        if sum(written.values()) * _LETTERS_PER_CHARACTER > letters:
            return next(code for code, count in written.items() if count)
    found, english = {word.casefold() for word in plain}, word_commonness()
    leads, votes = defaultdict[str, float](float), Counter[str]()
    for word in found:
        for code, zipf in _common_words().get(word, ()):
            leads[code] += zipf - _FLOOR
            # One short word, such as "los" or "di", is often a name.
            votes[code] += (zipf > english.get(word, 0) + 1) * (1 + (len(word) > 4))
    leads[ENGLISH] = sum(max(english.get(word, 0) - _FLOOR, 0) for word in found)
    code = max([ENGLISH, *(code for code in votes if votes[code] > 1)], key=leads.__getitem__)
    return code if leads[code] > leads[usual] + _LEAST_LEAD else usual


def marks_of(language: str) -> list[str]:
    """The terms that tell a passage's language. English, which most are in, has none."""
    return [] if language == ENGLISH else [MARK, MARK + language]


def is_native(word: str, language: str) -> bool:
    """Whether a word belongs to that language, and is not a name or a term that English shares."""
    if language == ENGLISH or not word.isalpha():
        return False
    if not word.isascii():
        return True
    known = _native_commonness(language)
    zipf = max((known.get(term, 0) for term in word_terms(word, language)), default=0)
    return zipf > word_commonness().get(word.lower(), RAREST) + _LEAST_LEAD


def chance_of(term: str, language: str = ENGLISH) -> float:
    """How likely the term is to stand in a text about something else."""
    if term.startswith(glossary.MARK):
        return _CHANCE_OF_AN_IDEA
    zipf = term_commonness().get(term, RAREST)
    if language != ENGLISH:
        # Hiragana spell endings and particles, which run into the words beside them.
        zipf = max(
            zipf, _native_commonness(language).get(term, 0), 6 * bool(_HIRAGANA.search(term))
        )
    return -expm1(-_WORDS_IN_A_TEXT * 10 ** (zipf - 9))


@cache
def _common_words() -> dict[str, tuple[tuple[str, float], ...]]:
    known: dict[str, tuple[tuple[str, float], ...]] = {}
    for code in _SPACED:
        for zipf, band in _bands(code, _FLOOR):
            entry = ((code, zipf),)
            for word in {fold(each) for each in band if len(each) > 1 or not each.isascii()}:
                if all(code != other for other, _ in known.get(word, ())):
                    known[word] = known.get(word, ()) + entry
    return known


@cache
def _native_commonness(language: str) -> dict[str, float]:
    """For each term of a language other than English, the Zipf value of its commonest word."""
    commonness: dict[str, float] = {}
    for zipf, band in _bands(language, 0):
        for word in band:
            for term in word_terms(fold(word), language):
                commonness.setdefault(term, zipf)
    return commonness


def _bands(language: str, rarest: float) -> list[tuple[float, list[str]]]:
    bands = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])
    graded = ((9 - centibels / 100, band) for centibels, band in enumerate(bands))
    return [(zipf, band) for zipf, band in graded if zipf >= rarest]
