"""A text without the differences that a reader overlooks, and the way back to its own places."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

Span = tuple[int, int]

_BYTE = "%[0-9a-f]{2}"
# One character as a URL, JSON or HTML writes it.
_ESCAPE = (
    rf"%[0-7][0-9a-f]|%[cd][0-9a-f]{_BYTE}|%e[0-9a-f](?:{_BYTE}){{2}}|%f[0-7](?:{_BYTE}){{3}}"
    r"|\\{1,4}(?:ud[89ab][0-9a-f]{2}\\{1,4}ud[c-f][0-9a-f]{2}|u[0-9a-f]{4}|(?-i:[nrt])|[\"/])"
    r"|&#?\w{2,8};"
)
_ESCAPES = re.compile(_ESCAPE, re.I | re.A)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_EITHER = re.compile(rf"{_ESCAPE}|{_NOT_ASCII.pattern}", re.I | re.A)
_OVERLOOKED = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]")
_LOOK_ALIKES = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2012\u2013\u2014", "''\"\"----")
# Thai, Hangul, kana and Han: a name there has no space to mark its end.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3005\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def is_letter(character: str) -> bool:
    """Digits count, and so do the vowel signs that `isalnum` leaves out."""
    return character.isalnum() or unicodedata.category(character).startswith("M")


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED.search(text))


def unescaped(text: str) -> str:
    return _ESCAPES.sub(lambda escape: _character_of(escape[0]), text)


def roughly_folded(text: str) -> str:
    """Has every word of `Folded(text).text`, and is much quicker to make."""
    if text.isascii():
        return text.lower()
    return _OVERLOOKED.sub("", unicodedata.normalize("NFKD", text)).casefold()


def _character_of(escape: str) -> str:
    if escape[0] == "%":
        return unquote(escape)
    if escape[0] == "&":
        return html.unescape(escape)
    if units := re.findall("u([0-9a-f]{4})", escape, re.I):
        return bytes.fromhex("".join(units)).decode("utf-16-be", "replace")
    return " " if escape[-1] in "nrt" else escape[-1]


def _bare(characters: str) -> str:
    """In its own case, unless lowering that would change its length."""
    if unicodedata.category(characters[0]) == "So":  # Or ™ would become part of the name.
        return characters
    bare = _OVERLOOKED.sub("", unicodedata.normalize("NFKD", characters)).translate(_LOOK_ALIKES)
    return bare if len(bare.casefold()) == len(bare) else bare.casefold()


class Folded:
    """Without case, accents, width and invisible characters; with `unescape`, without escapes."""

    def __init__(self, original: str, *, unescape: bool = False) -> None:
        pieces: list[str] = []
        # For each character here, where the one that it came from starts in the original.
        starts: list[int] = []
        done = 0
        for odd in (_EITHER if unescape else _NOT_ASCII).finditer(original):
            bare = _bare(odd[0] if len(odd[0]) == 1 else _character_of(odd[0]) or " ")
            pieces += [original[done : odd.start()], bare]
            starts += [*range(done, odd.start()), *[odd.start()] * len(bare)]
            done = odd.end()
        ends = range(done, len(original) + 1)
        self._starts: Sequence[int] = [*starts, *ends] if done else ends
        self._cased = "".join([*pieces, original[done:]])
        self.text = self._cased.casefold()

    def in_original(self, start: int, end: int) -> Span:
        return self._starts[start], self._starts[end]

    def is_edge(self, place: int) -> bool:
        """Whether a word can start or end here. The humps of AcmeCorpDown are words too."""
        if place in (0, len(self.text)):
            return True
        if self._starts[place - 1] == self._starts[place]:
            return False
        before, after = self._cased[place - 1], self._cased[place]
        if is_unspaced(before + after):
            return after.isalnum() or not is_letter(after)
        return not (is_letter(before) and is_letter(after)) or self._is_hump(place)

    def _is_hump(self, place: int) -> bool:
        before, after = self._cased[place - 1], self._cased[place]
        is_capitalised = after.isupper() and self._cased[place + 1 : place + 2].islower()
        is_numbered = before.isalpha() and after.isdigit()
        return is_capitalised or is_numbered or (before.islower() and after.isupper())

    @cached_property
    def words(self) -> list[Span]:
        found: list[Span] = []
        for place, character in enumerate(self.text):
            if not is_letter(character):
                continue
            if found and found[-1][1] == place and not self._is_hump(place):
                found[-1] = (found[-1][0], place + 1)
            else:
                found.append((place, place + 1))
        return found
