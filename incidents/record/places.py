"""Finds a quote again in the texts that it was taken from."""

import re
from collections.abc import Sequence
from functools import cached_property

from incidents.extract.account import Place
from incidents.extract.inference import letters_of
from memory.text.labels import GAP
from precedent_client.sentences import split_sentences


def one_line(text: str) -> str:
    return " ".join(text.split())


def pieces_of(quote: str) -> list[str]:
    """Its unbroken runs of words, without the marks that say where words were left out."""
    return [piece for piece in one_line(quote).removesuffix("…").split(GAP) if piece.strip()]


class Texts:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    @cached_property
    def _letters(self) -> list[str]:
        return [letters_of(text) for text in self._texts]

    def say(self, quote: str) -> bool:
        """Whether each piece stands in one of them to the character, spacing aside."""
        pieces = pieces_of(quote)
        return bool(pieces) and all(self._exactly(piece) for piece in pieces)

    def places_of(self, quote: str) -> list[Place]:
        """Empty unless all of it is there. Storing a text may have changed its markup or cut it."""
        places: list[Place | None] = []
        for piece in pieces_of(quote):
            whole = self._find(piece)
            places += [whole] if whole else map(self._find, split_sentences(piece))
        return [place for place in places if place] if all(places) else []

    def _find(self, piece: str) -> Place | None:
        return self._exactly(piece) or self._by_letters(piece)

    def _exactly(self, piece: str) -> Place | None:
        words = piece.split()
        # "safe" is no quote of "unsafe". Scripts without spaces have no such edge.
        before, after = (re.match("[A-Za-z0-9]", end) for end in (words[0], words[-1][-1]))
        pattern = r"\s+".join(map(re.escape, words))
        pattern = f"{'(?<![A-Za-z0-9])' if before else ''}{pattern}"
        pattern += "(?![A-Za-z0-9])" if after else ""
        for number, text in enumerate(self._texts):
            if words[0] in text and (found := re.search(pattern, text)):
                return Place(number, *found.span())
        return None

    def _by_letters(self, piece: str) -> Place | None:
        wanted = letters_of(piece)
        for number, letters in enumerate(self._letters):
            if wanted and (first := letters.find(wanted)) >= 0:
                text = self._texts[number]
                offsets = [n for n, character in enumerate(text) for _ in letters_of(character)]
                return Place(number, offsets[first], offsets[first + len(wanted) - 1] + 1)
        return None
