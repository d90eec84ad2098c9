"""Ideas that operations people name in several ways: "bad gateway" is a 502, a box is a node."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from memory.search.ranking.words import fold, stem, stems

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
_NATIVE_WORD = re.compile(r"[^\W_]{1,40}")
_UNSPACED = ("ja", "ko", "zh")
_ARTICLES = {
    "de": "der die das den dem des ein eine einen einem einer sich",
    "es": "el la los las un una se",
    "fr": "le la les l un une se s ne n",
    "pt": "o a os as um uma se",
}

# Ideas, each with whether the phrase is only an example of it.
Meanings = dict[tuple[str, bool], None]
# The beginnings of phrases are there too, with no meanings.
Phrases = dict[tuple[str, ...], Meanings]


@dataclass(frozen=True)
class Mention:
    idea: str
    """The term that it is indexed by."""
    phrase: str
    is_example: bool


def mentions(text: str) -> Iterator[Mention]:
    written, keys = _read(text)
    for start, end, meanings in _found(keys, _phrases()):
        for idea, is_example in meanings:
            yield Mention(idea, " ".join(written[start:end]), is_example)


def _read(text: str) -> tuple[list[str], tuple[str, ...]]:
    found = _WORD.findall(_NEGATION.sub("not", fold(text).lower()))
    written = [word for word in found if word not in _FILLERS]
    return written, tuple(stems([_IRREGULAR.get(word, word) for word in written]))


@cache
def _phrases() -> Phrases:
    phrases: Phrases = {}
    for line in files(__package__).joinpath("glossaries/en.txt").read_text("utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        left, _, right = line.partition(" > ")
        names, examples = tuple(left.split(", ")), tuple(right.split(", ") if right else ())
        for phrase in names + examples:
            _enter(phrases, _read(phrase)[1], _idea_called(names[0]), phrase in examples)
    return phrases


def native_mentions(text: str, language: str) -> Iterator[Mention]:
    """Of the same ideas, in a language that has a file in `glossaries/`."""
    if phrases := _native_phrases(language):
        written, keys = _read_native(text, language)
        joint = "" if language in _UNSPACED else " "
        found = [each for each in _found(keys, phrases) if each[2]]
        inside = {(at, end) for start, last, _ in found for at, end in _within(start, last)}
        for start, end, meanings in found:
            # Without spaces, the word for "log" also stands inside that for "login".
            for idea, _ in () if not joint and (start, end) in inside else meanings:
                yield Mention(idea, joint.join(written[start:end]), is_example=False)
                # Whoever names a 502 has also given an example of a server error.
                for wider in _wider_ideas().get(idea, ()):
                    yield Mention(wider, joint.join(written[start:end]), is_example=True)


def _within(start: int, end: int) -> set[tuple[int, int]]:
    """The spans of two characters inside a longer one."""
    return {(at, at + 2) for at in range(start, end - 1)} - {(start, end)}


def _read_native(text: str, language: str) -> tuple[list[str], tuple[str, ...]]:
    """Into characters where words are not set apart, and otherwise into stems."""
    if language in _UNSPACED:
        written = [sign for sign in fold(text).lower() if not sign.isspace()]
        return written, tuple(written)
    found = _NATIVE_WORD.findall(fold(text).lower())
    written = [word for word in found if word not in _ARTICLES.get(language, "").split()]
    return written, tuple(stem(word, language) for word in written)


@cache
def _native_phrases(language: str) -> Phrases:
    file = files(__package__).joinpath(f"glossaries/{language}.txt")
    phrases: Phrases = {}
    for line in file.read_text("utf-8").splitlines() if file.is_file() else ():
        name, _, said = line.partition(": ")
        for phrase in said.split(", "):
            _enter(phrases, _read_native(phrase, language)[1], _idea_called(name), False)
    return phrases


@cache
def _wider_ideas() -> dict[str, set[str]]:
    wider: dict[str, set[str]] = {}
    for meanings in _phrases().values():
        for idea in (idea for idea, is_example in meanings if not is_example):
            wider.setdefault(idea, set()).update(
                each for each, is_example in meanings if is_example
            )
    return wider


def _idea_called(name: str) -> str:
    return MARK + name.replace(" ", "_")


def _enter(phrases: Phrases, keys: tuple[str, ...], idea: str, is_example: bool) -> None:
    for length in range(1, len(keys) + 1):
        phrases.setdefault(keys[:length], {})
    phrases[keys][idea, is_example] = None


def _found(keys: tuple[str, ...], phrases: Phrases) -> Iterator[tuple[int, int, Meanings]]:
    for start in range(len(keys)):
        end = start + 1
        while end <= len(keys) and (meanings := phrases.get(keys[start:end])) is not None:
            yield start, end, meanings
            end += 1
