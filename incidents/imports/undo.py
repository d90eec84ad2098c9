"""Takes an import back, a slice at a time, and notes the incidents that stay."""

from uuid import UUID

from accounts.actor import Actor
from incidents.imports.corrections import OPERATION
from incidents.models import Import
from memory.models import Memory, Origin, Revision, State, Thread, ThreadRevision
from memory.store.changes import begin_change
from memory.store.undo import revert

_PRESENT = (State.CURRENT, State.DRAFT, State.ARCHIVED)


def undo_slice(actor: Actor, batch: Import) -> None:
    if batch.change_ids:
        filed = UUID(batch.change_ids.pop())
        with begin_change(actor, f"{OPERATION} undone", bulk=True) as change:
            revert(change, filed, skip_changed=True)
        batch.kept_ids = sorted({*batch.kept_ids, *map(str, _staying(filed, change.id))})
        batch.kept = len(batch.kept_ids)
    if not batch.change_ids:
        batch.status = Import.Status.UNDONE


def _staying(filed: UUID, undoing: UUID) -> list[UUID]:
    """The records that still show something of the change, which undoing did not put back."""
    facts, threads = Revision.objects.values("memory"), ThreadRevision.objects.values("thread")
    left_facts = Memory.objects.filter(pk__in=facts.filter(change_id=filed), state__in=_PRESENT)
    left_facts = left_facts.exclude(pk__in=facts.filter(change_id=undoing))
    left_threads = threads.filter(change_id=filed).exclude(
        thread__in=threads.filter(change_id=undoing)
    )
    ids = {
        *left_facts.values_list("thread", flat=True),
        *left_threads.values_list("thread", flat=True),
    }
    incidents = Thread.objects.filter(pk__in=ids, state__in=_PRESENT).values_list("pk", flat=True)
    return [*incidents, *left_facts.filter(origin=Origin.RUNBOOK).values_list("pk", flat=True)]
