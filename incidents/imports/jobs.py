"""Checks, files and undoes imports in short slices, so that other writers never wait for long."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction

from accounts.actor import Actor, Right
from foundation.errors import Problem
from foundation.work.queue import Priority, enqueue
from incidents.export.restore import restore_project
from incidents.imports.corrections import OPERATION, read_content
from incidents.imports.inference import infer_once
from incidents.imports.items import file_item
from incidents.imports.readers.limits import Unreadable
from incidents.imports.readers.records import Record
from incidents.imports.runbooks import settle_type
from incidents.imports.undo import undo_slice
from incidents.models import Import, ImportFile, ImportItem
from memory.store.changes import begin_change

logger = logging.getLogger(__name__)

Status, Outcome = Import.Status, ImportItem.Outcome

# A slice holds the project's write lock. Between turns the worker sees to more urgent jobs.
SLICE_SECONDS = 0.1
TURN_SECONDS = 0.5
_MOST_IN_A_SLICE = 50
_MOST_EXPORT_PARTS_IN_A_REQUEST = 2
_WORKED_OUT = (
    "outcome",
    "message",
    "external_id",
    "incident",
    "heading_mark",
    "choices",
    "remembered",
    "type",
    "chosen_type",
    "runbook",
)


def act_as(batch: Import, actor: Actor) -> None:
    batch.actor_name, batch.user, batch.key = actor.name, actor.user, actor.key
    batch.channel, batch.session_id = actor.channel, actor.session_id


def set_going(batch: Import, status: str) -> None:
    batch.status = status
    batch.save()
    enqueue("import", [batch.pk], Priority.IMPORT, batch.project_id)


def advance_imports(import_ids: list[str]) -> None:
    """The worker's handler."""
    for pk, project_id in Import.objects.filter(pk__in=import_ids).values_list("pk", "project"):
        if take_turn(pk):
            enqueue("import", [pk], Priority.IMPORT, project_id)


def advance_in_request(batch: Import) -> Import:
    """Take a turn within the request, so that a small import is finished when it is answered."""
    # An export is restored in one piece, however long that takes.
    if batch.items.filter(file__format="export").count() <= _MOST_EXPORT_PARTS_IN_A_REQUEST:
        take_turn(batch.pk)
    batch.refresh_from_db()
    return batch


def take_turn(import_id: UUID | str) -> bool:
    """Whether work is left."""
    deadline = time.monotonic() + TURN_SECONDS
    while _slice(import_id):
        if time.monotonic() > deadline:
            return True
    return False


@transaction.atomic
def _slice(import_id: UUID | str) -> bool:
    batch = Import.objects.select_for_update().filter(pk=import_id).first()
    if batch is None or not batch.is_working:
        return False
    actor = Actor(
        batch.project,
        Right.WRITE,
        batch.actor_name,
        batch.user,
        batch.key,
        batch.channel,
        batch.session_id,
    )
    if batch.status == Status.UNDOING:
        undo_slice(actor, batch)
    else:
        _file_slice(actor, batch)
    batch.save()
    return batch.is_working


def _file_slice(actor: Actor, batch: Import) -> None:
    commit = batch.status == Status.RUNNING
    pending = batch.items.filter(outcome=Outcome.PENDING).order_by("id")
    if export := pending.filter(file__in=batch.files.filter(format="export")).first():
        _restore(actor, export.file, commit=commit)
        return
    if not (items := list(pending[:_MOST_IN_A_SLICE])):
        _finish(batch)
        return
    records = _read_some(batch, items)
    with begin_change(actor, OPERATION, bulk=True) as change:
        deadline = time.monotonic() + SLICE_SECONDS
        for item, record in records:
            reason = f"Imported from {item.file.name}"
            with _failing_alone(item), begin_change(actor, OPERATION, reason) as own:
                file_item(own, item, record, commit=commit)
                item.save(update_fields=_WORKED_OUT)
            if time.monotonic() > deadline:
                break
        if not commit:
            # Nothing was written, and the access log must not say otherwise.
            change.facts.clear()
            change.threads.clear()
        elif change.facts or change.threads:
            batch.change_ids.append(str(change.id))


def _read_some(batch: Import, items: list[ImportItem]) -> list[tuple[ImportItem, Record]]:
    """Text becomes entries before the lock is taken, and about as many as one slice can file."""
    files = batch.files.in_bulk({item.file_id for item in items})
    records, deadline = [], time.monotonic() + SLICE_SECONDS / 10
    for item in items:
        item.file = files[item.file_id]
        with _failing_alone(item):
            record, item.heading_mark = read_content(item.content, item.file)
            if record.runbook:
                settle_type(item, record)
            if item.type == ImportItem.Type.INCIDENT and infer_once(item):
                record, item.heading_mark = read_content(item.content, item.file)
            records.append((item, record))
        if time.monotonic() > deadline:
            break
    return records


@contextmanager
def _failing_alone(item: ImportItem) -> Iterator[None]:
    try:
        yield
    except (Unreadable, Problem) as refusal:
        _fail(item, str(refusal))
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        logger.exception("An item of an import failed")
        _fail(item, f"It could not be filed ({type(error).__name__}).")


def _fail(item: ImportItem, message: str) -> None:
    """Its filing was rolled back, so it claims no id and points to no incident."""
    item.outcome, item.message, item.external_id, item.incident = Outcome.FAILED, message, "", None
    item.choices, item.remembered, item.runbook = {}, [], None
    item.save(update_fields=_WORKED_OUT)


def _restore(actor: Actor, file: ImportFile, *, commit: bool) -> None:
    def lines() -> Iterator[dict[str, Any]]:
        for pk in file.items.order_by("id").values_list("pk", flat=True):
            yield from ImportItem.objects.get(pk=pk).content["lines"]

    try:
        with transaction.atomic():
            if file.status == ImportFile.Status.READ:
                counts = restore_project(actor, lines)
                file.message = f"{'Restored' if commit else 'Holds'} {counts}."
            transaction.set_rollback(not commit)
    except Problem as refusal:
        file.status, file.message = ImportFile.Status.FAILED, refusal.detail
    file.save()
    file.items.update(outcome=Outcome.UNCHANGED)


def _finish(batch: Import) -> None:
    if batch.status == Status.CHECKING:
        batch.status = Status.PREVIEW
        return
    asking = batch.files.exclude(unsure_date="")
    batch.status = Status.NEEDS_ANSWER if asking.exists() else Status.DONE
    forget_text(batch, but_for=[file.pk for file in asking])


def forget_text(batch: Import, but_for: list[UUID]) -> None:
    """Once filed, text lives in facts alone, where corrections and purges reach it."""
    done = batch.items.exclude(outcome=Outcome.WAITING, file__in=but_for)
    done.exclude(row=None, file__in=but_for).update(content=None, corrections={})
    for file in batch.files.exclude(columns=[]):
        file.columns = [{**column, "example": ""} for column in file.columns]
        file.save(update_fields=["columns"])
