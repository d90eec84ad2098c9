"""Turn free text into a title, typed entries and prose, losing none of it."""

import re
from dataclasses import dataclass, field

from precedent_client.cues import kind_of_sentence
from precedent_client.sentences import cut, shorten, split_sentences

from .blocks import BULLET, Block, is_other_field, read_blocks
from .inline import split_labelled
from .ruled_out import split_evidence, split_items
from .vocabulary import PROBLEM, TITLE, is_neutral_heading, kind_of_heading, tells_nothing

MOST_TITLE = 160
MOST_PROSE = 1500
# Between the pieces of a quote, where words were left out.
GAP = " … "
MOST_ENTRY = 4000  # characters, so at most 16 kB
# A heading such as "Root cause of the DNS outage" gives a kind, and has words of its own to keep.
_SAYS_MORE = re.compile(r"\((?!s\))|（|\b(?:of|on|to|for) |(?:\S+\s+){4}")
_ADVICE = ("warning_sign", "gotcha", "decision", "constraint", "hypothesis")


@dataclass(frozen=True)
class TypedText:
    kind: str
    text: str
    evidence: str = ""
    # No label gave it its kind.
    inferred: bool = False


@dataclass(frozen=True)
class Notes:
    title: str
    entries: list[TypedText]
    prose: list[str]


def split_notes(text: str, *, titled: bool = False) -> Notes:
    """Every line ends up in the title, an entry or the prose.

    Pass `titled` when the title will not be used, and no line is given up to it. Text with no
    label at all stays whole in the prose, and its first sentence is offered as the title.
    """
    reader = _Reader(titled)
    for block in read_blocks(text):
        reader.read(block)
    return reader.finish()


def advice_in(text: str) -> str | None:
    """The kind of an unlabelled text that is worded as advice, for which the model has no role."""
    kinds = (kind_of_sentence(sentence) for sentence in split_sentences(text[:MOST_PROSE])[:3])
    return next((kind for kind in kinds if kind in _ADVICE), None)


@dataclass
class _Piece:
    """An entry, or prose if it has no kind, that later blocks may still add to."""

    kind: str | None
    parts: list[str]
    evidence: str = ""
    inferred: bool = False

    @property
    def text(self) -> str:
        return "".join(self.parts).strip()


