"""Finds wordings in other texts as whole words, however they are spelt, wrapped or escaped."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from memory.text.folded import Folded, Span, roughly_folded, unescaped

PURGED = "[purged]"
ERASED = "[erased]"

# What stands between the words of a name in prose, Markdown, a quoted mail, a slug or a URL.
_JOINTS = r"\s\-_+*`~/>"
_TAG = "</?[a-z]{1,8}(?=/?>)"
# Between the words of a fact, which has lost the punctuation and markup of its source.
_ANYTHING = r"(?:[\W_]|<[^<>]{1,200}>){0,40}?"
# Our markers, and ids and hashes, in which a name stands only by chance.
_MARKERS = re.compile(r"\[(?:purged|redacted|erased(?:-[0-9a-f]{8})?)\]")
_IDS = re.compile(
    r"(?<![0-9a-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?=[a-f]*\d+[a-f])[0-9a-f]{7,})(?![0-9a-z])"
)


class _Wording:
    def __init__(self, folded: Folded, loose: bool) -> None:
        self._folded, self._loose = folded, loose
        self.words = [folded.text[start:end] for start, end in folded.words]
        self.clue = max(self.words, key=len)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Group 1 is the words. Punctuation around them, as in `$ecret!`, goes with them."""
        text, spans = self._folded.text, self._folded.words
        body = self.words[0]
        for (_, end), (start, stop) in pairwise(spans):
            gap = self._gap(text[end - 1], text[end:start], text[start])
            body += f"(?>{gap}{text[start:stop]})"
        if self._loose:
            return re.compile(f"({body})")
        first, last = spans[0][0], spans[-1][1]
        lead, tail = re.escape(text[:first].strip()), re.escape(text[last:].strip())
        # A service's key is its name without spaces, hyphens and underscores.
        key = re.escape(re.sub(r"[-_\s]", "", text[first:last]))
        return re.compile(f"(?:{lead})?({body}|{key})(?:{tail})?")

    def _gap(self, before: str, own: str, after: str) -> str:
        if self._loose:
            return _ANYTHING
        joint = rf"(?>[{_JOINTS}{re.escape(own)}]|\.(?=\w)|{_TAG})"
        # 10.0.0.1 is not 100.0.1.
        return joint + ("+" if own and before.isdigit() and after.isdigit() else "*")

    def spans_in(self, folded: Folded) -> Iterator[Span]:
        place = 0
        while found := self.pattern.search(folded.text, place):
            start, end = found.span(1)
            if folded.is_edge(start) and folded.is_edge(end) and not _is_ours(folded, start, end):
                yield folded.in_original(*found.span())
                place = found.end()
            else:
                place = start + 1


def _is_ours(folded: Folded, start: int, end: int) -> bool:
    offset = max(start - 130, 0)
    near, start, end = folded.text[offset : end + 130], start - offset, end - offset
    markers = (found.span() for found in _MARKERS.finditer(near))
    ids = (found.span() for found in _IDS.finditer(near) if found.span() != (start, end))
    return any(first <= start and end <= last for first, last in (*markers, *ids))


class Eraser:
    """With `loose`, any punctuation or markup may stand between the words."""

    def __init__(self, wordings: Iterable[str], *, loose: bool = False) -> None:
        forms = {form for wording in wordings for form in (wording, unescaped(wording))}
        folded = [Folded(form) for form in sorted(forms)]
        self._wordings = [_Wording(each, loose) for each in folded if each.words]
        # A text that holds a wording holds its longest word, which a database can look for.
        self.clues = sorted({wording.clue for wording in self._wordings})

    def spans(self, text: str) -> list[Span]:
        """In order, and apart."""
        found: list[Span] = []
        # Both readings count: C:\nancy holds no line break.
        for reading in {text, unescaped(text)}:
            rough = roughly_folded(reading)
            if likely := [wording for wording in self._wordings if wording.clue in rough]:
                folded = Folded(text, unescape=reading != text)
                found += [span for wording in likely for span in wording.spans_in(folded)]
        return merged(found)

    def erase(self, text: str, marker: str = ERASED) -> str:
        return replaced(text, self.spans(text), marker)


def merged(spans: Iterable[Span]) -> list[Span]:
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            apart[-1] = (apart[-1][0], max(end, apart[-1][1]))
        else:
            apart.append((start, end))
    return apart


def replaced(text: str, spans: list[Span], marker: str) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return marker.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
