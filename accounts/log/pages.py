from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.pages import project_page
from accounts.log import queries
from accounts.log.events import Event
from foundation.downloads import Download
from foundation.errors import Invalid
from foundation.pages import date_filters
from foundation.schema import parse_form

TEMPLATE = "accounts/admin_log.html"
_LABELS = {event.value: event.label for event in sorted(Event)}


@project_page(Right.ADMIN)
def admin_log(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = {"form": request.GET, "events": list(_LABELS.items())}
    try:
        times = date_filters(request, "after", "before")
        query = parse_form(queries.AdminLogQuery, request.GET, **times)
    except Invalid as problem:
        return render(request, TEMPLATE, context | {"filter_problem": problem})
    page = queries.list_entries(actor, query)
    rows = [(_LABELS.get(entry.event, entry.event), entry) for entry in page.results]
    return render(request, TEMPLATE, context | {"page": page, "rows": rows, "query": query})


@project_page(Right.ADMIN)
def admin_log_csv(request: HttpRequest, actor: Actor) -> Download:
    times = date_filters(request, "after", "before")
    return queries.export_entries(actor, parse_form(queries.AdminLogFilter, request.GET, **times))


urlpatterns = [
    path("settings/log/", admin_log, name="admin-log"),
    path("settings/log.csv", admin_log_csv, name="admin-log-csv"),
]
