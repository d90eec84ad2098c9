"""Saying in plain words why a result matched."""

from collections.abc import Collection, Sequence
from functools import lru_cache, partial

from memory.search.ranking.glossary import MARK
from memory.search.ranking.languages import chance_of
from memory.search.ranking.query import Query
from memory.search.ranking.words import ENGLISH, segments, word_terms
from precedent_client.sentences import shorten

MOST_WORDS = 4
MOST_IDEAS = 2
LONGEST_EXCERPT = 400
# On the scale of `Evidence.meaning`.
VERY_CLOSE = 2.3
CLOSE = 1.3


def shared_words(query: Query, held: Collection[str]) -> list[str]:
    """The words of the query that a result holds, given the terms that it holds. Rarest first."""
    chances: dict[str, float] = {}
    for term, word in query.written.items():
        if term in held and not term.startswith(MARK):
            forms = (word_terms(word, language) for language in (ENGLISH, query.language))
            whole = any(all(part in held for part in parts) for parts in forms)
            # Of a dotted name or an identifier, only the part that is shared.
            shown = word if whole else _part_of(word, term)
            if shown:
                chances[shown] = min(chance_of(term, query.language), chances.get(shown, 1))
    return sorted(chances, key=chances.__getitem__)


def explain(
    query: Query, held: Collection[str], shared: list[str], meaning: float, moved: float = 0
) -> str:
    """A sentence on a result, from its terms, its `shared_words` and its best `meaning` or NaN.

    `moved` is what cues did to it.
    """
    parts = []
    if moved:
        parts.append(f"{'helped' if moved > 0 else 'was marked wrong'} after a search like this")
    if meaning >= CLOSE:
        parts.append("very close in meaning" if meaning >= VERY_CLOSE else "similar in meaning")
    if shared:
        parts.append(f"shares {_quoted(shared[:MOST_WORDS])}")
    if reworded := _reworded(query, held)[:MOST_IDEAS]:
        parts.append(f"has {_quoted(reworded)} in other words")
    parts += [
        f"read “{typed}” as “{meant}”" for typed, meant in query.repairs.items() if meant in shared
    ][:MOST_IDEAS]
    sentence = "; ".join(parts) or "only loosely related"
    return f"{sentence[0].upper()}{sentence[1:]}."


def excerpt(passage: str, shared: Sequence[str]) -> str:
    """A long passage from the sentence that holds the rarest of the shared words."""
    if len(passage) <= LONGEST_EXCERPT:
        return passage
    lowered = passage.lower()
    place = next((at for word in shared if (at := lowered.find(word.lower())) >= 0), 0)
    earliest = max(place - LONGEST_EXCERPT // 2, 0)
    if (full_stop := passage.rfind(". ", earliest, place)) >= 0:
        start = full_stop + 2
    else:
        start = earliest and max(passage.find(" ", earliest, place) + 1, earliest)
    return shorten(passage[start:], LONGEST_EXCERPT)


def _reworded(query: Query, held: Collection[str]) -> list[str]:
    phrases = [query.written[term] for term in query.terms if term in held and term[0] == MARK]
    terms_of = partial(word_terms, language=query.language)
    return [
        phrase
        for phrase in dict.fromkeys(phrases)
        if not any(phrase in longer and phrase != longer for longer in phrases)
        and not all(term in held for word in phrase.split() for term in terms_of(word))
    ]


@lru_cache(maxsize=1000)
def _part_of(word: str, term: str) -> str:
    return next((part for part in segments(word) if word_terms(part)[:1] == (term,)), "")


def _quoted(phrases: list[str]) -> str:
    return ", ".join(f"“{phrase}”" for phrase in phrases)
