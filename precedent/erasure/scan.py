"""Finds the rows that hold a text. It only reads, and takes no lock."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet, UUIDField

from accounts.models import Project
from memory.models import Access, Passage, RowRevision, ThreadRevision
from precedent.deletion.tables import quoted
from precedent.erasure.replies import PlaceExcerpt
from precedent.erasure.tables import Table, text_tables
from precedent.erasure.values import Rewriter, Row

T = TypeVar("T")

_READ_AT_ONCE = 500
_AROUND = 60  # characters
_SPACE = re.compile(r"\s+")
_ESCAPES = (r"%[0-9a-f]{2}", r"\\u[0-9a-f]{4}", r"&#?\w+;")
_ALSO_READ: dict[type[Model], tuple[str, ...]] = {
    Access: ("memory_ids", "thread_ids"),
    RowRevision: ("model", "key"),
    ThreadRevision: ("model",),
}


@dataclass(frozen=True)
class Hit:
    model: type[Model]
    pk: Any
    # Its columns that lead to other rows.
    keys: Row
    excerpt: PlaceExcerpt


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def table_of(model: type[Model]) -> Table:
    return next(table for table in text_tables() if table.model is model)


def scan(project: Project, rewriter: Rewriter) -> list[Hit]:
    """Passages are left out: they repeat facts and titles, and are made again from those."""
    tables = [table for table in text_tables() if table.model is not Passage]
    found = (hit for table in tables for hit in scan_table(project, rewriter, table))
    # A table may lead to its project in two ways.
    return list({(hit.model, hit.pk): hit for hit in found}.values())


def scan_table(project: Project, rewriter: Rewriter, table: Table) -> list[Hit]:
    return hits_among(rewriter, table, _suspects(project, rewriter.eraser.clues, table))


def hits_among(rewriter: Rewriter, table: Table, pks: Sequence[Any]) -> list[Hit]:
    texts = {column.attname for column in table.columns}
    return [
        Hit(
            table.model,
            row["pk"],
            {name: value for name, value in row.items() if name not in texts},
            excerpt_of(rewriter),
        )
        for batch in batches(pks, _READ_AT_ONCE)
        for row in read_rows(table, table.model._base_manager.filter(pk__in=batch))
        if rewriter.changes(table.model, row)
    ]


def read_rows(table: Table, rows: QuerySet[Any]) -> list[Row]:
    model = table.model
    keys = [f for f in model._meta.local_concrete_fields if f.is_relation or type(f) is UUIDField]
    names = [column.attname for column in (*table.columns, *keys)]
    return list(rows.order_by("pk").values("pk", *names, *_ALSO_READ.get(model, ())))


def excerpt_of(rewriter: Rewriter) -> PlaceExcerpt:
    text, (start, end) = rewriter.last_found
    first, last = max(start - _AROUND, 0), end + _AROUND
    return PlaceExcerpt(
        before="…" * (first > 0) + _SPACE.sub(" ", text[first:start]),
        found=text[start:end],
        after=_SPACE.sub(" ", text[end:last]) + "…" * (last < len(text)),
    )


def _suspects(project: Project, clues: list[str], table: Table) -> list[Any]:
    """The database rules out what is plain ASCII, without escapes and without a clue."""
    columns = ", ".join(f"{quoted(column.column)}::text" for column in table.columns)
    pattern = "|".join([*filter(str.isascii, clues), *_ESCAPES])
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT id FROM (
                SELECT {quoted(table.model._meta.pk.column)}, concat_ws(' ', {columns})
                {table.rows.source} OFFSET 0
            ) AS own (id, text)
            WHERE octet_length(text) > length(text) OR text ~* %s
            """,
            [project.pk, pattern],
        )
        return [pk for (pk,) in cursor.fetchall()]
