"""Every read of an import starts here, from the actor's project."""

from uuid import UUID

from django.db.models import QuerySet

from accounts.actor import Actor, Right
from foundation.errors import NotFound
from foundation.lookup import find
from incidents.imports.schemas import ItemQuery
from incidents.models import Import, ImportItem
from memory.facts.screen import hidden_from


def imports_of(actor: Actor) -> QuerySet[Import]:
    """A report names files and titles, so one that brought a hidden incident is hidden whole."""
    imports = Import.objects.filter(project=actor.project).order_by("-created_at")
    if hidden := hidden_from(actor):
        return imports.exclude(
            pk__in=ImportItem.objects.filter(incident__in=hidden).values("batch")
        )
    return imports


def find_import(actor: Actor, import_id: UUID | str) -> Import:
    return find(imports_of(actor), import_id, "import")


def lock_import(actor: Actor, import_id: UUID | str) -> Import:
    """For writing. The worker takes the same lock for each slice."""
    actor.require(Right.WRITE)
    return find(imports_of(actor).select_for_update(), import_id, "import")


def items_of(batch: Import, query: ItemQuery) -> QuerySet[ImportItem]:
    items = batch.items.select_related("file", "incident", "incident__service", "runbook__fact")
    items = items.order_by("id")
    items = items.exclude(file__format="export").defer("incident__filed_text")
    return items.filter(outcome__in=query.outcome) if query.outcome else items


def find_item(batch: Import, item_id: int) -> ImportItem:
    if item_id >= 2**63 or not (item := items_of(batch, ItemQuery()).filter(pk=item_id).first()):
        raise NotFound("No such item.")
    return item
