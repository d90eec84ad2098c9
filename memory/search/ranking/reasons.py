"""Saying in plain words why a result matched."""

from collections.abc import Collection

from memory.search.ranking.query import Query
from memory.search.ranking.words import word_terms

MOST_WORDS = 5


def shared_words(query: Query, held: Collection[str]) -> list[str]:
    """The words of the query that a result holds, given the terms that it holds."""
    written = dict.fromkeys(query.written.values())
    return [word for word in written if all(term in held for term in word_terms(word))]


def explain(query: Query, held: Collection[str], cosine: float, model: str) -> str:
    """One sentence on a result, from the terms that it holds and its best cosine (or NaN)."""
    shared = ", ".join(f"“{word}”" for word in shared_words(query, held)[:MOST_WORDS])
    if shared:
        return f"Similar in meaning, and shares {shared}." if cosine > 0.82 else f"Shares {shared}."
    return "Similar in meaning, in other words." if cosine > 0.82 else "Only loosely related."
