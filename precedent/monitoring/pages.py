from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from accounts.actor import Actor, Right
from accounts.gate.pages import project_page
from foundation.pages import saved
from foundation.pagination import Paging
from foundation.schema import parse_form
from precedent.monitoring import status


@project_page()
@require_safe
def show(request: HttpRequest, actor: Actor) -> HttpResponse:
    paging = parse_form(Paging, request.GET)
    context = {
        "server": status.server_status(actor),
        "failed": status.failed_jobs(actor, paging) if actor.can_administer else None,
        "paging": paging,
    }
    return render(request, "status/status.html", context)


@project_page(Right.ADMIN)
@require_POST
def retry(request: HttpRequest, actor: Actor) -> HttpResponse:
    count = status.retry_failed(actor, parse_form(status.Retry, request.POST)).retried
    page = reverse("status", args=[actor.project.slug])
    return saved(request, f"{count} job{pluralize(count)} queued again.", page)


urlpatterns = [
    path("status/", show, name="status"),
    path("status/retry/", retry, name="status-retry"),
]
