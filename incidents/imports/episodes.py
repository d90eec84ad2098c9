"""An agent's episode: what was said in it, joined to what its commands showed."""

from incidents.extract.conversations import extract_lessons
from incidents.extract.inference import PARTS, letters_of
from incidents.extract.roles.model import RoleModel
from incidents.imports.readers.records import Record, RecordEntry, entry_from
from memory.text.labels import GAP


def teaches_something(record: Record) -> bool:
    return any(entry.kind in ("root_cause", "fix", "ruled_out") for entry in record.entries)


def read_messages(model: RoleModel | None, record: Record) -> None:
    said: list[tuple[str, str]] = [(message.role, message.text) for message in record.messages]
    told = [_in_its_place(entry_from(lesson), record) for lesson in extract_lessons(model, said)]
    shown = record.entries
    fix = next((entry for entry in told if entry.kind == "fix"), None)
    cure = next((entry for entry in shown if entry.kind == "fix"), None)
    if fix and cure:
        # One repair, told and seen.
        fix.evidence, shown = fix.evidence or cure.text, [e for e in shown if e is not cure]
    entries = [*shown, *told]
    if "symptom" not in {entry.kind for entry in entries}:
        entries.append(RecordEntry(kind="symptom", text=record.title, basis="inferred"))
    order = [*PARTS, *(entry.kind for entry in entries)]
    record.entries = sorted(entries, key=lambda entry: order.index(entry.kind))


def _in_its_place(entry: RecordEntry, record: Record) -> RecordEntry:
    """With its message's time. A fix after which the command failed again is a dead end."""
    words = letters_of(entry.text.split(GAP)[-1])
    source = next((m for m in reversed(record.messages) if words in letters_of(m.text)), None)
    entry.occurred_at = source.occurred_at if source else None
    if source and source.then_failed and entry.kind == "fix":
        entry.kind, entry.evidence, entry.basis = "ruled_out", source.then_failed, "inferred"
    return entry
