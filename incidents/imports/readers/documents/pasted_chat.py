"""A chat that was pasted into a file. It stays whole, and the model finds what it teaches."""

from incidents.extract.chat import is_chat, turns_in
from incidents.extract.sentences import sentences_of
from incidents.imports.readers.documents.titles import as_title, is_full_sentence
from incidents.imports.readers.records import Record, ending, entries_of

_ENOUGH_TO_TELL = 20_000


def holds_chat(text: str) -> bool:
    return is_chat(_opening(text))


def as_chat(record: Record, text: str) -> Record:
    """`record` is the text read as a document, which takes a speaker for its title."""
    opening = _opening(text)
    lines = opening.split("\n")
    is_titled = not record.own_title and record.title in " ".join(lines[: min(turns_in(lines))])
    if is_titled and {"root_cause", "fix"} <= {entry.kind for entry in record.entries}:
        return record  # A write-up that opens with its timeline.
    if not is_titled or record.is_untitled:
        said = [opening[s.start : s.end] for s in sentences_of(opening) if s.shape == "message"]
        record.retitle(as_title(next(filter(is_full_sentence, said), " ".join(said))))
        record.is_untitled = True
    record.entries = entries_of("note", text)
    record.write_up = opening
    record.status = ending(record.entries)
    return record


def _opening(text: str) -> str:
    return text.lstrip("\n")[:_ENOUGH_TO_TELL]
