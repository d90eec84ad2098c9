from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from incidents.alerts import actions, queries, sources
from incidents.alerts.queries import AlertDetail, AlertOut, AlertQuery
from incidents.alerts.sources import IssuedSource, NewSecret, NewSource, SourceEdit, SourceOut


@endpoint(Right.READ)
def list_alerts(actor: Actor, query: AlertQuery) -> Page[AlertOut]:
    """Alerts with their precedents; those still firing come first."""
    return paginate(queries.filter_alerts(actor, query), query, queries.present_alerts)


@endpoint(Right.READ)
def get_alert(actor: Actor, alert_id: UUID) -> AlertDetail:
    """One alert, with the latest of what was folded into it."""
    return queries.get_alert(actor, alert_id)


@endpoint(Right.WRITE)
def investigate_alert(actor: Actor, alert_id: UUID) -> AlertDetail:
    """Open an investigation for an alert, or join the one that is open on its service."""
    actions.investigate(actor, alert_id)
    return queries.get_alert(actor, alert_id)


@endpoint(Right.WRITE)
def resolve_alert(actor: Actor, alert_id: UUID) -> AlertDetail:
    """End an alert whose sender will not. The sender is not told."""
    actions.resolve_alert(actor, alert_id)
    return queries.get_alert(actor, alert_id)


@endpoint(Right.ADMIN)
def list_alert_sources(actor: Actor, query: Paging) -> Page[SourceOut]:
    """The project's incoming webhooks."""
    rows = sources.sources_of(actor)
    return paginate(rows, query, lambda page: list(map(sources.present_source, page)))


@endpoint(Right.ADMIN, status=201, replayable=False)
def create_alert_source(actor: Actor, body: NewSource) -> IssuedSource:
    """Make an incoming webhook. Its secret is shown only now."""
    return sources.create_source(actor, body)


@endpoint(Right.ADMIN)
def edit_alert_source(actor: Actor, source_id: UUID, body: SourceEdit) -> SourceOut:
    """Rename a webhook, or choose which of its alerts open an investigation."""
    return sources.present_source(sources.edit_source(actor, source_id, body))


@endpoint(Right.ADMIN, replayable=False)
def set_alert_source_secret(actor: Actor, source_id: UUID, body: NewSecret) -> IssuedSource:
    """Replace a webhook's secret."""
    return sources.set_secret(actor, source_id, body)


@endpoint(Right.ADMIN)
def delete_alert_source(actor: Actor, source_id: UUID) -> SourceOut:
    """Remove a webhook. Its alerts stay."""
    return sources.delete_source(actor, source_id)


urlpatterns = [
    path("alerts/", resource(get=list_alerts)),
    path("alerts/<uuid:alert_id>/", resource(get=get_alert)),
    path("alerts/<uuid:alert_id>/investigate/", resource(post=investigate_alert)),
    path("alerts/<uuid:alert_id>/resolve/", resource(post=resolve_alert)),
    path("alert-sources/", resource(get=list_alert_sources, post=create_alert_source)),
    path(
        "alert-sources/<uuid:source_id>/",
        resource(patch=edit_alert_source, delete=delete_alert_source),
    ),
    path("alert-sources/<uuid:source_id>/secret/", resource(post=set_alert_source_secret)),
]
