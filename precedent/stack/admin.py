"""`precedent admin`: the operator's commands. They work whether or not the server is running."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import django
from django.core.management import call_command, execute_from_command_line
from django.db import DatabaseError, connection

from accounts.log.events import Event
from precedent import environment
from precedent.stack import backends, roles
from precedent.stack.address import Address
from precedent.stack.console import StackError, say
from precedent.stack.folder import DataFolder


def create_key(folder: DataFolder, args: Namespace) -> None:
    with application(folder):
        from accounts import provision

        key = provision.create_key(args.org, args.project, args.scope)
    print(key)


def reset_password(folder: DataFolder, args: Namespace) -> None:
    _require_installation(folder)
    with application(folder):
        from accounts.setup import reset_path

        path = reset_path(args.email)
    print(_link(folder, path))


def rescue_link(folder: DataFolder, args: Namespace) -> None:
    _require_installation(folder)
    with application(folder):
        from accounts.signin.rescue import rescue_path

        path = rescue_path()
    print(_link(folder, path))


def log(folder: DataFolder, args: Namespace) -> None:
    _require_installation(folder)
    result = sys.stdout.buffer
    with application(folder):
        from accounts.log.operator import write_log

        write_log(args.project, result)


def delete_project(folder: DataFolder, args: Namespace) -> None:
    _require_installation(folder)
    with application(folder):
        from precedent.deletion.command import delete_by_slug

        delete_by_slug(args.project, args.confirm, args.export)


def setup_link(folder: DataFolder, args: Namespace) -> None:
    with application(folder):
        from accounts.setup import setup_path

        if path := setup_path():
            _note(Event.COMMAND_RUN, "setup-link")
    if not path:
        raise StackError("Set-up is done. Use `precedent admin reset-password` to get back in.")
    print(_link(folder, path))


def migrate(folder: DataFolder, args: Namespace) -> None:
    with application(folder, may_upgrade=True):
        _note(Event.COMMAND_RUN, "migrate")
        if args.models:
            call_command("prepare_models")


def manage(folder: DataFolder, args: Namespace) -> None:
    with _django(folder):
        # Its name alone: the other arguments may be code, or hold a secret.
        _note(Event.COMMAND_RUN, " ".join(["manage", *args.arguments[:1]]))
        execute_from_command_line(["precedent admin manage", *args.arguments])


def backup(folder: DataFolder, args: Namespace) -> None:
    _require_installation(folder)
    with _django(folder):
        from precedent.maintenance.backup import write_backup

        path = write_backup(folder, args.file)
        _note(Event.BACKUP_MADE)
    print(path)


def restore(folder: DataFolder, args: Namespace) -> None:
    from precedent.maintenance.backup import open_backup

    with open_backup(args.file, folder.run) as saved, _django(folder):
        saved.restore(folder)
        made_at = f"{saved.manifest.made_at:%Y-%m-%d %H:%M} UTC"
        _note(Event.BACKUP_RESTORED, f"Made at {made_at}")
    say(f"Restored the backup of {made_at}.")


def run(folder: DataFolder, args: Namespace) -> None:
    """Become one of Precedent's processes, for a deployment that supervises them itself."""
    for name in ("DATABASE_URL", "REDIS_URL", "PRECEDENT_SECRET_KEY"):
        if not environment.text(name):
            raise StackError(f"Set {name}: every process of one installation must share it.")
    with application(folder):
        command = {
            "web": roles.web(Address(args.host, args.port), args.web_processes),
            "worker": roles.WORKER,
            "scheduler": roles.SCHEDULER,
        }[args.role]
    os.execv(command[0], command)


@contextmanager
def _django(folder: DataFolder) -> Iterator[bool]:
    backends.export_settings(folder)
    with backends.borrowed_database(folder) as alone:
        django.setup()
        try:
            yield alone
        finally:
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]


@contextmanager
def application(folder: DataFolder, may_upgrade: bool = False) -> Iterator[None]:
    """Django on a database that fits this release, with stdout kept for the result."""
    with _django(folder) as alone, redirect_stdout(sys.stderr):
        from precedent.maintenance.upgrade import upgrade_database

        # Others may be using a database that this command did not start.
        upgrade_database(only_if_empty=not (alone or may_upgrade))
        yield


def _note(event: Event, detail: str = "") -> None:
    """These commands are how a database is rescued, so they go on if it cannot be written to."""
    from accounts.log.operator import record_command

    try:
        record_command(event, detail)
    except DatabaseError as error:
        say(f"This could not be written to the administration log: {error}")


def _require_installation(folder: DataFolder) -> None:
    if not environment.text("DATABASE_URL") and not folder.postgres.exists():
        raise StackError(f"There is no database in {folder.path}. Check --data-dir.")


def _link(folder: DataFolder, path: str) -> str:
    from django.conf import settings

    server = folder.last_server()
    configured = environment.text("PRECEDENT_PUBLIC_URL")
    return (server.url if server and not configured else settings.PUBLIC_URL) + path
