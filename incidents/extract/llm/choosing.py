"""Which parts an LLM has a say in, and what its choice does to the local reading."""

import hashlib
import zlib
from collections.abc import Collection, Mapping, Sequence

from incidents.extract.inference import PARTS, letters_of, letters_of_pieces
from incidents.extract.sentences import Sentence, Span
from incidents.extract.statements import Statement, fitting, words_for
from incidents.extract.summary import Choices, Entry, Source, Weight, line_mark

_SAID_BY_A_PERSON = (Weight.TYPED, Weight.LABELLED)
# A shorter text, such as "Redis", is part of another by chance.
_FEWEST_TELLING_LETTERS = 20


def text_mark(entries: Sequence[Entry]) -> str:
    """Changes with what the incident says; not with a status, a kind or a further quotation."""
    said = [letters_of(entry.text) for entry in entries]

    def is_quotation(entry: Entry, letters: str) -> bool:
        pieces = letters_of_pieces(entry.text)
        longer = (other for other in said if len(other) > len(letters))
        return entry.kind != "note" and any(all(p in other for p in pieces) for other in longer)

    own = {each for e, each in zip(entries, said, strict=True) if not is_quotation(e, each)}
    return hashlib.sha256(" ".join(sorted(own)).encode()).hexdigest()


def sentence_mark(source: Source, sentence: Sentence) -> int:
    return zlib.crc32(letters_of(source.words_of(sentence)).encode())


def open_kinds(entries: Sequence[Entry], doubted: Collection[int] = ()) -> list[str]:
    """The parts that no person typed, labelled or confirmed, if there is prose to find them in."""
    if not any(map(_is_prose, entries)):
        return []
    trusted = (entry for number, entry in enumerate(entries) if number not in doubted)
    settled = {entry.kind for entry in trusted if entry.weight in _SAID_BY_A_PERSON}
    return [kind for kind in PARTS if kind not in settled]


def _is_prose(entry: Entry) -> bool:
    """Text that nobody gave a meaning. What is filed as a dead end or a guess has one."""
    if entry.kind in ("ruled_out", "hypothesis"):
        return False
    return entry.kind == "note" or entry.weight not in _SAID_BY_A_PERSON


def candidates_for(
    source: Source, local: Choices, kind: str, refused: Sequence[Entry]
) -> list[Statement]:
    """Less template lines, what people took out, and sections that the local model doubts.

    A choice within such a section would show as stated, which an LLM must not bring about.
    """
    taken_out = [letters_of(entry.text) for entry in refused]

    def is_open(sentence: Sentence) -> bool:
        number, words = source.entry_of(sentence), letters_of(source.words_of(sentence))
        if number is None or sentence.shape == "heading" or any(words in t for t in taken_out):
            return False
        entry = source.entries[number]
        is_dismissed = number in local.doubted and entry.weight != Weight.INFERRED
        # A description of the symptom often goes on to tell the cause and the fix.
        may_tell = _is_prose(entry) or entry.kind == "symptom"
        return may_tell and not (is_dismissed and entry.kind == kind)

    return [each for each in local.usable[kind] if is_open(each.sentence)]


def adopt(
    source: Source,
    choices: Choices,
    candidates: Mapping[str, Sequence[Statement]],
    chosen: Mapping[str, Sequence[int]],
) -> None:
    """Puts the sentences with the `chosen` marks in place of what the local model chose."""
    for kind in candidates.keys() & chosen.keys():
        by_mark: dict[int, Statement] = {}
        for each in sorted(candidates[kind], key=lambda each: each.chance(PARTS[kind])):
            by_mark[sentence_mark(source, each.sentence)] = each
        picked = [by_mark[mark] for mark in chosen[kind] if mark in by_mark]
        spans = [words_for(source.text, each, PARTS[kind]) for each in picked]
        spans = [span for span in spans if kind == "symptom" or not _is_dead_end(source, span)]
        if spans or not chosen[kind]:
            _replace(source, choices, kind, fitting(source.text, spans))
            marks = (line_mark(source.words_of(each.sentence)) for each in picked)
            choices.relied_on |= {mark for mark in marks if mark is not None}


def _replace(source: Source, choices: Choices, kind: str, spans: list[Span]) -> None:
    own = {number: entry for number, entry in enumerate(source.entries) if entry.kind == kind}
    quoted = [letters_of(source.text[start:end]) for start, end in spans]
    for number, entry in own.items():
        pieces = letters_of_pieces(entry.text)
        agrees = all(any(piece in words or words in piece for words in quoted) for piece in pieces)
        if entry.weight == Weight.INFERRED and not agrees:
            choices.doubted.add(number)
    has_section = any(
        entry.weight == Weight.SECTION and number not in choices.doubted
        for number, entry in own.items()
    )
    if spans:
        choices.places[kind] = [place for span in spans if (place := source.place_of(*span))]
    elif not has_section:  # Its author's heading outweighs an LLM's "none".
        choices.places.pop(kind, None)


def _is_dead_end(source: Source, span: Span) -> bool:
    words = letters_of(source.text[slice(*span)])
    dead_ends = (letters_of(entry.text) for entry in source.entries if entry.kind == "ruled_out")
    return any(
        words in dead_end or (len(dead_end) >= _FEWEST_TELLING_LETTERS and dead_end in words)
        for dead_end in dead_ends
    )
