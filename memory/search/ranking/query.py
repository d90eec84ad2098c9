"""What is searched for, given what was typed or pasted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from memory.search.ranking import languages
from memory.search.ranking.glossary import MARK
from memory.search.ranking.languages import chance_of, is_native, language_of
from memory.search.ranking.pastes import clean_paste
from memory.search.ranking.tokens import mentions_in
from memory.search.ranking.typos import repair_spelling
from memory.search.ranking.words import ENGLISH, is_unspaced, word_terms, words

# In characters. The model's time grows with them, and its focus fades.
LONGEST_EMBEDDED = 320
LONGEST_READ = 4000
MOST_TERMS = 64
FEW_WORDS = 4

# An idea stands in for the words that name it, which then only favour the very same wording.
IDEA_WEIGHT = 1.8
NAMING_WEIGHT = 0.25
UNSPACED_WEIGHT = 0.4

_STATUS = re.compile(rf"{MARK}?[45]\d\d")
_ERROR_NAME = re.compile(r"[A-Z][A-Z\d]+(?:_[A-Z\d]+)+|\w{4,}(?:Exception|Error|_exception|_error)")


@dataclass(frozen=True)
class Query:
    text: str
    """What the model reads."""
    terms: dict[str, float]
    """Weights of the terms to look up, in the order of the columns of `Evidence.counts`."""
    written: dict[str, str]
    """The word or phrase of the query that each term comes from."""
    codes: frozenset[str]
    """The terms that are status codes or the names of errors."""
    repairs: dict[str, str]
    """Misspelt words, and what they were read as."""

    language: str
    native: frozenset[str]
    """The terms that only a text in the query's own language could hold."""

    @property
    def mark_column(self) -> int:
        """Of a term without weight, which texts in its language have; for English, the rest."""
        return list(self.terms).index(_mark_of(self.language))


def searched_words(text: str) -> str:
    """What is left of a query to tell one problem from another."""
    return _head(_lines(text)).strip()


def prepare_query(text: str, vocabulary: Mapping[str, int], usual: str = ENGLISH) -> Query:
    """`vocabulary` gives the number of the project's threads and loose facts that hold a term.

    `usual` is the language that most of them are in.
    """
    lines = _lines(text)
    head = _head(lines)
    language = language_of(head, usual)
    repairs: dict[str, str] = {}
    # Programs, whose output comes in lines, make no slips.
    if language == ENGLISH and len(lines) == 1:
        mended, repairs = repair_spelling(next(iter(lines)), vocabulary)
        lines, head = {mended: 1}, mended[:LONGEST_EMBEDDED]
    terms, written = _word_terms(lines, head, language, vocabulary)
    native = frozenset(term for term, word in written.items() if is_native(word, language))
    for mention in mentions_in(head, language):
        if not mention.is_example:
            terms[mention.idea] = IDEA_WEIGHT
            written.setdefault(mention.idea, mention.phrase)
            naming = {t for word in words(mention.phrase) for t in word_terms(word, language)}
            for term in terms.keys() & naming:
                terms[term] = min(terms[term], NAMING_WEIGHT)
    told = {word for line, weight in lines.items() if weight == 1 for word in words(line)}
    codes = _codes({term: word for term, word in written.items() if word in told or MARK in term})
    terms[_mark_of(language)] = 0
    return Query(head, terms, written, codes, repairs, language, native)


def _lines(text: str) -> dict[str, float]:
    # An address or a commit that is typed almost alone is what is wanted.
    is_brief = len(text.split(maxsplit=FEW_WORDS)) <= FEW_WORDS
    cleaned = {} if is_brief else clean_paste(text, LONGEST_READ)
    return cleaned or {text.strip()[:LONGEST_READ]: 1}


def _head(lines: Mapping[str, float]) -> str:
    return "\n".join(line for line, weight in lines.items() if weight == 1)[:LONGEST_EMBEDDED]


def _mark_of(language: str) -> str:
    return languages.MARK + ("" if language == ENGLISH else language)


def _codes(written: Mapping[str, str]) -> frozenset[str]:
    names = (word.rpartition(".")[2] for word in written.values())
    # Of an identifier's terms, the longest is the one for the whole of it.
    errors = {max(word_terms(n), key=len, default="") for n in names if _ERROR_NAME.fullmatch(n)}
    return frozenset(term for term in written if term in errors or _STATUS.fullmatch(term))


def _word_terms(
    lines: Mapping[str, float], head: str, language: str, vocabulary: Mapping[str, int]
) -> tuple[dict[str, float], dict[str, str]]:
    """All the terms of the head, and the least common of the rest."""
    weights: dict[str, float] = {}
    written: dict[str, str] = {}
    said: dict[str, float] = {}
    for line, of_line in lines.items():
        for word in words(line):
            said.setdefault(word, of_line)
    for word, of_line in said.items():
        parts = word_terms(word, language)
        if parts != (english := word_terms(word)):
            parts = max(parts, english, key=lambda each: sum(vocabulary.get(t, 0) for t in each))
        for term in parts:
            if (weight := of_line * _weight_of(word, parts)) > weights.get(term, 0):
                weights[term], written[term] = weight, word
    if len(weights) > MOST_TERMS:
        kept = sorted(weights, key=lambda t: (written[t] not in head, chance_of(t, language)))
        weights = {term: weights[term] for term in kept[:MOST_TERMS]}
    return weights, {term: written[term] for term in weights}


def _weight_of(word: str, parts: tuple[str, ...]) -> float:
    """An identifier's terms overlap, and so do the pairs of characters in a run of Chinese."""
    return UNSPACED_WEIGHT if is_unspaced(word) else float(len(parts) ** -0.5)
