from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from memory.facts.schemas import Reason
from precedent.erasure.actions import erase_text
from precedent.erasure.purge import purge_fact
from precedent.erasure.replies import Erasure, Purged
from precedent.erasure.schemas import NewErasure


# A stored reply would keep the text, and its transaction the project's lock. A repeat does no harm.
@endpoint(Right.ADMIN, replayable=False)
def erase(actor: Actor, body: NewErasure) -> Erasure:
    """List every place that holds a text; with `confirm`, erase it there. There is no undo."""
    return erase_text(actor, body)


@endpoint(Right.ADMIN)
def purge(actor: Actor, body: Reason, memory_id: UUID) -> Purged:
    """Erase a fact with its history and its own copies, and name what still holds its words."""
    return purge_fact(actor, memory_id, body.reason).value


urlpatterns = [
    path("erasures/", resource(post=erase)),
    path("memories/<uuid:memory_id>/purge/", resource(post=purge)),
]
