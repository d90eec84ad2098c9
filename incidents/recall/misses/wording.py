"""Whether an edit changed what a reader is told, or only how it is spelt."""

import re

from memory.search.ranking.english import word_commonness
from memory.search.ranking.typos import SURELY_A_WORD
from memory.text.normalise import exact_form

# Only a sentence's own punctuation: that of 1.5, -p, .env, a < b and `git add .` has meaning.
_AROUND_A_WORD = re.compile(
    r"""(?<!\S)[("'“‘`*]+(?=[\w-])|(?<=[\w%/])[)"'”’`*.,;:!?…]+(?!\S)|(?<!\S)[-–—,](?!\S)"""
)
_WITHIN_A_WORD = re.compile(r"(?<=[^\W\d_])['’](?=[^\W\d_])|(?<=\d),(?=\d{3}\b)|[。、，！？]")
_HYPHENATED = re.compile(r"(?<!\S)[^\W\d_]+(?:[-–—][^\W\d_]+)+(?!\S)")
_BEFORE_A_UNIT = re.compile(r"(?<!\S)([\d.]*\d)-?(?=[A-Za-z%])")
_ARTICLES = frozenset({"a", "an", "the"})
# Shorter names, such as ssh and sh or mssql and mysql, differ by a letter and are no slips.
_LONG_ENOUGH = 6
# On the Zipf scale: the least that a word is commoner than its misspelling. One as frequent as a
# word, such as "teh", must lie twice as far below.
_COMMONER = 1.5


def says_the_same(old: str, new: str) -> bool:
    """But for punctuation, case, spacing, articles and slips of the keyboard."""
    before, after = _words(old), _words(new)
    while before and after:
        if _is_spelling_of(before[-1], after[-1]):
            del before[-1], after[-1]
        elif _is_split(before, after[-1]):
            del before[-2:], after[-1]
        elif _is_split(after, before[-1]):
            del before[-1], after[-2:]
        elif not (_drop_article(before) or _drop_article(after)):
            return False
    return _ARTICLES.issuperset([*before, *after])


def _words(text: str) -> list[str]:
    bare = _WITHIN_A_WORD.sub("", _AROUND_A_WORD.sub("", text))
    spaced = _HYPHENATED.sub(lambda word: re.sub("[-–—]", " ", word[0]), bare)
    return exact_form(_BEFORE_A_UNIT.sub(r"\1 ", spaced)).split()


def _is_split(words: list[str], whole: str) -> bool:
    return whole.isalpha() and "".join(words[-2:]) == whole


def _drop_article(words: list[str]) -> bool:
    return words[-1] in _ARTICLES and bool(words.pop())


def _is_spelling_of(one: str, other: str) -> bool:
    if one == other or not (one + other).isalpha() or one[0] != other[0]:
        return one == other
    english = word_commonness()
    (rare, slip), (common, word) = sorted((english.get(each, 0), each) for each in (one, other))
    if rare >= SURELY_A_WORD and common - rare < 2 * _COMMONER:
        return False
    swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    is_known = common >= SURELY_A_WORD and common - rare >= _COMMONER
    if len(word) < _LONG_ENOUGH:
        return is_known and slip in swapped
    is_doubling = _undoubled(slip) == _undoubled(word)
    return slip in swapped or is_doubling or (is_known and _is_a_letter_apart(slip, word))


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _is_a_letter_apart(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    return long[at + 1 :] == short[at + (len(short) == len(long)) :]
