"""The five short routes that agents use with nothing but curl."""

from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from incidents.api import facts
from incidents.recall.api import search
from memory.facts.schemas import FactEdit


class ShortUpdate(FactEdit):
    memory_id: UUID


@endpoint(Right.WRITE)
def update(actor: Actor, body: ShortUpdate) -> facts.EditedMemory:
    """Correct a fact."""
    edit = FactEdit.model_construct(**body.given(*FactEdit.model_fields))
    return facts.edit(actor, edit, body.memory_id)


urlpatterns = [
    path("add", resource(post=facts.add)),
    path("search", resource(post=search)),
    path("list", resource(get=facts.list_facts)),
    path("update", resource(put=update)),
    path("delete/<uuid:memory_id>", resource(delete=facts.delete)),
    path("delete", resource(delete=facts.delete_matching)),
]
