"""Ideas that operations people name in several ways: "bad gateway" is a 502, a box is a node."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from memory.search.ranking.words import fold, stems

MARK = "~"  # Begins the term of an idea, and no other term.
_NEGATION = re.compile(
    r"\b(?:\w{1,10}n't|cannot|cant|wont|never|no longer|(?:nobody|no one|nothing) can"
    r"|(?:unable|fail(?:s|ed|ing)?|refus(?:es?|ed|ing)) to)\b"
)
_WORD = re.compile(r"[a-z0-9]{1,30}")
_FILLERS = frozenset(
    """a an the it its them their our my us me s any even just still very really completely totally
    suddenly be been being""".split()  # noqa: SIM905
)
# What the stemmer cannot know.
_IRREGULAR = dict(
    pair.split(":")
    for pair in """are:is was:is were:is goes:go went:go came:come ran:run took:take taken:take
    fell:fall fallen:fall got:get gave:give threw:throw thrown:throw blew:blow blown:blow
    broke:break broken:break brought:bring kept:keep lost:lose said:say shot:shoot grew:grow
    grown:grow sent:send""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Mention:
    idea: str
    """The term that it is indexed by."""
    phrase: str
    is_example: bool


def mentions(text: str) -> Iterator[Mention]:
    phrases = _phrases()
    written, keys = _read(text)
    for start in range(len(keys)):
        end = start + 1
        while end <= len(keys) and (meanings := phrases.get(keys[start:end])) is not None:
            for idea, is_example in meanings:
                yield Mention(idea, " ".join(written[start:end]), is_example)
            end += 1


def _read(text: str) -> tuple[list[str], tuple[str, ...]]:
    found = _WORD.findall(_NEGATION.sub("not", fold(text).lower()))
    written = [word for word in found if word not in _FILLERS]
    return written, tuple(stems([_IRREGULAR.get(word, word) for word in written]))


@cache
def _phrases() -> dict[tuple[str, ...], dict[tuple[str, bool], None]]:
    """The meanings of each phrase. The beginnings of phrases are there too, with none."""
    phrases: dict[tuple[str, ...], dict[tuple[str, bool], None]] = {}
    for line in files(__package__).joinpath("glossary.txt").read_text("utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        left, _, right = line.partition(" > ")
        names, examples = tuple(left.split(", ")), tuple(right.split(", ") if right else ())
        idea = MARK + names[0].replace(" ", "_")
        for phrase in names + examples:
            _, keys = _read(phrase)
            for length in range(1, len(keys) + 1):
                phrases.setdefault(keys[:length], {})
            phrases[keys][idea, phrase in examples] = None
    return phrases
