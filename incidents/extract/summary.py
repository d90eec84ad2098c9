"""Chooses the words of an incident's summary among its entries, and says which entries mislead."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from incidents.extract.account import Account, Place
from incidents.extract.inference import PARTS, letters_of, letters_of_pieces
from incidents.extract.roles.model import RoleModel
from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import Sentence, Span, sentences_of
from incidents.extract.statements import (
    LIKELY,
    MOST_QUOTED,
    SURE_ENOUGH,
    Statement,
    belied_by,
    best_chance,
    choose,
    could_be_followed,
    read_statements,
    within_reach,
    words_for,
)
from memory.text.vocabulary import tells_nothing

# A few seconds' work. Notes get what typed entries leave, so it is an appendix that goes unread.
MOST_READ = 40_000
_MOST_CLAUSES = 1500
_FEWEST_TEMPLATE_LETTERS = 20
# A team may really end two incidents in the same words, so a clear statement survives repeating.
_CLEAR = 0.85
# In this many other documents, even a whole section is likelier a template's.
WIDESPREAD = 3
# What a heading adds to the chance of the sentences under it.
_HEADING_BONUS = 0.2
_UNLIKELY = 0.08


class Weight(Enum):
    """How far an entry's kind is to be believed."""

    # A person gave it this kind, or has since stood by it.
    TYPED = auto()
    # It follows a label in someone's notes.
    LABELLED = auto()
    # It lies in a section of a document, where people write whatever comes to mind.
    SECTION = auto()
    INFERRED = auto()
    # Whatever it says: a person denied it, or corrected the text that it was picked from.
    VOID = auto()


@dataclass(frozen=True)
class Entry:
    kind: str
    text: str
    weight: Weight


@dataclass
class Choices:
    # By kind. A kind is absent where its entries need no choosing from, or nothing states it.
    places: dict[str, list[Place]] = field(default_factory=dict)
    # The numbers of entries that are not what their kind says.
    doubted: set[int] = field(default_factory=set)
    # The marks of the sentences that the summary rests on.
    relied_on: set[int] = field(default_factory=set)
    # By kind, what there was to choose from, for an LLM to choose again.
    usable: dict[str, list[Statement]] = field(default_factory=dict)


def line_mark(sentence: str) -> int | None:
    """The same for a sentence in any document. None for one short enough to recur by chance."""
    letters = letters_of(sentence)
    if len(letters) < _FEWEST_TEMPLATE_LETTERS:
        return None
    return int.from_bytes(hashlib.sha256(letters.encode()).digest()[:8], signed=True)


def needs_model(entries: Sequence[Entry]) -> bool:
    """Not where each part is a few words that a person typed, or has no prose to be found in."""
    if any(entry.weight == Weight.VOID for entry in entries):
        return True
    # What is said later may show that it failed.
    if any(e.kind == "fix" and e.weight == Weight.INFERRED for e in entries[:-1]):
        return True
    has_prose = any(e.kind == "note" or len(e.text) > MOST_QUOTED for e in entries)
    for kind in PARTS:
        own = [entry for entry in entries if entry.kind == kind]
        if any(entry.weight == Weight.TYPED and len(entry.text) <= MOST_QUOTED for entry in own):
            continue
        is_doubtable = {Weight.SECTION, *([Weight.LABELLED] if kind == "fix" else [])}
        if any(e.weight in is_doubtable or len(e.text) > MOST_QUOTED for e in own):
            return True
        if not own and (has_prose or any(entry.weight == Weight.SECTION for entry in entries)):
            return True
    return False


