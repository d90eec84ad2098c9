"""Reads a text for the way that it came in: as a write-up, a remark, or either.

Without a model, as before it has been downloaded, only labels are read.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from incidents.extract.chat import is_chat
from incidents.extract.inference import MOST_READ_AT_ONCE, entries_in, infer_entries, letters_of
from incidents.extract.roles.model import RoleModel
from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import sentences_of
from incidents.extract.statements import LIKELY, Statement, read_statements
from memory.text.labels import GAP, MOST_PROSE, Notes, TypedText, advice_in, split_notes
from memory.text.titles import title_from
from precedent_client.sentences import cut

_STANDING_ADVICE = {"gotcha", "decision", "constraint", "note"}
_KINDS = {
    Role.CAUSE: "root_cause",
    Role.REMEDY: "fix",
    Role.FAILED: "ruled_out",
    Role.RULED_OUT: "ruled_out",
}
# What a quote leaves out between two clauses.
_JOINTS = {"and", "but", "so", "then"}


@dataclass(frozen=True)
class Extract:
    # Blank unless the text tells an incident's story.
    title: str = ""
    entries: list[TypedText] = field(default_factory=list)
    # What no label covers. Inferred entries quote it, and it stays whole as their source.
    prose: list[str] = field(default_factory=list)


def read_write_up(
    model: RoleModel | None, text: str, *, titled: bool, stated: Sequence[TypedText] = ()
) -> Extract:
    """An incident's whole account. Unless it is `titled`, a line may be given up to the title.

    `stated` are entries that came beside the text.
    """
    return _read_story(model, text, _by_layout(text, titled=titled), stated)


def _read_story(
    model: RoleModel | None, text: str, notes: Notes, stated: Sequence[TypedText] = ()
) -> Extract:
    is_all_labelled = not notes.prose and any(entry.kind == "symptom" for entry in notes.entries)
    inferred = [] if is_all_labelled else infer_entries(model, text, [*stated, *notes.entries])
    return _with_inferred(text, notes, inferred)


def read_remark(model: RoleModel | None, text: str, *, may_open_incident: bool = False) -> Extract:
    """A short text with no label is one entry, unless it tells a story; any other is split."""
    notes = _by_layout(text, titled=True)
    if not notes.entries:
        return _read_unlabelled(model, text, notes)
    if not _tells_a_story(notes):
        return Extract("", notes.entries, notes.prose)
    if may_open_incident:
        return read_write_up(model, text, titled=False)
    return _read_story(model, text, notes)


def _by_layout(text: str, *, titled: bool) -> Notes:
    """In a chat, "fix: try a restart" is one person's idea of the moment, and no label."""
    if not is_chat(text):
        return split_notes(text, titled=titled)
    said = [text[each.start : each.end] for each in sentences_of(text[:MOST_READ_AT_ONCE])]
    opening = next((words for words in said if len(words.split()) > 3), said[0] if said else "")
    return Notes(title_from(opening), [], list(cut(text, MOST_PROSE)))


def _read_unlabelled(model: RoleModel | None, text: str, notes: Notes) -> Extract:
    statements = read_statements(model, text) if model and len(text) <= MOST_READ_AT_ONCE else []
    inferred = entries_in(model, text, statements) if model else []
    kinds = {entry.kind for entry in inferred}
    is_one_piece = len(notes.prose) <= 1 and not is_chat(text)
    # "X fails because Y" is one fact. What has a remedy beside other parts is an incident.
    has_ending = "fix" in kinds and (len(statements) > 1 or kinds & {"root_cause", "ruled_out"})
    if len({entry.text for entry in inferred}) > 1 and (has_ending or not is_one_piece):
        return _with_inferred(text, notes, inferred)
    if not is_one_piece:
        return Extract("", [], notes.prose)
    kind = _kind_of_one(text, statements)
    return Extract(entries=[TypedText(kind, text, inferred=kind != "note")] if text else [])


def _kind_of_one(text: str, statements: Sequence[Statement]) -> str:
    chances = {role: max((each.chance(role) for each in statements), default=0) for role in Role}
    role = max(_KINDS, key=chances.__getitem__)
    if chances[role] >= LIKELY:
        return _KINDS[role]
    return advice_in(text) or ("symptom" if chances[Role.SYMPTOM] >= LIKELY else "note")


def _with_inferred(text: str, notes: Notes, inferred: list[TypedText]) -> Extract:
    quoted = _words_of(" ".join(entry.text for entry in inferred))
    prose = [piece for piece in notes.prose if not inferred or _words_of(piece) - quoted - _JOINTS]
    extract = Extract(notes.title, [*notes.entries, *inferred], prose)
    symptom = next((entry.text for entry in inferred if entry.kind == "symptom"), "")
    # A first line that is still in the prose was only a guess at a title, unless it is a heading.
    is_guess = bool(notes.prose) and not notes.entries and not text.startswith("#")
    if symptom and is_guess and (is_chat(text) or not _opens_with_title(text, notes.title)):
        return replace(extract, title=title_from(symptom.partition(GAP)[0]))
    return extract


def _opens_with_title(text: str, title: str) -> bool:
    first, _, rest = text.partition("\n")
    return rest.startswith("\n") and letters_of(first) == letters_of(title)


def _words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text))


def _tells_a_story(notes: Notes) -> bool:
    """Whether labelled text is an incident's, and says more than its title would."""
    entries = notes.entries
    if all(entry.kind in _STANDING_ADVICE for entry in entries):
        return False
    return len(entries) > 1 or not entries[0].text.startswith(notes.title.removesuffix("…"))