@dataclass
class _Reader:
    titled: bool
    pieces: list[_Piece] = field(default_factory=list)
    sections: list[tuple[int, str | None]] = field(default_factory=list)  # level and kind
    list_kind: str | None = None  # of a label that stands alone above its text
    unused_label: str = ""  # a label or heading that no text has followed yet
    growing: _Piece | None = None
    introduces: bool = False  # the growing piece ended in a colon, so a list belongs to it

    def read(self, block: Block) -> None:
        if block.shape == "heading":
            self._read_heading(block)
        elif block.shape == "code":
            self._continue(block, self.growing.kind if self.growing else self._kind())
        else:
            self._read_text(block)

    def finish(self) -> Notes:
        self._drop_label()
        title = self._take_title()
        entries, prose = [], []
        for piece in self.pieces:
            if piece.kind is None or not any(character.isalnum() for character in piece.text):
                prose.append(f"{piece.text} {piece.evidence}".strip())
                continue
            if not piece.evidence and tells_nothing(piece.text):
                # As an entry, "Fix: none yet" would resolve its incident and be recommended.
                prose.append(f"{piece.kind.replace('_', ' ').capitalize()}: {piece.text}")
                continue
            if len(piece.evidence) > MOST_PROSE:
                piece.parts.append(f": {piece.evidence}")
                piece.evidence = ""
            entries += [
                TypedText(piece.kind, t, piece.evidence, piece.inferred)
                for t in cut(piece.text, MOST_ENTRY)
            ]
        return Notes(title, entries, list(cut("\n\n".join(filter(None, prose)), MOST_PROSE)))

    def _kind(self) -> str | None:
        return self.list_kind or self._section_kind()

    def _section_kind(self) -> str | None:
        return self.sections[-1][1] if self.sections else None

    def _add(self, kind: str | None, text: str, evidence: str = "") -> None:
        self.growing = _Piece(kind, [text], evidence)
        self.pieces.append(self.growing)
        self.unused_label = ""
        self.introduces = text.endswith(":")

    def _continue(self, block: Block, kind: str | None) -> None:
        if self.growing and self.growing.kind == kind and not self.growing.evidence:
            self.growing.parts += ["\n\n" if block.after_gap else "\n", block.text]
            self.introduces = block.text.endswith(":") or (
                self.introduces and block.shape == "item"
            )
        else:
            self._add(kind if not (self.growing and self.growing.evidence) else None, block.text)

    def _drop_label(self) -> None:
        if self.unused_label:
            self._add(None, self.unused_label)
        self.list_kind = self.growing = None

    def _read_heading(self, block: Block) -> None:
        words = block.text.strip().lstrip("#").strip()
        self._drop_label()
        while self.sections and self.sections[-1][0] >= block.level:
            self.sections.pop()
        kind, inherited = kind_of_heading(words), self._kind()
        labelled, _, rest = next(split_labelled(words))
        if kind and _SAYS_MORE.search(words[:200]):
            self._add(None, block.text)
        elif kind:
            self.unused_label = block.text
        elif labelled and rest:
            kind = None if labelled in (TITLE, PROBLEM) else labelled
            self._read_labelled(words)
            self.growing = self.growing if kind else None
        elif not self.pieces and not self.sections and not self.titled:
            self._add(TITLE, words)
            self.growing = None
        else:
            kind = None if is_neutral_heading(words) else inherited
            self._add(kind, words if kind else block.text)
            self.introduces = True
        self.sections.append((block.level, kind))

    def _read_text(self, block: Block) -> None:
        bullet = BULLET.match(block.text) if block.shape == "item" else None
        text = block.text[bullet.end() :] if bullet else block.text
        if any(kind for kind, _, _ in split_labelled(text)):
            self._read_labelled(text)
            return
        if is_other_field(block) and not self._section_kind():
            self._drop_label()
        elif not bullet and not self.unused_label:
            self.list_kind = None
        kind = self._kind()
        if bullet and self.growing and self.introduces and self.growing.kind != "ruled_out":
            self._continue(block, self.growing.kind)
        elif kind == "ruled_out":
            self._add_ruled_out(text, is_item=bool(bullet))
        elif kind and bullet and not (bullet["number"] and kind in ("fix", "root_cause")):
            self._add(kind, text)
        elif kind and self.growing and sum(map(len, self.growing.parts)) + len(text) > MOST_PROSE:
            self._add(kind, block.text)
        elif self.growing and self.growing.kind == kind:
            self._continue(block, kind)
        else:
            self._add(kind, block.text)

    def _read_labelled(self, text: str) -> None:
        for kind, label, body in split_labelled(text):
            if kind is None:
                self._add_unlabelled(body)
                continue
            if self.list_kind:
                self._drop_label()
            if not body:
                self.list_kind, self.unused_label, self.growing = kind, label.strip(), None
            elif kind == "ruled_out":
                self._add_ruled_out(body, is_item=False)
            else:
                self._add(kind, body)

    def _add_unlabelled(self, text: str) -> None:
        """Sentences beside labels: the note's first is its title."""
        if kind := self._kind():
            self._add(kind, text)
            return
        for sentence in split_sentences(text):
            if not self.pieces and len(sentence) <= MOST_TITLE:
                self._add(TITLE, sentence)
            else:
                self._add_loose(sentence)

    def _add_loose(self, sentence: str) -> None:
        self._add(advice_in(sentence), sentence)
        self.pieces[-1].inferred = True

    def _add_ruled_out(self, text: str, *, is_item: bool) -> None:
        first, *others = split_sentences(text) or [text]
        items = split_items(first) or [(first, "")]
        if is_item and not all(evidence for _, evidence in items):
            items = [split_evidence(first)]
        for subject, evidence in items:
            self._add("ruled_out", subject, evidence)
        last = self.pieces[-1]
        for sentence in others:
            kind = kind_of_sentence(sentence)
            further = split_items(sentence)
            if len(items) == 1 and (is_item or not (kind or last.evidence)):
                last.evidence = f"{last.evidence} {sentence}".strip()
            elif not kind and sentence.rstrip(".").endswith(")") and all(e for _, e in further):
                for subject, evidence in further:
                    self._add("ruled_out", subject, evidence)
            else:
                self._add_loose(sentence)

    def _take_title(self) -> str:
        """Choose the title, and give each piece that could have been it an ordinary kind."""
        named = [piece for piece in self.pieces if piece.kind in (TITLE, PROBLEM)]
        symptoms = [piece for piece in self.pieces if piece.kind == "symptom"]
        has_entries = any(piece.kind not in (None, TITLE) for piece in self.pieces)
        opening = [piece for piece in self.pieces[:1] if piece.kind is None]
        source = next(iter(named or opening or symptoms or self.pieces), None)
        if source is None:
            return ""
        first_line = source.text.partition("\n")[0].lstrip("# ")
        title = shorten(next(iter(split_sentences(first_line[:1000])), ""), MOST_TITLE)
        title = title.removesuffix(".")
        is_spent = has_entries and not self.titled and title == source.text.removesuffix(".")
        if is_spent and (source.kind in (None, TITLE) or (source.kind == PROBLEM and symptoms)):
            self.pieces.remove(source)
        for piece in named:
            piece.kind = "symptom" if piece.kind == PROBLEM else None
        return title
