from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, paginate
from memory.learning.actions import erase_cue, forget_cue
from memory.learning.queries import CueOut, CueQuery, filter_cues


class ForgottenCue(CueOut):
    change_id: UUID


@endpoint(Right.READ)
def list_cues(actor: Actor, query: CueQuery) -> Page[CueOut]:
    """What search has learned: words that find a record, or no longer do. The latest first."""
    cues = filter_cues(actor, query)
    return paginate(cues, query, lambda page: [CueOut.model_validate(cue) for cue in page])


@endpoint(Right.WRITE)
def forget(actor: Actor, cue_id: UUID) -> ForgottenCue:
    """Stop using a cue. The change can be undone."""
    done = forget_cue(actor, cue_id)
    return ForgottenCue(**vars(CueOut.model_validate(done.value)), change_id=done.change_id)


@endpoint(Right.ADMIN)
def erase(actor: Actor, cue_id: UUID) -> CueOut:
    """Erase a cue's words. There is no undo."""
    return CueOut.model_validate(erase_cue(actor, cue_id))


urlpatterns = [
    path("cues/", resource(get=list_cues)),
    path("cues/<uuid:cue_id>/", resource(delete=forget)),
    path("cues/<uuid:cue_id>/erase/", resource(post=erase)),
]
