"""Stored text to search terms."""

from memory.search.ranking.glossary import mentions
from memory.search.ranking.words import word_terms, words

# Raise this when stored text would get other terms or passages: the index is then rebuilt.
VERSION = 4


def tokenise(text: str) -> list[str]:
    """The terms of a text's words, then of the ideas that it names. No term holds whitespace."""
    literal = [term for word in words(text) for term in word_terms(word)]
    return literal + [mention.idea for mention in mentions(text)]
