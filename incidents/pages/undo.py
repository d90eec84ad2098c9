"""The Undo button that follows a change made on a page."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.pages import saved
from memory.store.undo import undo_change


@project_page(Right.WRITE)
@require_POST
def undo(request: HttpRequest, actor: Actor, change_id: UUID) -> HttpResponse:
    undo_change(actor, change_id)
    back = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(back, request.get_host())
    return saved(request, "Undone.", back if is_ours else page_url(actor, "recall"))


urlpatterns = [path("changes/<uuid:change_id>/undo/", undo, name="undo")]
