"""The one door to the pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from accounts.actor import Actor, Right, actor_for_user
from accounts.gate.refusals import lead_back
from accounts.gate.repeats import act_once
from accounts.gate.requirements import requirement_page
from accounts.models import Project
from foundation.admission import admit_writer
from foundation.done import Done
from foundation.errors import Problem
from foundation.pages import redaction_note, saved
from foundation.scrubbing import taking_in

View = Callable[..., HttpResponseBase]


def page_url(actor: Actor, name: str, *args: object) -> str:
    return reverse(name, args=[actor.project.slug, *args])


def page_address(actor: Actor, name: str, *args: object) -> str:
    """For a link that is followed from outside the site."""
    return settings.PUBLIC_URL + page_url(actor, name, *args)


def done_page(
    request: HttpRequest, actor: Actor, done: Done[object], text: str, to: str
) -> HttpResponse:
    """Ends a form with what was redacted, and an offer to undo its change."""
    if not done.changed:
        return saved(request, "Nothing was changed.", to)
    undo = page_url(actor, "undo", done.change_id)
    return saved(request, text + redaction_note(done.redacted), to, undo=undo)


def _always(request: HttpRequest) -> bool:
    return True


def only_reads(request: HttpRequest) -> bool:
    return False


def site_page(view: View, acts: Callable[[HttpRequest], bool] = _always) -> View:
    """For any page: a form acts once, and a refusal that the view leaves leads back to its page.

    `acts` tells a POST that stores something from one that only reads, which is not remembered.
    """

    @wraps(view)
    def page(request: HttpRequest, **path: Any) -> HttpResponseBase:
        try:
            if request.method == "POST" and acts(request):
                return act_once(request, lambda: view(request, **path))
            return view(request, **path)
        except Problem as problem:
            return lead_back(request, problem)

    page.is_page = True  # type: ignore[attr-defined]
    return page


def project_page(
    right: Right = Right.READ, *, acts: Callable[[HttpRequest], bool] = _always
) -> Callable[[View], View]:
    """Turns `view(request, actor, **path)` into a `site_page` for a URL under /p/<project>/.

    Outsiders get a 404, and a session that lacks what the organisation requires its next step.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, project: str, **path: Any) -> HttpResponseBase:
            found = Project.objects.select_related("organisation").filter(slug=project).first()
            actor = found and actor_for_user(cast(User, request.user), found)
            if not actor:
                raise Http404
            if next_step := requirement_page(request, actor.project.organisation):
                return next_step
            request.actor = actor  # type: ignore[attr-defined]
            actor.require(right)
            if request.method == "POST" and acts(request):
                admit_writer(request, actor.project.pk)
            with taking_in(actor.project.masks):
                response = view(request, actor, **path)
            # Signing in again can lead back to the address that a form was posting to.
            return (
                render(request, "405.html", status=405) if response.status_code == 405 else response
            )

        # A repeat is answered before the rights are checked: the form may have taken them away.
        page = login_required(site_page(guarded, acts))
        page.right = right  # type: ignore[attr-defined]
        return page

    return decorate
