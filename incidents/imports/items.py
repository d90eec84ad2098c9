"""Files one staged item as an incident, or works out what filing it would do."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any, cast

from django.db import transaction

from foundation.schema import parse
from incidents.imports.identity import match
from incidents.imports.readers.dates import DateOrder
from incidents.imports.readers.limits import Unreadable
from incidents.imports.readers.records import Record, RecordEntry
from incidents.imports.readers.tables.rows import read_row
from incidents.imports.tables import mapping_of
from incidents.models import ImportItem, Incident
from incidents.record.actions.file import file_incident
from incidents.record.schemas import NewIncident
from memory.facts.queries import facts_of
from memory.models import Origin, State
from memory.store.changes import Change
from memory.store.trust import mark_verified
from memory.store.undo import UNDONE
from memory.text.references import MOST_REFERENCES, find_references

Outcome = ImportItem.Outcome
OPERATION = "import"
_CORRECTABLE = ("title", "service_id", "environment", "severity", "status", "topics", "occurred_at")


def record_of(item: ImportItem) -> Record:
    """What the item says under its file's mapping and date order, and any corrections."""
    file, content = item.file, item.content
    order = cast(DateOrder | None, file.date_order or None)
    if content.get("problem"):
        raise Unreadable(content["problem"])
    if "cells" in content:
        record = read_row(content["cells"], mapping_of(file), order)
    else:
        record = Record.model_validate(content["record"])
    if record.unsure_date and order:
        record.occurred_at, record.unsure_date = getattr(record.unsure_date, order), None
    record.service = record.service or file.service
    record.source_url = record.source_url or file.source_url
    corrections = {name: value for name, value in item.corrections.items() if name != "skip"}
    if "occurred_at" in corrections:
        corrections["unsure_date"] = None
    return Record.model_validate(dict(record) | corrections) if corrections else record


def file_item(change: Change, item: ImportItem, *, commit: bool) -> None:
    """Sets the item's outcome. The caller saves it."""
    if item.corrections.get("skip") or item.file.status != item.file.Status.READ:
        item.outcome, item.message = Outcome.SKIPPED, "Left out."
        return
    record = record_of(item)
    record.draft |= item.batch.as_drafts
    item.message = " ".join(record.warnings)
    if record.unsure_date:
        if not item.file.unsure_date:
            item.file.unsure_date = record.unsure_date.text
            item.file.save(update_fields=["unsure_date"])
        item.message = f"Which is the day and which the month in {record.unsure_date.text}?"
        # A document is worth having meanwhile, but a table's rows are told apart by their dates.
        if item.row is not None:
            item.outcome = Outcome.WAITING
            return
    elif not record.occurred_at and not record.warnings:
        item.message = "It names no date, so it takes that of the import."
    answered = item.incident_id is not None and commit
    item.external_id, earlier = match(change.actor, item, record)
    if reason := _reason_to_leave(item, record, earlier):
        item.outcome, item.message, item.incident = Outcome.SKIPPED, reason, earlier
        return
    filing = _filing(item, record, earlier)
    if not commit and (earlier is None or earlier.state == State.DELETED):
        item.outcome = Outcome.CREATED
        return
    with transaction.atomic():
        filed = file_incident(change.actor, filing, whole=True)
        if record.vouched and change.actor.is_person:
            _verify(change, filed.value.incident)
        transaction.set_rollback(not commit)
    item.incident = filed.value.incident
    is_new = earlier is None or earlier.state == State.DELETED or answered
    item.outcome = (
        Outcome.CREATED if is_new else Outcome.UPDATED if filed.changed else Outcome.UNCHANGED
    )


def _reason_to_leave(item: ImportItem, record: Record, earlier: Incident | None) -> str:
    if earlier and not earlier.external_id:
        return f"It is here already, as {earlier.label}."
    if (
        record.draft
        and earlier
        and earlier.state == State.DELETED
        and earlier.state_reason != UNDONE
    ):
        return "This draft was discarded before."
    twins = item.batch.items.filter(external_id=item.external_id).exclude(pk=item.pk)
    if not record.external_id and (twin := twins.select_related("file").first()):
        return f"It repeats {f'row {twin.row}' if twin.row else twin.file.name}."
    return ""


def _filing(item: ImportItem, record: Record, earlier: Incident | None) -> NewIncident:
    given = {"title", "service", "environment", "severity", "status", "outcome", "topics"}
    given |= {"source_url", "occurred_at", "ended_at"}
    fields = {name: value for name, value in record if name in given and value}
    for name in _corrected_by_people(earlier) if earlier else ():
        fields.pop(name.removesuffix("_id"), None)
    # A table's other columns are the user's own keys; a document's details are ones we know.
    extra = "details" if item.row is None else "metadata"
    kept: dict[str, Any] = {"details": {"imported_from": item.file.name}, "metadata": {}}
    if earlier:
        kept = {"details": earlier.details, "metadata": earlier.metadata}
    kept[extra] = kept[extra] | record.details
    return parse(
        NewIncident,
        {
            **fields,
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


def _corrected_by_people(incident: Incident) -> set[str]:
    history = incident.revisions.order_by("number").values_list("operation", "snapshot")
    return {
        name
        for (_, before), (operation, after) in pairwise(history)
        if not operation.startswith(OPERATION) and operation != "file"
        for name in _CORRECTABLE
        if before.get(name) != after.get(name)
    }


def _verify(change: Change, incident: Incident) -> None:
    lessons = facts_of(change.actor).filter(
        thread=incident,
        origin=Origin.ATTEMPT,
        state=State.CURRENT,
        verified_at=None,
        edited_at=None,
    )
    facts = list(lessons)
    for fact in facts:
        mark_verified(change, fact)
    change.save(*facts)
