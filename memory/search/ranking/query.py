"""What is searched for, given what was typed or pasted."""

from collections.abc import Mapping
from dataclasses import dataclass

from memory.search.ranking.glossary import mentions
from memory.search.ranking.pastes import clean_lines
from memory.search.ranking.spelling import repair_spelling
from memory.search.ranking.words import word_terms, words

MOST_TERMS = 64
LONGEST_EMBEDDED = 320  # Characters. The model's time grows with them, and its focus fades.


@dataclass(frozen=True)
class Query:
    text: str
    """What the model reads."""
    terms: dict[str, float]
    """Weights of the terms to look up, in the order of the columns of `Evidence.counts`."""
    written: dict[str, str]
    """The word of the query that each term comes from."""
    repairs: dict[str, str]
    """Misspelt words, and what they were read as."""


def prepare_query(text: str, vocabulary: Mapping[str, int]) -> Query:
    """`vocabulary` gives the number of the project's threads and loose facts that hold a term."""
    messages, frames = clean_lines(text)
    cleaned = "\n".join(messages + frames)
    if not words(cleaned):  # Somebody is looking for just that address, id or time.
        cleaned = text
    cleaned, repairs = repair_spelling(cleaned, vocabulary)
    terms: dict[str, float] = {}
    written: dict[str, str] = {}
    for word in words(cleaned):
        parts = word_terms(word)
        for term in parts:
            if term not in terms and len(terms) < MOST_TERMS:
                terms[term] = len(parts) ** -0.5
                written[term] = word
    for mention in mentions(cleaned[:LONGEST_EMBEDDED]):
        if not mention.is_example:
            terms[mention.idea.term] = 1.0
            written.setdefault(mention.idea.term, mention.phrase)
    return Query(cleaned[:LONGEST_EMBEDDED], terms, written, repairs)
