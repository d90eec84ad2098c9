"""An incident's entries laid out as one text, for reading, with the way back to each entry."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from incidents.extract.sentences import Span

_HEADINGS = {
    "root_cause": "Root cause",
    "fix": "Resolution",
    "ruled_out": "Ruled out",
    "hypothesis": "Suspicions",
    "next_step": "Action items",
    "warning_sign": "Warning signs",
    "gotcha": "Lessons learned",
    "constraint": "Lessons learned",
    "decision": "Lessons learned",
}


@dataclass(frozen=True)
class Place:
    # The entry's number, and the characters within it.
    entry: int
    start: int
    end: int


class Account:
    def __init__(self, title: str, entries: Sequence[tuple[str, str]]) -> None:
        """`entries` are kinds and texts. A kind becomes a heading; the story itself has none."""
        pieces = [f"# {' '.join(title.split())}"] if title else []
        self._spans: list[Span] = []
        length, heading = sum(len(piece) + 2 for piece in pieces), ""
        for kind, text in entries:
            if (wanted := _HEADINGS.get(kind, heading)) != heading:
                pieces.append(f"## {(heading := wanted)}")
                length += len(pieces[-1]) + 2
            pieces.append(text)
            self._spans.append((length, length + len(text)))
            length += len(text) + 2
        self.text = "\n\n".join(pieces)

    def place_of(self, start: int, end: int) -> Place | None:
        """None for the title and the headings, which are no entry's words."""
        entry = bisect_right(self._spans, start, key=lambda span: span[0]) - 1
        if entry < 0 or end > self._spans[entry][1]:
            return None
        return Place(entry, start - self._spans[entry][0], end - self._spans[entry][0])
