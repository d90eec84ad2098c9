"""An import's report, as the API and the pages give it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import Count, QuerySet
from django.urls import reverse
from pydantic import Field

from foundation.schema import Reply
from incidents.imports.corrections import corrected, read_content
from incidents.imports.readers.limits import Unreadable
from incidents.imports.readers.records import RecordAttempt, RecordEntry
from incidents.models import Import, ImportFile, ImportItem
from memory.text.runbooks import title_of

_CORRECTIONS = {"title": "title", "occurred_at": "day", "service": "service", "entries": "entries"}


class Counts(Reply):
    """Of documents, rows and episodes. In a preview, what confirming would do."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    waiting: int = 0
    skipped: int = 0
    failed: int = 0
    pending: int = 0

    @property
    def total(self) -> int:
        return sum(self.model_dump().values())


class Column(Reply):
    name: str
    field: str
    example: str


class FileOut(Reply):
    id: UUID
    name: str
    format: str
    status: ImportFile.Status
    message: str
    # Answer it with `date_order`.
    question: str
    date_order: str
    service: str
    columns: list[Column]
    # Which of mapping, date_order, service and skip are as chosen in an earlier import.
    remembered: list[str]
    redacted: list[str]
    counts: Counts


class ImportSummary(Reply):
    id: UUID
    name: str
    status: Import.Status
    author: str
    created_at: datetime
    # A file that gave nothing counts as one item, failed or skipped.
    counts: Counts
    progress: float
    # The incidents that undoing left, since they had been changed.
    kept: int


class ImportOut(ImportSummary):
    # The report as a page.
    url: str
    files: list[FileOut]
    redacted: list[str]


class RunbookRead(Reply):
    text: str
    services: list[str]
    alerts: list[str]


class ItemOut(Reply):
    id: int
    file: str
    row: int | None
    outcome: ImportItem.Outcome
    message: str
    title: str = ""
    occurred_at: datetime | None = None
    service: str = ""
    incident_id: UUID | None
    incident_number: int | None = None
    type: ImportItem.Type = ImportItem.Type.INCIDENT
    runbook_id: UUID | None = None
    runbook_number: int | None = None
    # What would be filed, if it is a runbook.
    runbook: RunbookRead | None = None
    # Whether it is a document, which may be either.
    has_type: bool = Field(False, exclude=True)
    # Which of title, occurred_at, service, entries and skip stay as a person had them.
    remembered: list[str] = []
    # Undoing the import left its incident.
    kept: bool = False
    # What would be filed; empty once it has been.
    entries: list[RecordEntry] = []
    attempts: list[RecordAttempt] = []

    @property
    def kinds(self) -> list[str]:
        found = {entry.kind for entry in self.entries}
        return [kind for kind in ("symptom", "root_cause", "fix", "ruled_out") if kind in found]

    @property
    def follow_up_count(self) -> int:
        return sum((e.kind, e.basis) == ("next_step", "stated") for e in self.entries)

    @property
    def stated_kinds(self) -> set[str]:
        return {entry.kind for entry in self.entries if entry.basis == "stated"}


def _tally(items: QuerySet[ImportItem], owner: str) -> dict[UUID, Counter[str]]:
    counts: dict[UUID, Counter[str]] = defaultdict(Counter)
    rows = items.exclude(file__format="export").values_list(owner, "outcome").annotate(Count("id"))
    for key, outcome, count in rows:
        counts[key][outcome] = count
    return counts


def present_summaries(batches: Sequence[Import]) -> list[ImportSummary]:
    counts = _tally(ImportItem.objects.filter(batch__in=batches), "batch")
    unread = ImportFile.objects.filter(batch__in=batches).exclude(status=ImportFile.Status.READ)
    unread = unread.filter(items=None) | unread.filter(format="export")
    for batch_id, status, _ in unread.values_list("batch", "status", "pk").distinct():
        counts[batch_id][status] += 1
    return [_summary(batch, Counts(**counts[batch.pk])) for batch in batches]


