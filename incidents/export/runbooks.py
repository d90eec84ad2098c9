"""Runbooks as Markdown files that import back."""

import zipfile
from typing import IO

from django.utils.text import slugify
from pydantic_core import to_jsonable_python

from accounts.actor import Actor
from incidents.export.escaping import markdown_file
from incidents.runbooks.queries import filter_runbooks
from incidents.runbooks.replies import RunbookOut, present_runbook
from incidents.runbooks.schemas import RunbookQuery
from memory.access_log import log_read
from memory.text.runbooks import titled


def write_runbooks_zip(actor: Actor, query: RunbookQuery, file: IO[bytes]) -> None:
    runbooks = list(filter_runbooks(actor, query))[query.offset :]
    runbooks = runbooks[: query.limit] if "limit" in query.model_fields_set else runbooks
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for runbook in map(present_runbook, runbooks):
            name = f"{runbook.label}-{slugify(runbook.title)[:60].strip('-')}".rstrip("-")
            archive.writestr(f"{name}.md", _document(runbook))
    log_read(actor, "export runbooks", [runbook.fact for runbook in runbooks])


def _document(runbook: RunbookOut) -> str:
    properties = runbook.model_dump(include={"services", "alerts", "topics", "reviewed_at"})
    body = titled(runbook.title, runbook.text)
    return markdown_file(["type: runbook"], to_jsonable_python(properties), body)
