"""Reads uploads and keeps what was read, redacted, for the worker to file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import IO, Any, cast
from urllib.parse import quote
from uuid import UUID

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from accounts.actor import Actor, Right
from foundation.errors import Conflict, Invalid, TooLarge
from foundation.scrubbing import scrub_data, taken_out, taking_in
from incidents.imports import tables
from incidents.imports.jobs import act_as, set_going
from incidents.imports.marks import content_mark
from incidents.imports.queries import imports_of, lock_import
from incidents.imports.readers.limits import Limits
from incidents.imports.readers.records import Event
from incidents.imports.readers.sandbox import read_in_sandbox
from incidents.imports.schemas import FileCorrection, FileOptions, ImportOptions
from incidents.imports.table_history import take_over_choices
from incidents.models import Import, ImportFile, ImportItem

PREVIEW_LIFE = timedelta(days=7)
_BATCH = 500
_SAMPLES = 20


def start_import(actor: Actor, uploads: Sequence[UploadedFile], options: ImportOptions) -> Import:
    actor.require(Right.WRITE)
    status = Import.Status.CHECKING if options.preview else Import.Status.RUNNING
    batch = Import(project=actor.project, status=status, author=actor.name, as_drafts=options.draft)
    batch.confirmed_at = None if options.preview else timezone.now()
    with transaction.atomic():
        old = imports_of(actor).filter(created_at__lt=timezone.now() - PREVIEW_LIFE)
        old.filter(status=Import.Status.PREVIEW).delete()
        act_as(batch, actor)
        batch.save()
        stager = _stage(batch, uploads, options)
        stager.refuse_if_nothing()
        others = f" and {len(uploads) - 1} more" if len(uploads) > 1 else ""
        batch.name = stager.uploads[0] + others
        set_going(batch, status)
    return batch


@transaction.atomic
def add_files(
    actor: Actor, import_id: UUID | str, uploads: Sequence[UploadedFile], options: FileOptions
) -> Import:
    """More files for a preview, so that they are confirmed and undone together."""
    batch = lock_import(actor, import_id)
    if not batch.is_preview:
        raise Conflict("Files can be added only to a preview.")
    _stage(batch, uploads, options)
    set_going(batch, Import.Status.CHECKING)
    return batch


def _stage(batch: Import, uploads: Sequence[UploadedFile], options: FileOptions) -> "_Stager":
    limits = Limits(
        document_bytes=settings.MAX_DOCUMENT_BYTES,
        archive_bytes=settings.MAX_ARCHIVE_BYTES,
        rows=settings.MAX_IMPORT_ROWS,
        json_depth=settings.MAX_JSON_DEPTH,
        memory_bytes=settings.IMPORT_MEMORY_BYTES,
    )
    if not uploads:
        raise Invalid("choose at least one", field="file")
    if (size := sum(upload.size or 0 for upload in uploads)) > limits.archive_bytes:
        raise TooLarge(
            f"The upload is {size:,} bytes; the limit is {limits.archive_bytes:,} "
            "(PRECEDENT_MAX_ARCHIVE_BYTES)."
        )
    stager = _Stager(batch, options, batch.files.count(), alone=len(uploads) == 1)
    named = [(upload.name or "upload", cast(IO[bytes], upload.file)) for upload in uploads]
    for event in read_in_sandbox(named, limits):
        stager.take(event)
    tables.check_columns(options.mapping, stager.files)
    return stager


@dataclass
class _Stager:
    batch: Import
    options: FileOptions
    position: int
    alone: bool
    uploads: list[str] = field(default_factory=list)
    files: list[ImportFile] = field(default_factory=list)
    earlier_files: int = 0  # those of the uploads before the current one
    too_large: bool = False
    items: list[ImportItem] = field(default_factory=list)
    count: int = 0
    samples: dict[str, list[str]] = field(default_factory=dict)

    def take(self, event: Event) -> None:
        if "upload" in event:
            self.uploads.append(event["upload"])
            self.earlier_files = len(self.files)
        elif "file" in event:
            self._open(event["file"], event["format"])
        elif "end" in event:
            self._close(event["end"])
        elif "refused" in event:
            taken_back = [file.pk for file in self.files[self.earlier_files :]]
            ImportFile.objects.filter(pk__in=taken_back).delete()
            del self.files[self.earlier_files :]
            self._open(self.uploads[-1], "")
            self._close({"error": event["refused"], "too_large": True})
        elif "line" in event:
            self._add_line(event["line"])
        else:
            self._add(self._masked(event))

    def _masked(self, event: Event) -> Event:
        """The readers have taken the secrets out, but know nothing of a project's choices."""
        if not (personal := self.batch.project.masks):
            return event
        with taking_in(personal):
            masked: Event = scrub_data(event)
            self.files[-1].redacted = sorted({*self.files[-1].redacted, *taken_out()})
        return masked

    def refuse_if_nothing(self) -> None:
        """A lone file that cannot be read is the request's fault; among others it is reported."""
        file, *others = self.files
        can_be_corrected = (self.batch.is_preview and file.columns) or file.choices.get("skip")
        if not others and file.status != ImportFile.Status.READ and not can_be_corrected:
            reason = f"{file.name}: {file.message}"
            raise TooLarge(reason) if self.too_large else Invalid(reason, code="unreadable")

    def _open(self, name: str, format_name: str) -> None:
        url = self.options.source_url
        if url and (url.endswith("/") or not (self.alone and name.startswith(self.uploads[0]))):
            url = f"{url.rstrip('/')}/{quote(name)}"
        self.position += 1
        self.items, self.count, self.samples = [], 0, {}
        file = self.batch.files.create(
            position=self.position,
            name=name,
            format=format_name,
            source_url=url,
            fresh=self.options.fresh,
        )
        self.files.append(file)

    def _add(self, content: dict[str, Any]) -> None:
        for name, cell in content.get("cells", {}).items():
            if len(values := self.samples.setdefault(name, [])) < _SAMPLES and cell:
                values.append(cell[:1000])
        if len(self.items) >= _BATCH:
            self._flush()
        row = content.pop("row", None)
        item = ImportItem(batch=self.batch, file=self.files[-1], row=row, content=content)
        item.content_mark = content_mark(content)
        if "record" in content and self.uploads[-1] != item.file.name:
            content["upload"] = self.uploads[-1]  # A zip is often named for what it holds.
        self.items.append(item)
        self.count += 1

    def _add_line(self, line: dict[str, Any]) -> None:
        if not self.items or len(self.items[-1].content["lines"]) >= _BATCH:
            self._flush()
            self._add({"lines": []})
        self.items[-1].content["lines"].append(line)

    def _flush(self) -> None:
        ImportItem.objects.bulk_create(self.items)
        self.items = []

    def _close(self, end: dict[str, Any]) -> None:
        file = self.files[-1]
        if "error" in end:
            file.items.all().delete()
            file.status, file.message = ImportFile.Status.FAILED, end["error"]
            self.too_large = end.get("too_large", False)
        elif not self.count:
            file.status = ImportFile.Status.SKIPPED
            file.message = end.get("skipped", "It has no rows.")
        else:
            self._flush()
            file.redacted = list(dict.fromkeys([*end["redacted"], *file.redacted]))
            file.message = end.get("skipped", "")
            self._choose(file)
        file.save()

    def _choose(self, file: ImportFile) -> None:
        """Guesses give way to what was chosen before, and that to what the upload says."""
        options = self.options
        given = FileCorrection(date_order=options.date_order, service=options.service or None)
        if options.type:
            file.choices["type"] = options.type
        if self.samples:
            tables.guess_columns(file, self.samples)
            take_over_choices(file)
            names = {name.casefold() for name in self.samples}
            given.mapping = {
                name: field
                for name, field in options.mapping.items()
                if name.strip().casefold() in names
            }
        tables.apply_choices(file, given)
