"""Each export as a response, for the API and the pages alike."""

from functools import partial
from uuid import UUID

from accounts.actor import Actor
from accounts.log.entries import record
from accounts.log.events import Event
from foundation.downloads import CSV, ZIP, Download, Writer, download
from incidents.export import markdown, project_file, runbooks, spreadsheets
from incidents.record.queries import IncidentQuery
from incidents.runbooks.schemas import RunbookQuery
from memory.facts.filters import FactFilter

JSON_LINES, MARKDOWN = "application/x-ndjson", "text/markdown"


def _export(actor: Actor, what: str, name: str, media_type: str, write: Writer) -> Download:
    file = download(name, media_type, write)
    record(actor, Event.EXPORTED, what)
    return file


def project(actor: Actor) -> Download:
    write = partial(project_file.write_project, actor)
    return _export(actor, "The whole project", f"{actor.project.slug}.jsonl", JSON_LINES, write)


def incidents_zip(actor: Actor, query: IncidentQuery) -> Download:
    write = partial(markdown.write_markdown_zip, actor, query)
    return _export(
        actor, "Incidents, as Markdown", f"{actor.project.slug}-incidents.zip", ZIP, write
    )


def runbooks_zip(actor: Actor, query: RunbookQuery) -> Download:
    write = partial(runbooks.write_runbooks_zip, actor, query)
    return _export(actor, "Runbooks", f"{actor.project.slug}-runbooks.zip", ZIP, write)


def incidents_csv(actor: Actor, query: IncidentQuery) -> Download:
    write = partial(spreadsheets.write_incidents_csv, actor, query)
    return _export(actor, "Incidents, as CSV", f"{actor.project.slug}-incidents.csv", CSV, write)


def facts_csv(actor: Actor, filters: FactFilter) -> Download:
    write = partial(spreadsheets.write_facts_csv, actor, filters)
    return _export(actor, "Facts, as CSV", f"{actor.project.slug}-facts.csv", CSV, write)


def incident(actor: Actor, name: UUID | str | int) -> Download:
    file_name, text = markdown.incident_as_markdown(actor, name)
    # Not its number: an admin's key may read the log, yet not know of every incident.
    return _export(
        actor, "One incident", file_name, MARKDOWN, lambda file: file.write(text.encode())
    )
