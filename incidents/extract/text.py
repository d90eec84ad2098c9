"""Reads a text for the way that it came in: as a write-up, a remark, or either."""

from dataclasses import dataclass, field

from memory.text.labels import Notes, TypedText, guess_kind, split_notes

_STANDING_ADVICE = {"gotcha", "decision", "constraint", "note"}


@dataclass(frozen=True)
class Extract:
    # Blank unless the text tells an incident's story.
    title: str = ""
    entries: list[TypedText] = field(default_factory=list)
    # What no label covers.
    prose: list[str] = field(default_factory=list)


def read_write_up(text: str, *, titled: bool) -> Extract:
    """An incident's whole account. Unless it is `titled`, a line may be given up to the title."""
    notes = split_notes(text, titled=titled)
    return Extract(notes.title, notes.entries, notes.prose)


def read_remark(text: str, *, may_open_incident: bool = False) -> Extract:
    """A short text with no label is one entry, typed by its wording; any other is split."""
    notes = split_notes(text, titled=True)
    if not notes.entries and len(notes.prose) <= 1:
        return Extract(entries=[TypedText(guess_kind(text), text)] if text else [])
    if not _tells_a_story(notes):
        return Extract("", notes.entries, notes.prose)
    if may_open_incident:
        return read_write_up(text, titled=False)
    return Extract(notes.title, notes.entries, notes.prose)


def _tells_a_story(notes: Notes) -> bool:
    """Whether labelled text is an incident's, and says more than its title would."""
    entries = notes.entries
    if all(entry.kind in _STANDING_ADVICE for entry in entries):
        return False
    return len(entries) > 1 or not entries[0].text.startswith(notes.title.removesuffix("…"))
