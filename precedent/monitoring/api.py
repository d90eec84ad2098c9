from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging
from precedent.monitoring import status


@endpoint(Right.READ)
def get_status(actor: Actor) -> status.Status:
    """The server's health, backlog and warnings."""
    return status.server_status(actor)


@endpoint(Right.ADMIN)
def list_failed(actor: Actor, query: Paging) -> Page[status.FailedJob]:
    """Background work that failed for good, newest first."""
    return status.failed_jobs(actor, query)


@endpoint(Right.ADMIN)
def retry(actor: Actor, body: status.Retry) -> status.Retried:
    """Try failed background work again."""
    return status.retry_failed(actor, body)


urlpatterns = [
    path("status/", resource(get=get_status)),
    path("status/failed/", resource(get=list_failed)),
    path("status/retry/", resource(post=retry)),
]
