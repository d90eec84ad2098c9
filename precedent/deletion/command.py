"""`precedent admin delete-project`. At a terminal it asks for what the flags leave out."""

import os
import sys
from pathlib import Path

from accounts.actor import Actor, Right
from accounts.log.entries import OPERATOR, record
from accounts.log.events import Event
from accounts.models import Project
from foundation.errors import Invalid, NotFound
from foundation.schema import parse
from incidents.export.project_file import write_project
from precedent.deletion.actions import ProjectDeletion, contents_of, delete_project
from precedent.stack.console import say


def delete_by_slug(slug: str, confirm: str | None, export: Path | None) -> None:
    project = Project.objects.filter(slug=slug).first()
    if project is None:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
        raise NotFound(f"No project has the address /p/{slug}/. There are: {known or 'none'}.")
    actor = Actor(project, Right.ADMIN, OPERATOR.name, channel=OPERATOR.channel)
    if confirm is None:
        held = contents_of(project)
        say(f"“{held.name}” holds {held.incidents:,} incidents and {held.facts:,} facts.")
        if not sys.stdin.isatty():
            raise Invalid("Give its name with --confirm, and keep a copy with --export FILE.")
        if not export and (answer := _ask("File to export it to first (blank for none): ")):
            export = Path(answer).expanduser()
        confirm = _ask("This cannot be undone. Type the project's name to delete it: ")
    if export:
        _export(actor, export)
    deleted = delete_project(actor, parse(ProjectDeletion, {"confirm": confirm}))
    say(f"Deleted “{deleted.name}”.")


def _ask(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _export(actor: Actor, path: Path) -> None:
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            write_project(actor, file)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}. Nothing was deleted.") from None
    record(actor, Event.EXPORTED, "The whole project")
    say(f"Exported it to {path}.")