class Source:
    """The entries as one text in sentences. Inferred entries that quote another are left out."""

    def __init__(self, title: str, entries: Sequence[Entry]) -> None:
        self.entries = entries
        letters = [letters_of(entry.text) for entry in entries]
        self._quotes = {n for n in range(len(entries)) if self._is_quote(n, letters)}
        kinds = {
            number: "note" if entry.weight == Weight.INFERRED else entry.kind
            for number, entry in enumerate(entries)
            if number not in self._quotes
        }
        self._numbers = self._in_reading_order(kinds)
        self._account = Account(title, [(kinds[n], entries[n].text) for n in self._numbers])
        self.text = self._account.text[:MOST_READ]
        self.sentences = within_reach(sentences_of(self.text), _MOST_CLAUSES)

    def _in_reading_order(self, kinds: dict[int, str]) -> list[int]:
        """The story first: after "Action items", a timeline would read as more of those."""
        typed = [number for number, kind in kinds.items() if kind != "note"]
        room = MOST_READ - sum(len(self.entries[number].text) for number in typed)
        notes = [
            number
            for number, kind in kinds.items()
            if kind == "note" and (room := room - len(self.entries[number].text)) > 0
        ]
        symptoms = [number for number in typed if kinds[number] == "symptom"]
        return [*symptoms, *notes, *(number for number in typed if kinds[number] != "symptom")]

    def _is_quote(self, number: int, letters: list[str]) -> bool:
        entry = self.entries[number]
        if entry.weight == Weight.VOID:
            return True
        if (
            entry.weight == Weight.TYPED
            or entry.kind == "note"
            or len(entry.text) > 2 * MOST_QUOTED
        ):
            return False
        # Nothing marks what an earlier release picked by its wording, but that it is said twice.
        if entry.weight != Weight.INFERRED and len(letters[number]) < _FEWEST_TEMPLATE_LETTERS:
            return False
        others = [each for each in letters if len(each) > len(letters[number])]
        pieces = letters_of_pieces(entry.text)
        return all(any(piece in other for other in others) for piece in pieces)

    def place_of(self, start: int, end: int) -> Place | None:
        place = self._account.place_of(start, end)
        return place and replace(place, entry=self._numbers[place.entry])

    def entry_of(self, sentence: Sentence) -> int | None:
        place = self.place_of(sentence.start, sentence.end)
        return place.entry if place else None

    def words_of(self, sentence: Sentence) -> str:
        return self.text[sentence.start : sentence.end]

    def is_left_out(self, number: int) -> bool:
        return number in self._quotes

    @property
    def line_marks(self) -> set[int]:
        said = (self.words_of(each) for each in self.sentences if self.entry_of(each) is not None)
        return {mark for words in said if (mark := line_mark(words)) is not None}


def summarise(
    model: RoleModel, source: Source, repeated: Mapping[int, int], refused: Sequence[Entry] = ()
) -> Choices:
    """`repeated` counts the other documents that hold a line; `refused` is what people took out."""
    read = read_statements(model, source.text, source.sentences)
    statements = [each for each in read if source.entry_of(each.sentence) is not None]
    choices = Choices()
    for kind, role in PARTS.items():
        unwanted = [letters_of(entry.text) for entry in refused if entry.kind == kind]
        own_words = _less_template(source, statements, kind, repeated)
        choices.usable[kind] = [e for e in own_words if _is_usable(source, e, role, unwanted)]
        _choose_part(model, source, kind, choices)
    return choices


def _less_template(
    source: Source, statements: list[Statement], kind: str, repeated: Mapping[int, int]
) -> list[Statement]:
    """A section with only repeated lines was never filled in, or tells a true recurrence."""
    role = PARTS[kind]
    marks = {each: line_mark(source.words_of(each.sentence)) for each in statements}
    common = {each: repeated[mark] for each, mark in marks.items() if mark and mark in repeated}
    filled_in = {source.entry_of(each.sentence) for each in statements if each not in common}
    sections = {n for n, entry in enumerate(source.entries) if entry.kind == kind} - filled_in

    def least(statement: Statement) -> float:
        may_recur = (
            source.entry_of(statement.sentence) in sections and common[statement] < WIDESPREAD
        )
        # A fix may be a bare instruction, which is weighed with its section later.
        return (0 if role == Role.REMEDY else SURE_ENOUGH[role]) if may_recur else _CLEAR

    return [each for each in statements if each not in common or each.chance(role) >= least(each)]


def _is_usable(source: Source, statement: Statement, role: Role, unwanted: list[str]) -> bool:
    words = source.words_of(statement.sentence)
    start, end = statement.sentence.clauses[int(statement.chances[:, role].argmax())]
    clause = letters_of(source.text[start:end])
    is_blank = tells_nothing(words) or tells_nothing(words.partition(":")[2] or "-")
    return not is_blank and not any(clause in text or text in clause for text in unwanted)


