from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.edits import check_unopposed
from foundation.errors import Invalid
from foundation.lookup import find
from foundation.pages import refused, saved
from foundation.pagination import paginate
from foundation.schema import parse_form
from incidents.alerts import actions, queries, sources
from incidents.alerts.authentication import GRAFANA_TIMESTAMP
from incidents.models import Opens, Sender

SOURCES = "alerts/sources.html"


@project_page()
def alert_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = parse_form(queries.AlertQuery, request.GET)
    page = paginate(queries.filter_alerts(actor, query), query, queries.present_alerts)
    return render(request, "alerts/list.html", {"page": page, "query": query})


@project_page()
def alert_page(request: HttpRequest, actor: Actor, alert_id: UUID) -> HttpResponse:
    return render(request, "alerts/alert.html", {"alert": queries.get_alert(actor, alert_id)})


@project_page(Right.WRITE)
@require_POST
def investigate(request: HttpRequest, actor: Actor, alert_id: UUID) -> HttpResponse:
    incident = actions.investigate(actor, alert_id)
    onward = "incident-closeout" if "closeout" in request.POST else "incident"
    return HttpResponseRedirect(page_url(actor, onward, incident.number))


@project_page(Right.WRITE)
@require_POST
def resolve(request: HttpRequest, actor: Actor, alert_id: UUID) -> HttpResponse:
    actions.resolve_alert(actor, alert_id)
    return saved(request, "Marked as resolved.", page_url(actor, "alert", alert_id))


def _sources_context(actor: Actor, **more: Any) -> dict[str, Any]:
    return {
        "sources": [sources.present_source(source) for source in sources.sources_of(actor)],
        "senders": Sender.choices,
        "openings": Opens.choices,
        "timestamp_header": GRAFANA_TIMESTAMP,
        **more,
    }


@project_page(Right.ADMIN)
@never_cache
def source_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":
        return render(request, SOURCES, _sources_context(actor))
    try:
        issued = sources.create_source(actor, parse_form(sources.NewSource, request.POST))
    except Invalid as problem:
        return refused(request, problem, SOURCES, _sources_context(actor))
    return render(request, SOURCES, _sources_context(actor, issued=issued))


@project_page(Right.ADMIN)
@require_POST
@never_cache
def source_secret(request: HttpRequest, actor: Actor, source_id: UUID) -> HttpResponse:
    try:
        issued = sources.set_secret(actor, source_id, parse_form(sources.NewSecret, request.POST))
    except Invalid as problem:
        return refused(request, problem, SOURCES, _sources_context(actor))
    if issued.secret:
        return render(request, SOURCES, _sources_context(actor, issued=issued))
    return saved(request, "The secret was saved.", page_url(actor, "alert-sources"))


@project_page(Right.ADMIN)
@require_POST
def source_edit(request: HttpRequest, actor: Actor, source_id: UUID) -> HttpResponse:
    source = find(sources.sources_of(actor), source_id, "source")
    check_unopposed(request.POST, opens_investigation=source.opens_investigation)
    sources.edit_source(actor, source_id, parse_form(sources.SourceEdit, request.POST))
    return saved(request, "Saved.", page_url(actor, "alert-sources"))


@project_page(Right.ADMIN)
@require_POST
def source_delete(request: HttpRequest, actor: Actor, source_id: UUID) -> HttpResponse:
    name = sources.delete_source(actor, source_id).name
    return saved(request, f"“{name}” was removed.", page_url(actor, "alert-sources"))


urlpatterns = [
    path("alerts/", alert_list, name="alerts"),
    path("alerts/<uuid:alert_id>/", alert_page, name="alert"),
    path("alerts/<uuid:alert_id>/investigate/", investigate, name="alert-investigate"),
    path("alerts/<uuid:alert_id>/resolve/", resolve, name="alert-resolve"),
    path("settings/alerts/", source_list, name="alert-sources"),
    path("settings/alerts/<uuid:source_id>/", source_edit, name="alert-source-edit"),
    path("settings/alerts/<uuid:source_id>/secret/", source_secret, name="alert-source-secret"),
    path("settings/alerts/<uuid:source_id>/delete/", source_delete, name="alert-source-delete"),
]
