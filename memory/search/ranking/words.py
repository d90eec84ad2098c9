"""Finding the words of a text, and the terms that each word is indexed by."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

import Stemmer

LONGEST_TERM = 64
ENGLISH = "en"

# Han, kana, Hangul and Thai: scripts whose words cannot be told apart by spaces.
_UNSPACED = "\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
# `\w` leaves out the vowel signs of Indic scripts.
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"
_TOKEN = re.compile(rf"[{_UNSPACED}]+|{_LETTERS}(?:(?:[-_.']|::){_LETTERS})*")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HAN = re.compile("[\u3400-\u9fff]")
# The Cyrillic short i is a letter of its own, on which the endings of words turn.
_ACCENTS = re.compile("(?!(?<=[\u0418\u0438])\u0306)[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]")
_CONTRACTION = re.compile(r"(?:n't|'s|'re|'ve|'ll|'d|'m)$", re.IGNORECASE)
_JOINT = re.compile(r"[-_.']|::")
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+)")
_PLURAL_CODE = re.compile(r"(\d{3}|\dxx)s")

STOP_WORDS = frozenset(
    """a about after again also although am an and any are as at be because been before being both
    but by ca can cannot could did do does doing during each for from had has have having he her
    here him his how i if in into is it its itself just may me might more much must my no nor not
    now of on once one ones onto or other our ours over own same shall she should since so some
    still such than that the their them then there these they this those though through to too
    until upon us very via was we were what when where whether which while who whose why will with
    wo would yet you your""".split()  # noqa: SIM905
)

_stemming = threading.Lock()  # A stemmer keeps its working buffer in the instance.


def fold(text: str) -> str:
    """The text less accents, invisible characters and width variants."""
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).replace("\u2019", "'")


def words(text: str) -> list[str]:
    """Words and identifiers, in the case that they were written in."""
    return _TOKEN.findall(fold(text))


def is_unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED.match(word))


def word_terms(word: str, language: str = ENGLISH) -> tuple[str, ...]:
    """An identifier gives its parts and its whole, so that either finds it."""
    if is_unspaced(word):
        pairs = (word[start : start + 2] for start in range(max(len(word) - 1, 1)))
        return (*pairs, *(_HAN.findall(word) if len(word) > 1 else ()))
    return _spaced_terms(word[: 4 * LONGEST_TERM], language)


def segments(word: str) -> list[str]:
    """The parts of a dotted, dashed or underscored name."""
    return _JOINT.split(_CONTRACTION.sub("", word))


@lru_cache(maxsize=50_000)
def _spaced_terms(word: str, language: str) -> tuple[str, ...]:
    if version := _VERSION.fullmatch(word):
        numbers = version[1].split(".")
        series = [".".join(numbers[:2])] if len(numbers) == 3 else []
        return (version[1][:LONGEST_TERM], *series)
    parts = segments(word)
    forms = [form for part in parts for form in _segment_forms(part)]
    if len(parts) > 1:
        forms.append("".join(parts).casefold())
    kept = (form for form in forms if len(form) <= LONGEST_TERM and form not in STOP_WORDS)
    return tuple(
        dict.fromkeys(stem(form, language) for form in kept if len(form) > 1 or not form.isascii())
    )


def _segment_forms(segment: str) -> list[str]:
    folded = segment.casefold()
    if code := _PLURAL_CODE.fullmatch(folded):
        return [code[1]]
    humps = _HUMP.findall(segment) if segment.isascii() else []
    # Hashes and pod suffixes change between letters and digits often; names do so once or twice.
    if len(humps) < 2 or sum(hump.isdigit() for hump in humps) > 1:
        return [folded]
    return [folded, *(hump.lower() for hump in humps if len(hump) > 2 or hump.isalpha())]


def stem(word: str, language: str = ENGLISH) -> str:
    with _stemming:
        return str(_stemmer(language).stemWord(word))


def stems(many: list[str]) -> list[str]:
    with _stemming:
        return list(_stemmer(ENGLISH).stemWords(many))


@cache
def _stemmer(language: str) -> Any:
    """Where Snowball has none for a language, the English words in its texts are stemmed."""
    try:
        # Its cache is slower than stemming again.
        return Stemmer.Stemmer({"nb": "no"}.get(language, language), 0)
    except KeyError:
        return _stemmer(ENGLISH)