def _choose_part(model: RoleModel, source: Source, kind: str, choices: Choices) -> None:
    role, entries, usable = PARTS[kind], source.entries, choices.usable[kind]
    within: dict[int, list[Statement]] = {n: [] for n, e in enumerate(entries) if e.kind == kind}
    for statement in usable:
        if (number := source.entry_of(statement.sentence)) in within:
            within[number].append(statement)
    for number in filter(source.is_left_out, within):
        within[number] = _quoted_by(source, entries[number], usable)
    doubted = {n for n, own in within.items() if _misleads(model, entries[n], own, role)}
    if role == Role.REMEDY:
        doubted |= _diagnoses(entries, within)
    choices.doubted |= doubted
    trusted = {n: own for n, own in within.items() if n not in doubted}
    usable = [each for each in usable if not any(each in within[n] for n in doubted)]
    # The first that applies: what people said in so many words, what was inferred when it was
    # filed, and only then a search of the whole text.
    for weights in ((Weight.TYPED, Weight.LABELLED), (Weight.INFERRED,)):
        if some := {n: own for n, own in trusted.items() if entries[n].weight in weights}:
            usable = [statement for own in some.values() for statement in own]
            if any(len(entries[number].text) <= MOST_QUOTED for number in some):
                choices.relied_on |= _marks(source, usable)
                return
            break
    headed = {statement for own in trusted.values() for statement in own}
    spans = _search(source, usable, headed, role)
    quoted = [s for s in usable if any(s.sentence.start <= a < s.sentence.end for a, _ in spans)]
    places = [place for span in spans if (place := source.place_of(*span))]
    numbers = {place.entry for place in places}
    if len(numbers) == 1 and numbers <= trusted.keys() and role != Role.SYMPTOM:
        (section,) = numbers
        own, length = trusted[section], len(entries[section].text)
        is_untouched = len(own) == sum(source.entry_of(s) == section for s in source.sentences)
        # Steps, a command and the warning beside it belong together, if there is room.
        if length <= MOST_QUOTED and is_untouched and best_chance(own, Role.FAILED) < LIKELY:
            places, quoted = [Place(section, 0, length)], own
    if places:
        choices.places[kind] = places
    choices.relied_on |= _marks(source, quoted)


def _search(
    source: Source, usable: list[Statement], headed: set[Statement], role: Role
) -> list[Span]:
    """The author's own section is quoted alone, unless the statement is clearly somewhere else."""
    favoured = [_favoured(each, role) if each in headed else each for each in usable]
    own = [new for old, new in zip(usable, favoured, strict=True) if old in headed]
    is_there = best_chance(own, role) >= best_chance(favoured, role)
    spans = choose(source.text, own if is_there else favoured, role)
    if spans or not own or role == Role.SYMPTOM:
        return spans
    return [words_for(source.text, max(own, key=lambda each: each.chance(role)), role)]


def _quoted_by(source: Source, entry: Entry, usable: list[Statement]) -> list[Statement]:
    pieces = letters_of_pieces(entry.text)
    said = ((each, letters_of(source.words_of(each.sentence))) for each in usable)
    return [each for each, words in said if any(p in words or words in p for p in pieces)]


def _misleads(model: RoleModel, entry: Entry, own: list[Statement], role: Role) -> bool:
    if entry.weight == Weight.VOID:
        return True
    if entry.weight == Weight.TYPED or role == Role.SYMPTOM:
        return False
    if role == Role.REMEDY and belied_by(own):
        return True
    if entry.weight == Weight.SECTION:
        may_be_advice = bool(own) and role == Role.REMEDY and len(entry.text) <= MOST_QUOTED
        is_unlikely = best_chance(own, role) < _UNLIKELY
        return is_unlikely and not (may_be_advice and could_be_followed(model, entry.text))
    return entry.weight == Weight.INFERRED and not own


def _diagnoses(entries: Sequence[Entry], fixes: Mapping[int, list[Statement]]) -> set[int]:
    """A list under "Resolution:" often opens with what was found, before what was done."""
    remedy = {number: best_chance(own, Role.REMEDY) for number, own in fixes.items()}
    if max(remedy.values(), default=0) < LIKELY:
        return set()
    return {
        number
        for number, own in fixes.items()
        if entries[number].weight == Weight.LABELLED
        and remedy[number] < _UNLIKELY
        and best_chance(own, Role.CAUSE) >= LIKELY
    }


def _favoured(statement: Statement, role: Role) -> Statement:
    chances = statement.chances.copy()
    chances[:, role] += _HEADING_BONUS * (chances[:, role] >= _UNLIKELY)
    return replace(statement, chances=chances)


def _marks(source: Source, statements: list[Statement]) -> set[int]:
    marks = (line_mark(source.words_of(each.sentence)) for each in statements)
    return {mark for mark in marks if mark is not None}
