from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from accounts.log import queries
from accounts.log.queries import AdminLogEntryReply, AdminLogFilter, AdminLogQuery
from foundation.downloads import CSV, Download
from foundation.pagination import Page


@endpoint(Right.ADMIN)
def list_admin_log(actor: Actor, query: AdminLogQuery) -> Page[AdminLogEntryReply]:
    """The administration log, newest first."""
    return queries.list_entries(actor, query)


@endpoint(Right.ADMIN, media_type=CSV)
def export_admin_log(actor: Actor, query: AdminLogFilter) -> Download:
    """Export all entries of the administration log that match as CSV."""
    return queries.export_entries(actor, query)


urlpatterns = [
    path("admin-log/", resource(get=list_admin_log)),
    path("admin-log.csv", resource(get=export_admin_log)),
]
