"""The forms beside what search has learned about an incident or a fact."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.pages import saved
from incidents.record.queries import find_incident, merge_chain
from memory.learning.actions import erase_cue, forget_cue
from memory.learning.queries import CueQuery, filter_cues
from memory.models import Cue
from memory.search.index import MOST_CUES


def cues_to_show(actor: Actor, **about: UUID) -> list[Cue]:
    """An admin also sees the forgotten ones, whose words may need erasing."""
    query = CueQuery.model_validate({**about, "include_forgotten": actor.can_administer})
    return list(filter_cues(actor, query)[: 2 * MOST_CUES])


@project_page(Right.WRITE)
@require_POST
def forget(request: HttpRequest, actor: Actor, cue_id: UUID) -> HttpResponse:
    done = forget_cue(actor, cue_id)
    text = "Search has forgotten those words."
    return done_page(request, actor, done, text, _page_of(actor, done.value))


@project_page(Right.ADMIN)
@require_POST
def erase(request: HttpRequest, actor: Actor, cue_id: UUID) -> HttpResponse:
    text = "Erased. The search itself is still in the access log."
    return saved(request, text, _page_of(actor, erase_cue(actor, cue_id)))


def _page_of(actor: Actor, cue: Cue) -> str:
    if cue.thread_id is None:
        return page_url(actor, "fact", cue.memory_id)
    named = find_incident(actor, cue.thread_id, include_deleted=True)
    return page_url(actor, "incident", merge_chain(actor, named)[-1].number)


urlpatterns = [
    path("cues/<uuid:cue_id>/forget/", forget, name="cue-forget"),
    path("cues/<uuid:cue_id>/erase/", erase, name="cue-erase"),
]
