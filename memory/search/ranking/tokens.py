"""Stored text to search terms."""

from collections.abc import Iterator

from memory.search.ranking.glossary import Mention, mentions, native_mentions
from memory.search.ranking.languages import is_native, language_of, marks_of
from memory.search.ranking.words import ENGLISH, word_terms, words

# Raise this when stored text would get other terms or passages: the index is then rebuilt.
VERSION = 5


def tokenise(text: str) -> list[str]:
    """The terms of a text's words, then of the ideas that it names. No term holds whitespace."""
    literal = [term for word in words(text) for term in word_terms(word)]
    return literal + [mention.idea for mention in mentions(text)]


def index_terms(text: str) -> list[str]:
    """Words of another language get its stems too, since some of them are English after all."""
    if (language := language_of(text)) == ENGLISH:
        return tokenise(text)
    terms: list[str] = []
    for word in words(text):
        terms += dict.fromkeys([*word_terms(word), *word_terms(word, language)])
    ideas = (each.idea for each in dict.fromkeys(mentions_in(text, language)))
    return [*terms, *ideas, *marks_of(language)]


def mentions_in(text: str, language: str) -> Iterator[Mention]:
    """The English glossary reads what is left of another language: a German "die" is no crash."""
    if language != ENGLISH:
        yield from native_mentions(text, language)
        text = " ".join("x" if is_native(word, language) else word for word in words(text))
    yield from mentions(text)
