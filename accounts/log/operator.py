"""The administration log, for the operator's commands."""

from typing import IO

from django.db import connection

from accounts.log.entries import OPERATOR, record
from accounts.log.events import Event
from accounts.log.queries import as_rows, entries_on_server
from accounts.models import AdminLogEntry, Project
from foundation.spreadsheets import write_csv


def record_command(event: Event, detail: str) -> None:
    """A backup holds every project, so all their admins see it. Other commands are the server's."""
    # A database from an earlier release has no log until it is upgraded.
    if AdminLogEntry._meta.db_table in connection.introspection.table_names():
        projects = () if event == Event.COMMAND_RUN else Project.objects.only("pk")
        record(OPERATOR, event, detail, to=projects)


def write_log(slug: str | None, file: IO[bytes]) -> None:
    entries = entries_on_server(slug)
    record_command(Event.COMMAND_RUN, f"log --project {slug}" if slug else "log")
    write_csv(file, as_rows(entries, place="Project or organisation"))
