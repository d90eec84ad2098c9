"""A project as JSON Lines: a header, one line for each row, and a line that counts them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from pydantic_core import to_jsonable_python

from accounts.actor import Actor
from incidents.export.catalogue import EXPORTED, Table
from incidents.export.formats import EXPORT, EXPORT_VERSION
from incidents.export.screening import Screen
from memory.access_log import log_read

END = "end"


def write_project(actor: Actor, file: IO[bytes]) -> None:
    """Nothing here names the time or the server, so one project always gives the same bytes."""

    def write(line: dict[str, Any]) -> None:
        file.write(json.dumps(line, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")

    log_read(actor, "export project", [])
    write(
        {
            "format": EXPORT,
            "version": EXPORT_VERSION,
            "repository_url": actor.project.repository_url,
        }
    )
    counts = {}
    with one_moment():
        ids: set[str] = set()
        screen = Screen(actor)
        for table in EXPORTED:
            counts[table.name] = 0
            for fields in filter(None, (screen.passed(table, row) for row in _lines(actor, table))):
                # A link to another project's incident would lead nowhere.
                if all(fields[name] in ids for name in table.loose_keys):
                    write({"type": table.name, "fields": fields})
                    ids.add(fields.get("id", ""))
                    counts[table.name] += 1
    write({"type": END, "counts": {name: count for name, count in counts.items() if count}})


@contextmanager
def one_moment() -> Iterator[None]:
    """Every query inside sees the same state, and no writer has to wait."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield


def _lines(actor: Actor, table: Table) -> Iterator[dict[str, Any]]:
    # A person is known to another server by their address.
    lookups = [
        f"{c.name}__email" if c.related_model is User else n for n, c in table.columns.items()
    ]
    blanks = [_blank(column) for column in table.columns.values()]
    for row in table.rows(actor.project).values_list(*lookups).iterator(chunk_size=1000):
        cells = zip(table.columns, row, blanks, strict=True)
        yield to_jsonable_python({name: value for name, value, blank in cells if value != blank})


def _blank(column: Any) -> object:
    """The empty default that a line may leave out; for other columns, something never equal."""
    if column.has_default() or column.null:
        return object() if column.get_default() else column.get_default()
    return object()
