"""A text as sentences and their clauses, each with its place, by layout and punctuation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Literal

from incidents.extract.chat import LEADING_TIME, turns_in
from precedent_client.sentences import blank_enclosed, is_machine_line

Shape = Literal["heading", "paragraph", "item", "code", "message"]
Span = tuple[int, int]

_FENCE = re.compile(r"\s*(?:```|~~~)[^`]*$")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,}|~{3,}|\^{3,})\s*$")
_BULLET = re.compile(r"[ \t>]{0,40}(?:(?:[-*+•–·・]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?|\| *)")
_FIELD = re.compile(r"\s*[*_]{0,2}[A-Z][\w '’-]{0,30}[*_]{0,2}:")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bapprox)(?<!\bca)(?<!\b[a-zA-Z]\.[a-zA-Z])(?<!\bz)"
    r"[.!?…][)\"”*_]{0,2}(?=\s)|[。！？]"
)
_CLAUSE_END = re.compile(
    r"[,;:](?:\*\*)?(?=\s)|[，；：、]|\s(?=(?:[-–—/|+]|--|[-=]+>|[→⇒])\s)|—|→"
    # Where a hurried writer leaves the comma out.
    r"|(?<=\w)(?<!\band)\s(?=(?:but|then|so|until|because|and (?:then|so|it|that|we))\s)"
)
_WRAPPED_AT_LEAST = 55
_NARROWEST_COLUMN = 30
_LONGEST_CLAUSE = 240
# A long listing says no more than its opening.
_MOST_CODE_LINES = 3


@dataclass(frozen=True)
class Sentence:
    """Without the speaker, time or bullet that stands before it."""

    start: int
    end: int
    shape: Shape
    speaker: str = ""
    # Whether it is the first of its paragraph, item or message.
    opens: bool = True
    clauses: tuple[Span, ...] = ()


def sentences_of(text: str) -> list[Sentence]:
    return [sentence for block in _blocks(text) for sentence in _split(text, block)]


def sentences_of_turns(turns: Sequence[tuple[str, str]]) -> tuple[str, list[Sentence]]:
    """For messages that come apart from their speakers: all as one text, and its sentences."""
    sentences, shift = [], 0
    for speaker, words in turns:
        for each in sentences_of(words):
            clauses = tuple((start + shift, end + shift) for start, end in each.clauses)
            shape: Shape = "code" if each.shape == "code" else "message"
            start, end = each.start + shift, each.end + shift
            sentences.append(Sentence(start, end, shape, speaker, each.opens, clauses))
        shift += len(words) + 1
    return "\n".join(words for _, words in turns), sentences


def _blocks(text: str) -> Iterator[Sentence]:
    """Lines, with those joined again that an editor wrapped."""
    run: list[Sentence] = []
    for line in _lines(text):
        if run and (line is None or line.opens or run[-1].shape in ("heading", "code")):
            yield from _unwrapped(text, run)
            run = []
        run += [line] if line else []
    yield from _unwrapped(text, run)


def _unwrapped(text: str, run: list[Sentence]) -> list[Sentence]:
    """Jottings, one to a line, are told from wrapped prose by having no full stops."""
    words = [text[line.start : line.end].strip() for line in run]
    is_prose = any(line.endswith((".", ":", "。")) for line in words)
    blocks = run[:1]
    for before, after, line in zip(words, words[1:], run[1:], strict=False):
        least = _NARROWEST_COLUMN if after[:1].islower() else _WRAPPED_AT_LEAST
        if is_prose and len(before) >= least:
            blocks[-1] = replace(blocks[-1], end=line.end)
        else:
            blocks.append(replace(line, opens=True))
    return blocks


def _lines(text: str) -> Iterator[Sentence | None]:
    """None for a line with nothing to read. One that may continue the last does not `open`."""
    lines = text.split("\n")
    turns = turns_in([line.rstrip("\r") for line in lines])
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    fences = [
        n for n, line in enumerate(lines) if _FENCE.match(line, turns[n].start if n in turns else 0)
    ]
    # One that never closes would hide the rest of the text.
    unclosed = fences[-1] if len(fences) % 2 else None
    fenced, code_lines = False, 0
    for number, (line, start) in enumerate(zip(lines, starts, strict=False)):
        turn = turns.get(number)
        skip, end = (turn.start if turn else 0), start + len(line)
        if _FENCE.match(line, skip):
            fenced = not fenced and number != unclosed
            yield None
        elif not line[skip:].strip() or _UNDERLINE.match(line):
            yield None
        elif fenced or is_machine_line(line[skip:]):
            code_lines += 1
            short = min(end, start + skip + _LONGEST_CLAUSE)
            yield Sentence(start + skip, short, "code") if code_lines <= _MOST_CODE_LINES else None
        else:
            code_lines = 0
            underlined = any(map(_UNDERLINE.match, lines[number + 1 : number + 2]))
            shape, skip, opens = _layout(line, skip, underlined=underlined and not turn)
            if turn and shape != "heading":
                yield Sentence(start + skip, end, "message", turn.speaker)
            else:
                yield Sentence(start + skip, end, shape, opens=opens)


def _layout(line: str, skip: int, *, underlined: bool) -> tuple[Shape, int, bool]:
    if heading := _HEADING.match(line, skip):
        return "heading", heading.end(), True
    if underlined and len(line) < 120:
        return "heading", skip, True
    bullet = _BULLET.match(line, skip)
    time = LEADING_TIME.match(line, bullet.end() if bullet else skip)
    if opener := time or bullet:
        return "item", opener.end(), True
    return "paragraph", skip, bool(_FIELD.match(line))


def _split(text: str, block: Sentence) -> Iterator[Sentence]:
    blanked = blank_enclosed(text[block.start : block.end])
    whole = (0, len(blanked))
    is_one = block.shape in ("heading", "code")
    spans = _cut(blanked, whole, None if is_one else _SENTENCE_END)
    for place, span in enumerate(spans):
        clauses = [
            (block.start + start, block.start + min(start + _LONGEST_CLAUSE, end))
            for first, end in _cut(blanked, span, None if is_one else _CLAUSE_END)
            for start in range(first, end, _LONGEST_CLAUSE)
        ]
        start, end = block.start + span[0], block.start + span[1]
        yield replace(block, start=start, end=end, opens=not place, clauses=tuple(clauses))


def _cut(text: str, span: Span, ends: re.Pattern[str] | None) -> list[Span]:
    """The pieces that hold a word, without the space around them."""
    cuts = [found.end() for found in ends.finditer(text, *span)] if ends else []
    pieces = ((start, text[start:end]) for start, end in pairwise([span[0], *cuts, span[1]]))
    return [
        (start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, piece in pieces
        if re.search(r"[\w\0]", piece)
    ]
