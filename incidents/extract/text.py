"""Reads a text for the way that it came in: as a write-up, a remark, or either.

Without a model, as before it has been downloaded, only labels are read.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from incidents.extract.chat import is_chat, part_from_chat
from incidents.extract.inference import checked, entries_in, infer_entries, letters_of, read_at_once
from incidents.extract.length import MOST_READ_AT_ONCE
from incidents.extract.roles.model import RoleModel
from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import sentences_of
from incidents.extract.statements import LIKELY, Statement, best_chance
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
# "Restarted the pods." may be followed by "No change", so a lone remark must be plainer than that.
_FIX_BY_ITSELF = 0.95
_MOST_CHECKED = 5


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
    notes = _with_fixes_checked(model, text, notes)
    is_all_labelled = not notes.prose and any(entry.kind == "symptom" for entry in notes.entries)
    inferred = [] if is_all_labelled else infer_entries(model, text, [*stated, *notes.entries])
    return _with_inferred(text, notes, inferred)


def read_remark(
    model: RoleModel | None, text: str, *, may_open_incident: bool = False, replacing: str = ""
) -> Extract:
    """A short text with no label is one entry, unless it tells a story; any other is split.

    `replacing` is the kind of a fact whose place it takes, and then it is no story of its own.
    """
    notes = _by_layout(text, titled=True)
    if not notes.entries:
        return _read_unlabelled(model, text, notes, replacing)
    if not _tells_a_story(notes):
        return Extract("", _with_fixes_checked(model, text, notes).entries, notes.prose)
    if may_open_incident:
        return read_write_up(model, text, titled=False)
    return _read_story(model, text, notes)


def _by_layout(text: str, *, titled: bool) -> Notes:
    """In a chat, "fix: try a restart" is one person's idea of the moment, and no label."""
    around, chat = part_from_chat(text)
    notes = split_notes(around if chat else text, titled=titled)
    if not chat:
        return notes
    if notes.entries:
        return replace(notes, prose=[*notes.prose, *cut(chat, MOST_PROSE)])
    said = [chat[each.start : each.end] for each in sentences_of(chat[:MOST_READ_AT_ONCE])]
    opening = next((words for words in said if len(words.split()) > 3), said[0] if said else "")
    return Notes(notes.title or title_from(opening), [], list(cut(text, MOST_PROSE)))


def _with_fixes_checked(model: RoleModel | None, text: str, notes: Notes) -> Notes:
    """Where there are many, they are a document's, which the summary weighs."""
    if not 0 < sum(entry.kind == "fix" for entry in notes.entries) <= _MOST_CHECKED:
        return notes
    sentences = sentences_of(text[:MOST_READ_AT_ONCE])
    return replace(notes, entries=[checked(model, text, sentences, e) for e in notes.entries])


def _read_unlabelled(model: RoleModel | None, text: str, notes: Notes, replacing: str) -> Extract:
    statements = read_at_once(model, text) if model else []
    inferred = entries_in(model, text, statements) if model else []
    kinds = {entry.kind for entry in inferred}
    is_one_piece = len(notes.prose) <= 1 and not is_chat(text)
    # "X fails because Y" is one fact. What has a remedy beside other parts is an incident.
    # A setting or a rule with its reason looks a little like one, and would be cut to nonsense.
    has_remedy = "fix" in kinds and best_chance(statements, Role.REMEDY) >= _FIX_BY_ITSELF
    has_ending = has_remedy and (len(statements) > 1 or kinds & {"root_cause", "ruled_out"})
    is_story = (has_ending and not replacing) or not is_one_piece
    if is_story and len({entry.text for entry in inferred}) > 1:
        return _with_inferred(text, notes, inferred)
    if not is_one_piece:
        return Extract("", [], notes.prose)
    kind = replacing if replacing in kinds else _kind_of_one(text, statements)
    return Extract(entries=[TypedText(kind, text, inferred=kind != "note")] if text else [])


def _kind_of_one(text: str, statements: Sequence[Statement]) -> str:
    chances = {role: best_chance(statements, role) for role in Role}
    role = max(_KINDS, key=chances.__getitem__)
    if chances[role] >= (_FIX_BY_ITSELF if role == Role.REMEDY else LIKELY):
        return _KINDS[role]
    return advice_in(text) or ("symptom" if chances[Role.SYMPTOM] >= LIKELY else "note")


def _with_inferred(text: str, notes: Notes, inferred: list[TypedText]) -> Extract:
    prose = [piece for piece in notes.prose if not _is_all_quoted(piece, inferred)]
    extract = Extract(notes.title, [*notes.entries, *inferred], prose)
    symptom = next((entry.text for entry in inferred if entry.kind == "symptom"), "")
    # A first line that is still in the prose was only a guess at a title, unless it is a heading.
    is_guess = bool(notes.prose) and not notes.entries and not text.startswith("#")
    if symptom and is_guess and not _opens_with_title(text, notes.title):
        return replace(extract, title=title_from(symptom.partition(GAP)[0]))
    return extract


def _is_all_quoted(prose: str, inferred: list[TypedText]) -> bool:
    rest = " ".join(prose.split())
    pieces = (piece for entry in inferred for piece in entry.text.split(GAP))
    for piece in sorted(pieces, key=len, reverse=True):
        rest = rest.replace(piece, " ", 1)
    return bool(inferred) and not rest.strip(" ,;.")


def _opens_with_title(text: str, title: str) -> bool:
    first, _, rest = text.partition("\n")
    return rest.startswith("\n") and letters_of(first) == letters_of(title)


def _tells_a_story(notes: Notes) -> bool:
    """Whether labelled text is an incident's, and says more than its title would."""
    entries = notes.entries
    if all(entry.kind in _STANDING_ADVICE for entry in entries):
        return False
    return len(entries) > 1 or not entries[0].text.startswith(notes.title.removesuffix("…"))
