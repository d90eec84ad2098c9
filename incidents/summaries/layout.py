"""A source as the lines that a person picks from, with the summary's words marked in them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from uuid import UUID

from incidents.extract.sentences import Sentence, Span, sentences_of
from incidents.extract.statements import MOST_QUOTED
from incidents.record.places import Texts, one_line
from incidents.record.summary import PART_KINDS
from incidents.summaries.queries import Sourced

# Characters. Past them, only the entries that the summary quotes are shown.
MOST_SHOWN = 60_000

Marks = list[tuple[str, Span]]


@dataclass
class Line:
    # Blank for what cannot be picked: a heading, or a speaker and a time.
    words: str
    # The speaker, time or bullet before it.
    lead: str
    # Its text in runs, each with the parts that quote it.
    runs: list[tuple[str, list[str]]]
    shape: str = "aside"
    opens: bool = True
    # The parts whose quote begins here, and those that a refused form had picked it for.
    anchors: list[str] = field(default_factory=list)
    picked: list[str] = field(default_factory=list)

    @property
    def parts(self) -> list[str]:
        return [part for part in PART_KINDS if any(part in parts for _, parts in self.runs)]


@dataclass(frozen=True)
class Block:
    kind: str
    lines: list[Line]


@dataclass(frozen=True)
class Layout:
    blocks: list[Block]
    left_out: int

    @property
    def lines(self) -> list[Line]:
        return [line for block in self.blocks for line in block.lines]


def lay_out(shown: Sourced) -> Layout:
    """Entries of one kind that follow each other make a block."""
    marks, blocks = _marks(shown), list[Block]()
    length = left_out = 0
    for fact in shown.source:
        length += len(fact.text)
        if length > MOST_SHOWN and fact.pk not in marks:
            left_out += 1
            continue
        if not blocks or blocks[-1].kind != fact.kind:
            blocks.append(Block(fact.kind, []))
        blocks[-1].lines.extend(_lines(fact.text, marks.get(fact.pk, [])))
    layout = Layout(blocks, left_out)
    for part in PART_KINDS:
        if first := next((line for line in layout.lines if part in line.parts), None):
            first.anchors.append(part)
    return layout


def _marks(shown: Sourced) -> dict[UUID, Marks]:
    marks = defaultdict(list)
    for part in PART_KINDS:
        if quote := shown.own_quote(part):
            # The same words may stand in several entries, and the quote names its own.
            named = set(quote.memory_ids)
            facts = sorted(shown.source, key=lambda fact: fact.pk not in named)
            for place in Texts([fact.text for fact in facts]).places_of(quote.text):
                marks[facts[place.entry].pk].append((part, (place.start, place.end)))
    return marks


def _lines(text: str, marks: Marks) -> Iterator[Line]:
    """Every character that is not white space is in one of them."""
    done = 0
    for sentence in _pickable(text):
        above, _, lead = text[done : sentence.start].rpartition("\n")
        if above.strip():
            yield _aside(text, (done, done + len(above)), marks)
        span = (sentence.start, sentence.end)
        words = "" if sentence.shape == "heading" else one_line(text[slice(*span)])
        lead = lead.strip() if words else ""
        opens = sentence.opens and not above.strip()
        yield Line(words, lead, _runs(text, span, marks), sentence.shape, opens)
        done = sentence.end
    if text[done:].strip():
        yield _aside(text, (done, len(text)), marks)


def _aside(text: str, span: Span, marks: Marks) -> Line:
    said = text[slice(*span)]
    start = span[0] + len(said) - len(said.lstrip())
    return Line("", "", _runs(text, (start, start + len(said.strip())), marks))


def _pickable(text: str) -> Iterator[Sentence]:
    """A sentence that is too long to quote is picked by its clauses."""
    for sentence in sentences_of(text):
        start, last_end, opens = sentence.start, sentence.start, sentence.opens
        for first, end in sentence.clauses:
            if end - start > MOST_QUOTED and last_end > start:
                yield Sentence(start, last_end, sentence.shape, opens=opens)
                start, opens = first, False
            last_end = end
        yield Sentence(start, min(sentence.end, start + MOST_QUOTED), sentence.shape, opens=opens)


def _runs(text: str, span: Span, marks: Marks) -> list[tuple[str, list[str]]]:
    edges = {*span, *(edge for _, mark in marks for edge in mark if span[0] < edge < span[1])}
    return [
        (text[start:end], [part for part, mark in marks if mark[0] <= start and end <= mark[1]])
        for start, end in pairwise(sorted(edges))
    ]
