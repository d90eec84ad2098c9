from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from incidents.export import downloads
from incidents.export.downloads import Download
from incidents.record.queries import IncidentQuery
from incidents.runbooks.schemas import RunbookQuery
from memory.facts.filters import FactFilter


@endpoint(Right.READ, media_type=downloads.JSON_LINES)
def project(actor: Actor) -> Download:
    """Export the project with its history, as JSON Lines that an empty project can import."""
    return downloads.project(actor)


@endpoint(Right.READ, media_type=downloads.ZIP)
def incidents_zip(actor: Actor, query: IncidentQuery) -> Download:
    """Export incidents as a zip of Markdown files: all that match, unless `limit` is given."""
    return downloads.incidents_zip(actor, query)


@endpoint(Right.READ, media_type=downloads.ZIP)
def runbooks_zip(actor: Actor, query: RunbookQuery) -> Download:
    """Export runbooks as a zip of Markdown files: all that match, unless `limit` is given."""
    return downloads.runbooks_zip(actor, query)


@endpoint(Right.READ, media_type=downloads.CSV)
def incidents_csv(actor: Actor, query: IncidentQuery) -> Download:
    """Export incidents as CSV: all that match, unless `limit` is given."""
    return downloads.incidents_csv(actor, query)


@endpoint(Right.READ, media_type=downloads.CSV)
def facts_csv(actor: Actor, query: FactFilter) -> Download:
    """Export the facts that match as CSV."""
    return downloads.facts_csv(actor, query)


@endpoint(Right.READ, media_type=downloads.MARKDOWN)
def incident(actor: Actor, incident_id: str) -> Download:
    """Export one incident as Markdown."""
    return downloads.incident(actor, incident_id)


urlpatterns = [
    path("export/", resource(get=project)),
    path("export/incidents.zip", resource(get=incidents_zip)),
    path("export/incidents.csv", resource(get=incidents_csv)),
    path("export/runbooks.zip", resource(get=runbooks_zip)),
    path("export/facts.csv", resource(get=facts_csv)),
    path("incidents/<str:incident_id>/markdown/", resource(get=incident)),
]
