"""Each export as a response, for the API and the pages alike."""

import tempfile
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import IO
from uuid import UUID

from asgiref.sync import sync_to_async
from django.http import FileResponse

from accounts.actor import Actor
from incidents.export import markdown, project_file, runbooks, spreadsheets
from incidents.record.queries import IncidentQuery
from incidents.runbooks.schemas import RunbookQuery
from memory.facts.filters import FactFilter

JSON_LINES, CSV, ZIP, MARKDOWN = (
    "application/x-ndjson",
    "text/csv",
    "application/zip",
    "text/markdown",
)


class Download(FileResponse):
    block_size = 256 * 1024

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # Under ASGI, Django would read the whole file into memory first.
        blocks = iter(self)
        while block := await sync_to_async(lambda: next(blocks, b""))():
            yield block


def _download(name: str, media_type: str, write: Callable[[IO[bytes]], object]) -> Download:
    """Written out first, so that a slow reader holds no transaction and a cut-off one can tell."""
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    write(file)
    file.seek(0)
    charset = "; charset=utf-8" if media_type != ZIP else ""
    return Download(file, as_attachment=True, filename=name, content_type=media_type + charset)


def project(actor: Actor) -> Download:
    return _download(
        f"{actor.project.slug}.jsonl", JSON_LINES, partial(project_file.write_project, actor)
    )


def incidents_zip(actor: Actor, query: IncidentQuery) -> Download:
    write = partial(markdown.write_markdown_zip, actor, query)
    return _download(f"{actor.project.slug}-incidents.zip", ZIP, write)


def runbooks_zip(actor: Actor, query: RunbookQuery) -> Download:
    write = partial(runbooks.write_runbooks_zip, actor, query)
    return _download(f"{actor.project.slug}-runbooks.zip", ZIP, write)


def incidents_csv(actor: Actor, query: IncidentQuery) -> Download:
    write = partial(spreadsheets.write_incidents_csv, actor, query)
    return _download(f"{actor.project.slug}-incidents.csv", CSV, write)


def facts_csv(actor: Actor, filters: FactFilter) -> Download:
    write = partial(spreadsheets.write_facts_csv, actor, filters)
    return _download(f"{actor.project.slug}-facts.csv", CSV, write)


def incident(actor: Actor, name: UUID | str | int) -> Download:
    file_name, text = markdown.incident_as_markdown(actor, name)
    return _download(file_name, MARKDOWN, lambda file: file.write(text.encode()))
