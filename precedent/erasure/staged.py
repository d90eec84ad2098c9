"""A purged fact's copy in an import that has not been filed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from incidents.models import ImportFile, ImportItem
from memory.models import Memory, Revision
from memory.text.eraser import PURGED
from memory.trace.own_copies import without
from memory.trace.purge import Source
from precedent.erasure.vocabulary import our_words


def staged_copies(own: Sequence[Memory], history: list[Revision]) -> QuerySet[ImportItem]:
    """Only those of its own incident or runbook."""
    threads = {old.thread_id for old in history if old.thread_id}
    about = Q(incident__in=threads) | Q(runbook__in=[fact.pk for fact in own])
    return ImportItem.objects.filter(about, content__isnull=False)


def purge_staged(items: QuerySet[ImportItem], sources: list[Source], wordings: set[str]) -> None:
    cuts: dict[UUID | None, Callable[[str], str]] = {each.thread_id: each.cut for each in sources}
    for item in items:
        cut = cuts.get(item.incident_id) or partial(without, wordings, ())
        gone = [cell for cell in item.content.get("cells", {}).values() if cut(cell) != cell]
        item.content, item.corrections = _within([item.content, item.corrections], cut)
        item.save(update_fields=["content", "corrections"])
        _purge_examples(item.file, gone)


def _purge_examples(file: ImportFile, cells: list[str]) -> None:
    """A table's preview shows the start of each column's first cell."""
    for column in file.columns:
        start = " ".join(column["example"].removesuffix("…").split())
        if start and any(" ".join(cell.split()).startswith(start) for cell in cells):
            column["example"] = PURGED
            file.save(update_fields=["columns"])


def _within(value: Any, cut: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _within(item, cut) for key, item in value.items()}
    if isinstance(value, list):
        return [_within(item, cut) for item in value]
    return cut(value) if isinstance(value, str) and value not in our_words() else value
