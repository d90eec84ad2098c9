"""Each export as a response, for the API and the pages alike."""

from functools import partial
from uuid import UUID

from accounts.actor import Actor
from accounts.log.exports import logged_download
from foundation.downloads import CSV, ZIP, Download
from incidents.export import markdown, project_file, runbooks, spreadsheets
from incidents.record.queries import IncidentQuery
from incidents.runbooks.schemas import RunbookQuery
from memory.facts.filters import FactFilter

JSON_LINES, MARKDOWN = "application/x-ndjson", "text/markdown"


def project(actor: Actor) -> Download:
    write = partial(project_file.write_project, actor)
    return logged_download(
        actor, "The whole project", f"{actor.project.slug}.jsonl", JSON_LINES, write
    )


def incidents_zip(actor: Actor, query: IncidentQuery) -> Download:
    write = partial(markdown.write_markdown_zip, actor, query)
    return logged_download(
        actor, "Incidents, as Markdown", f"{actor.project.slug}-incidents.zip", ZIP, write
    )


def runbooks_zip(actor: Actor, query: RunbookQuery) -> Download:
    write = partial(runbooks.write_runbooks_zip, actor, query)
    return logged_download(actor, "Runbooks", f"{actor.project.slug}-runbooks.zip", ZIP, write)


def incidents_csv(actor: Actor, query: IncidentQuery) -> Download:
    write = partial(spreadsheets.write_incidents_csv, actor, query)
    return logged_download(
        actor, "Incidents, as CSV", f"{actor.project.slug}-incidents.csv", CSV, write
    )


def facts_csv(actor: Actor, filters: FactFilter) -> Download:
    write = partial(spreadsheets.write_facts_csv, actor, filters)
    return logged_download(actor, "Facts, as CSV", f"{actor.project.slug}-facts.csv", CSV, write)


def incident(actor: Actor, name: UUID | str | int) -> Download:
    file_name, text = markdown.incident_as_markdown(actor, name)
    # Not its number: an admin's key may read the log, yet not know of every incident.
    return logged_download(
        actor, "One incident", file_name, MARKDOWN, lambda file: file.write(text.encode())
    )
