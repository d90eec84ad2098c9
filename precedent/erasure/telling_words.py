"""The words by which a purged fact could still be told: its sentences, and the names in it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from memory.models import Origin, Revision
from memory.search.ranking.english import word_commonness
from memory.text.eraser import PURGED
from memory.trace.own_copies import wordings_of
from precedent.erasure.schemas import is_long_enough
from precedent_client.sentences import split_sentences

# Shorter parts, such as a heading, turn up everywhere by chance.
_FEWEST_CHARACTERS = 12
_MOST_OF_A_KIND = 200
# On the Zipf scale. "Restart" at the start of a sentence is no name; "Zanzibar" is.
_EVERYDAY = 3.3
_WORD = re.compile(r"\w+(?:[-.@]\w+)*")
_IDENTIFIER = re.compile(r"@|[^\W\d].*\d|\d{6}|\w[._]\w\w")


def telling_words(history: Iterable[Revision]) -> set[str]:
    history = list(history)
    # What an attempt gives as evidence is our own wording.
    ours = {old.evidence for old in history if old.origin == Origin.ATTEMPT}
    wordings = wordings_of(history) - ours
    sentences = [
        sentence
        for wording in sorted(wordings)
        for line in wording.splitlines()
        for sentence in split_sentences(line)
    ]
    parts = [each for each in sentences if each in wordings or len(each) >= _FEWEST_CHARACTERS]
    said = [*sentences, *(text for old in history for text in _texts_in(old.metadata))]
    topics = [topic for old in history for topic in old.topics if _is_rare(topic)]
    found = [*(name for text in said for name in _names_in(text)), *topics]
    names = [name for name in found if is_long_enough(name)]
    kinds = (list(dict.fromkeys(kind))[:_MOST_OF_A_KIND] for kind in (parts or wordings, names))
    return {words for kind in kinds for words in kind} - {PURGED}


def _is_rare(words: str) -> bool:
    parts = re.findall(r"[^\W_]+", words.casefold())
    return any(word_commonness().get(part, 0) < _EVERYDAY for part in parts)


def _names_in(sentence: str) -> Iterator[str]:
    """Identifiers, words of no dictionary, and capitalised words that are more than an opening."""
    previous = None
    for place, word in enumerate(_WORD.finditer(sentence)):
        is_capitalised = word[0][0].isupper() and not word[0].isupper()
        is_name = is_capitalised and (_is_rare(word[0]) or (place > 0 and not previous))
        is_unknown = word[0].isalpha() and word[0].casefold() not in word_commonness()
        if is_name or is_unknown or _IDENTIFIER.search(word[0]):
            yield word[0]
        if is_capitalised and previous and sentence[previous.end() : word.start()] == " ":
            yield sentence[previous.start() : word.end()]
        previous = word if is_capitalised else None


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
