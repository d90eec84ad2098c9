"""What a row or document says: as it was read, and as people have corrected it.

Once it is filed, an item keeps `choices`, which a later import of it takes over. They hold no text:
  fields    the names of corrected fields, whose values are the incident's
  dropped   marks of entries that were read and taken out
  added     marks of entries that were typed, whose words are the incident's facts
  skip      it was left out
"""

from typing import Any, cast

from django.db.models import Q

from incidents.extract.dates import DateOrder
from incidents.imports.marks import entry_mark, fact_mark, heading_mark
from incidents.imports.readers.limits import Unreadable
from incidents.imports.readers.records import Record, RecordEntry, ending
from incidents.imports.readers.tables.rows import read_row
from incidents.imports.tables import mapping_of
from incidents.models import ImportFile, ImportItem, Incident
from incidents.record.actions.refile import FILED_AGAIN
from memory.models import Revision

OPERATION = "import"
FIELDS = ("title", "occurred_at", "service")


def read_content(content: dict[str, Any], file: ImportFile) -> tuple[Record, str]:
    """The record under the file's mapping and date order, and its heading mark."""
    order = cast(DateOrder | None, file.date_order or None)
    if content.get("problem"):
        raise Unreadable(content["problem"])
    if "cells" in content:
        record = read_row(content["cells"], mapping_of(file), order)
    else:
        record = Record.model_validate(content["record"])
    heading = heading_mark(record, file.name)
    settle_date(record, file.date_order)
    _apply_timing(record)
    record.service = record.service or file.service
    record.source_url = record.source_url or file.source_url
    return record, heading


def _apply_timing(record: Record) -> None:
    if timing := record.timing:
        record.occurred_at = timing.began or record.occurred_at
        record.ended_at = timing.ended
        record.details |= {"duration": timing.duration} if timing.duration else {}


def settle_date(record: Record, order: str) -> None:
    if record.unsure_date and order:
        record.occurred_at, record.unsure_date = getattr(record.unsure_date, order), None


def corrected(read: Record, item: ImportItem, incident: Incident | None) -> Record:
    """With what is remembered of `incident`, and over that what was typed in this preview."""
    values = _remembered_values(read, item, incident) if incident else {}
    values |= {name: item.corrections[name] for name in FIELDS if name in item.corrections}
    if "entries" in item.corrections:
        # An entry that was left alone keeps its links and its time.
        originals = {_mark(entry): entry for entry in read.entries}
        typed = (RecordEntry(**entry) for entry in item.corrections["entries"])
        values["entries"] = [originals.get(_mark(entry), entry) for entry in typed]
    if "occurred_at" in values:
        values["unsure_date"] = None
    if "title" in values:
        values["own_title"] = ""
    if "entries" in values and read.status == ending(read.entries) and not read.attempts:
        values["status"] = ending(values["entries"])
    record = Record.model_validate(dict(read) | values)
    if read.timing and record.occurred_at != read.occurred_at:
        record.ended_at = None  # It was reckoned from the day that has been corrected.
    return record


def _remembered_values(read: Record, item: ImportItem, incident: Incident) -> dict[str, Any]:
    values: dict[str, Any] = {
        "title": incident.title,
        "occurred_at": incident.occurred_at,
        "service": incident.service.name if incident.service else "",
    }
    if "entries" in item.remembered:
        dropped = set(item.choices.get("dropped", ()))
        kept = [entry for entry in read.entries if _mark(entry) not in dropped]
        values["entries"] = kept + _typed_before(incident, item.choices.get("added", []))
    return {name: value for name, value in values.items() if name in item.remembered}


def _typed_before(incident: Incident, marks: list[str]) -> list[RecordEntry]:
    """In the words that were filed, so that a later edit of the fact stands, and a purge too."""
    as_filed = Q(edited_at=None) | Q(reason=FILED_AGAIN)
    filed = Revision.objects.filter(as_filed, thread=incident, operation=OPERATION)
    found = {
        fact_mark(kind, text, evidence): RecordEntry(kind=kind, text=text, evidence=evidence)
        for kind, text, evidence in filed.order_by("at").values_list("kind", "text", "evidence")
    }
    return [found[mark] for mark in marks if mark in found]


def take_over(item: ImportItem, choices: dict[str, Any], edited: set[str]) -> None:
    """Start from an earlier item's choices. `edited` names what people changed in the incident."""
    is_fresh = item.file.fresh or item.corrections.get("forget")
    item.choices = {} if is_fresh else dict(choices)
    names = [name for name in FIELDS if name in edited or name in item.choices.get("fields", ())]
    names += ["entries"] * bool(item.choices.get("dropped") or item.choices.get("added"))
    names += ["skip"] * item.choices.pop("skip", False)
    item.remembered = [name for name in names if name not in item.corrections]
    if item.corrections.get("skip", "skip" in names) or item.file.status != ImportFile.Status.READ:
        item.choices["skip"] = True


def note_filed(item: ImportItem, read: Record, filed: Record) -> None:
    """Add this preview's corrections to the item's choices."""
    if typed := [name for name in FIELDS if name in item.corrections]:
        item.choices["fields"] = sorted({*item.choices.get("fields", ()), *typed})
    if "entries" in item.corrections:
        before, after = ({_mark(e): e for e in record.entries} for record in (read, filed))
        item.choices["dropped"] = [mark for mark in before if mark not in after]
        item.choices["added"] = [
            fact_mark(e.kind, e.text, e.evidence) for mark, e in after.items() if mark not in before
        ]


def _mark(entry: RecordEntry) -> str:
    return entry_mark(entry.kind, entry.text, entry.evidence)
