"""Ideas that operations people name in several ways: "bad gateway" is a 502, a box is a node."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from memory.search.ranking.words import fold, stem

MARK = "~"  # Begins the term of an idea, and no other term.
_NEGATION = re.compile(r"\b(?:\w{1,10}n't|cannot|cant|wont|(?:unable|fail(?:s|ed|ing)?) to)\b")
_WORD = re.compile(r"[a-z0-9]{1,30}")
_ARTICLES = frozenset(("a", "an", "the"))


@dataclass(frozen=True)
class Idea:
    term: str
    names: tuple[str, ...]
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    idea: Idea
    phrase: str
    is_example: bool


def mentions(text: str) -> Iterator[Mention]:
    phrases = _phrases()
    written, stems = _read(text)
    for start in range(len(stems)):
        end = start + 1
        while end <= len(stems) and (meanings := phrases.get(stems[start:end])) is not None:
            for idea, is_example in meanings:
                yield Mention(idea, " ".join(written[start:end]), is_example)
            end += 1


def _read(text: str) -> tuple[list[str], tuple[str, ...]]:
    found = _WORD.findall(_NEGATION.sub("not", fold(text).lower()))
    written = [word for word in found if word not in _ARTICLES]
    return written, tuple(map(stem, written))


@cache
def _phrases() -> dict[tuple[str, ...], dict[tuple[Idea, bool], None]]:
    """The meanings of each phrase. The beginnings of phrases are there too, with none."""
    phrases: dict[tuple[str, ...], dict[tuple[Idea, bool], None]] = {}
    for line in files(__package__).joinpath("glossary.txt").read_text("utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        left, _, right = line.partition(" > ")
        names, examples = tuple(left.split(", ")), tuple(right.split(", ") if right else ())
        idea = Idea(MARK + names[0].replace(" ", "_"), names, examples)
        for phrase in names + examples:
            _, stems = _read(phrase)
            for length in range(1, len(stems) + 1):
                phrases.setdefault(stems[:length], {})
            phrases[stems][idea, phrase in examples] = None
    return phrases