def _summary(batch: Import, counts: Counts) -> ImportSummary:
    progress = 1 - counts.pending / counts.total if counts.total else float(not batch.is_working)
    return ImportSummary(
        id=batch.pk,
        name=batch.name,
        status=Import.Status(batch.status),
        author=batch.author,
        created_at=batch.created_at,
        kept=batch.kept,
        counts=counts,
        progress=round(progress, 3),
    )


def present_import(batch: Import) -> ImportOut:
    counts = _tally(batch.items.all(), "file")
    files = [_file(file, Counts(**counts[file.pk])) for file in batch.files.order_by("position")]
    redacted = list(dict.fromkeys(kind for file in files for kind in file.redacted))
    url = settings.PUBLIC_URL + reverse("import", args=[batch.project.slug, batch.pk])
    return ImportOut(**vars(present_summaries([batch])[0]), url=url, files=files, redacted=redacted)


def _file(file: ImportFile, counts: Counts) -> FileOut:
    question = (
        f"In {file.unsure_date}, does the day or the month come first?" if file.unsure_date else ""
    )
    return FileOut(
        id=file.id,
        name=file.name,
        format=file.format,
        date_order=file.date_order,
        service=file.service,
        remembered=file.remembered,
        redacted=file.redacted,
        status=ImportFile.Status(file.status),
        columns=[Column.model_validate(column) for column in file.columns],
        message=_noting(file.message, "As chosen in an earlier import", _remembered_of(file)),
        question=question,
        counts=counts,
    )


def _remembered_of(file: ImportFile) -> list[str]:
    chosen = file.choices.get("mapping", {})
    columns = [column for column in file.columns if column["name"].casefold() in chosen]
    words = {
        "mapping": ", ".join(f"“{c['name']}” is {c['field'].replace('_', ' ')}" for c in columns),
        "date_order": file.date_order.replace("_", " "),
        "service": f"service {file.service}",
        "skip": "left out",
    }
    return [words[name] for name in file.remembered if words[name]]


def _noting(message: str, opening: str, remembered: list[str]) -> str:
    return f"{message} {opening}: {', '.join(remembered)}.".strip() if remembered else message


def present_items(items: Sequence[ImportItem]) -> list[ItemOut]:
    return [_item(item) for item in items]


def _item(item: ImportItem) -> ItemOut:
    corrections = [word for name, word in _CORRECTIONS.items() if name in item.remembered]
    shown = ItemOut(
        id=item.pk,
        file=item.file.name,
        row=item.row,
        outcome=ImportItem.Outcome(item.outcome),
        message=_noting(item.message, "Kept as corrected before", corrections),
        incident_id=item.incident_id,
        remembered=item.remembered,
        kept=str(item.incident_id or item.runbook_id) in item.batch.kept_ids,
        type=ImportItem.Type(item.type),
        runbook_id=item.runbook_id,
    )
    if runbook := item.runbook:
        shown.title, shown.runbook_number = title_of(runbook.fact.text), runbook.number
        shown.service = next(iter(runbook.services), "")
    if incident := item.incident:
        shown.title, shown.occurred_at = incident.title, incident.occurred_at
        shown.service = incident.service.name if incident.service else ""
        shown.incident_number = incident.number
    if item.content is None:
        return shown
    try:
        record = corrected(read_content(item.content, item.file)[0], item, item.incident)
    except Unreadable:
        return shown
    shown.has_type = record.runbook is not None
    if record.runbook and item.type == ImportItem.Type.RUNBOOK:
        shown.runbook = RunbookRead.model_validate(record.runbook)
        shown.title = item.corrections.get("title", record.runbook.title)
        shown.service = item.corrections.get("service", next(iter(record.runbook.services), ""))
        return shown
    fields = ("title", "occurred_at", "service", "entries", "attempts")
    return shown.model_copy(update={name: getattr(record, name) for name in fields})
