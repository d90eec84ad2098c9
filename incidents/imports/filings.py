"""A record as the filing of an incident, less what would undo people's edits."""

from dataclasses import asdict
from typing import Any

from foundation.schema import parse
from incidents.imports.readers.records import Record, RecordEntry
from incidents.models import ImportItem, Incident
from incidents.record.schemas import NewIncident
from memory.models import State
from memory.text.references import MOST_REFERENCES, find_references

_FIELDS = (
    *("title", "service", "environment", "severity", "status", "outcome", "topics"),
    *("source_url", "occurred_at", "ended_at"),
)


def filing_of(
    item: ImportItem, record: Record, earlier: Incident | None, edited: set[str]
) -> NewIncident:
    """`edited` names the fields that stay as people left them."""
    fields = {name: getattr(record, name) for name in _FIELDS}
    kept: dict[str, Any] = {"details": {"imported_from": item.file.name}, "metadata": {}}
    # Where an undone import is made again, blanks clear what that one had set.
    if earlier is None or earlier.state != State.DELETED:
        fields = {
            name: value
            for name, value in fields.items()
            if (value and (name == "title" or name not in edited)) or name in item.corrections
        }
        if earlier:
            kept = {"details": earlier.details, "metadata": earlier.metadata}
    if earlier and "status" in edited:
        # Without a status, a fix in the file would close what a person reopened.
        fields |= {"status": earlier.status, "outcome": None, "ended_at": None}
    # A table's other columns are the user's own keys; a document's details are ones we know.
    extra = "details" if item.row is None else "metadata"
    kept[extra] = kept[extra] | {
        key: value for key, value in record.details.items() if f"{extra}.{key}" not in edited
    }
    return parse(
        NewIncident,
        {
            **{name: value for name, value in fields.items() if value is not None},
            **kept,
            "external_id": item.external_id,
            "draft": record.draft,
            "entries": [_entry(entry) for entry in record.entries if entry.kind != "note"],
            "prose": [entry.text for entry in record.entries if entry.kind == "note"],
            "attempts": [attempt.model_dump() for attempt in record.attempts],
        },
    )


def _entry(entry: RecordEntry) -> dict[str, Any]:
    references = find_references(" ".join(entry.links))[:MOST_REFERENCES]
    return {
        **entry.model_dump(exclude={"links"}),
        "references": [asdict(r) for r in references if len(r.value) <= 2000],
    }
