"""What is searched for, given what was typed or pasted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from memory.search.ranking.english import chance_of
from memory.search.ranking.glossary import MARK, mentions
from memory.search.ranking.pastes import clean_paste
from memory.search.ranking.typos import repair_spelling
from memory.search.ranking.words import word_terms, words

# In characters. The model's time grows with them, and its focus fades.
LONGEST_EMBEDDED = 320
LONGEST_READ = 4000
MOST_TERMS = 64
FEW_WORDS = 4

# An idea stands in for the words that name it, which then only favour the very same wording.
IDEA_WEIGHT = 1.8
NAMING_WEIGHT = 0.25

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


def prepare_query(text: str, vocabulary: Mapping[str, int]) -> Query:
    """`vocabulary` gives the number of the project's threads and loose facts that hold a term."""
    # An address or a commit that is typed almost alone is what is wanted.
    is_brief = len(text.split(maxsplit=FEW_WORDS)) <= FEW_WORDS
    cleaned = ("" if is_brief else clean_paste(text, LONGEST_READ)) or text.strip()[:LONGEST_READ]
    repairs: dict[str, str] = {}
    if "\n" not in cleaned:  # Programs, whose output comes in lines, make no slips.
        cleaned, repairs = repair_spelling(cleaned, vocabulary)
    head = cleaned[:LONGEST_EMBEDDED]
    terms, written = _word_terms(cleaned, head)
    for mention in mentions(head):
        if not mention.is_example:
            terms[mention.idea] = IDEA_WEIGHT
            written.setdefault(mention.idea, mention.phrase)
            for term in terms.keys() & {t for w in words(mention.phrase) for t in word_terms(w)}:
                terms[term] = min(terms[term], NAMING_WEIGHT)
    return Query(head, terms, written, _codes(written), repairs)


def _codes(written: Mapping[str, str]) -> frozenset[str]:
    names = (word.rpartition(".")[2] for word in written.values())
    # Of an identifier's terms, the longest is the one for the whole of it.
    errors = {max(word_terms(n), key=len, default="") for n in names if _ERROR_NAME.fullmatch(n)}
    return frozenset(term for term in written if term in errors or _STATUS.fullmatch(term))


def _word_terms(text: str, head: str) -> tuple[dict[str, float], dict[str, str]]:
    """All the terms of the head, and the least common of the rest."""
    weights: dict[str, float] = {}
    written: dict[str, str] = {}
    for word in dict.fromkeys(words(text)):
        parts = word_terms(word)
        for term in parts:
            if len(parts) ** -0.5 > weights.get(term, 0):
                weights[term], written[term] = len(parts) ** -0.5, word
    if len(weights) > MOST_TERMS:
        kept = sorted(weights, key=lambda term: 0 if written[term] in head else chance_of(term))
        weights = {term: weights[term] for term in kept[:MOST_TERMS]}
    return weights, {term: written[term] for term in weights}
