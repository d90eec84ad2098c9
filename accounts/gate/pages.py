"""The one door to a project's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from accounts.actor import Actor, Right, actor_for_user
from accounts.models import Project
from foundation.done import Done
from foundation.errors import Problem
from foundation.pages import problem_page, redaction_note, saved

View = Callable[..., HttpResponseBase]


def page_url(actor: Actor, name: str, *args: object) -> str:
    return reverse(name, args=[actor.project.slug, *args])


def done_page(
    request: HttpRequest, actor: Actor, done: Done[object], text: str, to: str
) -> HttpResponse:
    """Ends a form with what was redacted, and an offer to undo its change."""
    if not done.changed:
        return saved(request, "Nothing was changed.", to)
    undo = page_url(actor, "undo", done.change_id)
    return saved(request, text + redaction_note(done.redacted), to, undo=undo)


def project_page(right: Right = Right.READ) -> Callable[[View], View]:
    """Turns `view(request, actor, **path)` into a view for a URL under /p/<project>/.

    Outsiders get a 404. A refusal that the view does not handle is shown on an error page.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, project: str, **path: Any) -> HttpResponseBase:
            found = Project.objects.select_related("organisation").filter(slug=project).first()
            actor = found and actor_for_user(cast(User, request.user), found)
            if not actor:
                raise Http404
            request.actor = actor  # type: ignore[attr-defined]
            try:
                actor.require(right)
                response = view(request, actor, **path)
            except Problem as problem:
                return problem_page(request, problem)
            # Signing in again can lead back to the address that a form was posting to.
            return (
                render(request, "405.html", status=405) if response.status_code == 405 else response
            )

        page = login_required(guarded)
        page.right = right  # type: ignore[attr-defined]
        return page

    return decorate
