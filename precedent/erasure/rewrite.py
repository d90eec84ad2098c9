"""Erases what a scan found, in short transactions that each leave the project whole.

A batch reads its rows again under the lock that their writers take, so no edit is lost.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import AccountLink, StoredReply
from foundation.models import Job
from incidents.alerts.fold import lock_alerts
from incidents.models import (
    Alert,
    AlertSource,
    Delivery,
    Firing,
    HeldDelivery,
    Import,
    ImportFile,
    ImportItem,
)
from memory.models import Access, Cue
from memory.search.index import erase_cue_text
from memory.store.locking import lock_project
from precedent.erasure.scan import Hit, batches, read_rows, table_of
from precedent.erasure.values import Rewriter, Row

_ROWS_AT_ONCE = 100
_OF_ALERTS = (Alert, AlertSource, Firing, HeldDelivery)
_OF_IMPORTS = (Import, ImportFile, ImportItem)
# Nobody reads and writes these under a wider lock.
_LOGS = (Access, Delivery, Job, StoredReply)


def lock_imports(ids: Collection[Any]) -> None:
    """Before the project's lock, as a running import takes the two."""
    list(Import.objects.filter(pk__in=ids).order_by("pk").select_for_update().values("pk"))


def rewrite_rows(rewriter: Rewriter, rows: QuerySet[Any]) -> list[tuple[Row, Row]]:
    """Each row that held the text, as it was, and what was changed in it."""
    model, changed = rows.model, []
    for row in read_rows(table_of(model), rows.select_for_update(of=["self"], no_key=True)):
        if changes := rewriter.changes(model, row):
            changed.append((row, changes))
            _store(model, row["pk"], changes)
    return changed


def _store(model: type[Model], pk: Any, changes: Row) -> None:
    stored = model._base_manager.filter(pk=pk)
    if model is AccountLink:  # It would make an account for an address that does not exist.
        stored.delete()
        return
    if model is Cue and "text" in changes:  # The rest of its words would find the wrong things.
        erase_cue_text(Cue.objects.get(pk=pk), timezone.now())
        changes = changes | {"text": ""}
    stored.update(**changes)


def rewrite_hits(actor: Actor, rewriter: Rewriter, hits: Iterable[Hit]) -> None:
    by_model = defaultdict(list)
    for hit in hits:
        by_model[hit.model].append(hit)
    for model, own in by_model.items():
        for batch in batches(own, _ROWS_AT_ONCE):
            with transaction.atomic():
                if model in _OF_ALERTS:
                    lock_alerts(actor.project.pk)
                elif model in _OF_IMPORTS:
                    lock_imports({hit.keys.get("batch_id", hit.pk) for hit in batch})
                elif model not in _LOGS:
                    lock_project(actor.project.pk)
                rewrite_rows(rewriter, model._base_manager.filter(pk__in=[h.pk for h in batch]))
