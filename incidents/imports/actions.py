"""Correct, confirm, answer, discard or undo an import."""

from collections.abc import Mapping
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from foundation.errors import Conflict
from foundation.lookup import find
from incidents.extract.dates import DateOrder
from incidents.imports import tables
from incidents.imports.jobs import act_as, forget_text, set_going
from incidents.imports.queries import find_item, lock_import
from incidents.imports.schemas import DateAnswer, FileCorrection, ItemCorrection
from incidents.models import Import, ImportFile, ImportItem
from memory.models import Revision, State
from memory.store.key_changes import check_cap

Status, Outcome = Import.Status, ImportItem.Outcome


@transaction.atomic
def correct_file(
    actor: Actor, import_id: UUID | str, file_id: UUID | str, correction: FileCorrection
) -> Import:
    batch = lock_import(actor, import_id)
    file = find(batch.files.all(), file_id, "file")
    if (
        correction.model_fields_set == {"date_order"}
        and correction.date_order
        and not batch.is_preview
    ):
        return _answer(actor, batch, batch.files.filter(pk=file.pk), correction.date_order)
    _require_preview(batch)
    if not file.items.exists() or file.status == ImportFile.Status.FAILED:
        raise Conflict("Nothing could be read from this file, so there is nothing to correct.")
    tables.check_columns(correction.mapping, [file])
    tables.apply_choices(file, correction)
    file.save()
    _again(batch, batch.files.filter(pk=file.pk), Status.CHECKING)
    return batch


@transaction.atomic
def correct_files(
    actor: Actor, import_id: UUID | str, corrections: Mapping[UUID, FileCorrection]
) -> Import:
    """All of them, or none."""
    for file_id, correction in corrections.items():
        correct_file(actor, import_id, file_id, correction)
    return lock_import(actor, import_id)


@transaction.atomic
def correct_item(
    actor: Actor, import_id: UUID | str, item_id: int, correction: ItemCorrection
) -> Import:
    batch = lock_import(actor, import_id)
    item = find_item(batch, item_id)
    _require_preview(batch)
    if correction.forget:
        item.corrections = {}
    item.corrections |= correction.model_dump(mode="json", exclude_none=True)
    item.outcome, item.external_id, item.incident = Outcome.PENDING, "", None
    item.save()
    if item.row is None:
        batch.files.filter(pk=item.file_id).update(unsure_date="")
    set_going(batch, Status.CHECKING)
    return batch


@transaction.atomic
def answer_dates(actor: Actor, import_id: UUID | str, answer: DateAnswer) -> Import:
    """Say which comes first, the day or the month, for every file that asks."""
    batch = lock_import(actor, import_id)
    return _answer(actor, batch, batch.files.all(), answer.date_order)


def _answer(actor: Actor, batch: Import, files: QuerySet[ImportFile], order: DateOrder) -> Import:
    asking = list(files.exclude(unsure_date="").values_list("pk", flat=True))
    if not asking:
        raise Conflict("This import has no open question about dates.")
    files = batch.files.filter(pk__in=asking)
    for file in files:
        tables.apply_choices(file, FileCorrection(date_order=order))
        file.unsure_date = ""
        file.save()
    if batch.is_preview:
        _again(batch, files, Status.CHECKING)
        return batch
    items = batch.items.filter(file__in=asking)
    (items.filter(outcome=Outcome.WAITING) | items.filter(row=None)).update(outcome=Outcome.PENDING)
    act_as(batch, actor)
    set_going(batch, Status.RUNNING)
    return batch


@transaction.atomic
def confirm_import(
    actor: Actor, import_id: UUID | str, corrections: Mapping[UUID, FileCorrection] | None = None
) -> Import:
    """`corrections` are last changes to its files."""
    batch = correct_files(actor, import_id, corrections or {})
    _require_preview(batch)
    batch.confirmed_at = timezone.now()
    act_as(batch, actor)
    _again(batch, batch.files.all(), Status.RUNNING)
    return batch


@transaction.atomic
def discard_import(actor: Actor, import_id: UUID | str) -> None:
    batch = lock_import(actor, import_id)
    _require_preview(batch)
    batch.delete()


@transaction.atomic
def undo_import(actor: Actor, import_id: UUID | str) -> Import:
    """Stops it if it is running. What people have changed since is kept."""
    batch = lock_import(actor, import_id)
    if batch.is_preview:
        raise Conflict("This is a preview, and nothing was filed. Discard it instead.")
    if batch.status in (Status.UNDOING, Status.UNDONE):
        raise Conflict("This import has been undone already.")
    if batch.files.filter(format="export", status=ImportFile.Status.READ).exists():
        raise Conflict("A restored project has its own history, and cannot be undone. Delete it.")
    made = Revision.objects.filter(change_id__in=batch.change_ids, number=1)
    check_cap(actor, made.filter(memory__state=State.CURRENT).count())
    unfiled = batch.items.filter(outcome__in=[Outcome.PENDING, Outcome.WAITING])
    unfiled.update(outcome=Outcome.SKIPPED, message="The import was undone first.")
    batch.files.update(unsure_date="")
    forget_text(batch, but_for=[])
    act_as(batch, actor)
    set_going(batch, Status.UNDOING)
    return batch


def _require_preview(batch: Import) -> None:
    if not batch.is_preview:
        raise Conflict(
            "This import has been confirmed already. To change it, import the file again."
        )


def _again(batch: Import, files: QuerySet[ImportFile], status: str) -> None:
    files.update(unsure_date="")
    batch.items.filter(file__in=files).update(
        outcome=Outcome.PENDING, external_id="", incident=None, runbook=None
    )
    set_going(batch, status)
