"""Quick ways in and out of the database, for the few queries that every search and write makes.

The ORM spends about a millisecond building each statement for a wide table, and as long again on
every twenty rows. Here a statement is built once. Use the ORM everywhere else.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Field, Model
from pydantic_core import to_json

M = TypeVar("M", bound=Model)


def insert_rows(rows: Sequence[M], *, or_update: tuple[str, ...] = ()) -> None:
    """Like `bulk_create`, with the rows sent as one JSON value.

    Where a row's id is taken, the columns in `or_update` are overwritten.
    """
    if not rows:
        return
    sql, names = _insert_statement(type(rows[0]), or_update)
    values = [{name: getattr(row, name) for name in names} for row in rows]
    with connection.cursor() as cursor:
        cursor.execute(sql, [to_json(values).decode()])
        for row, (pk,) in zip(rows, cursor.fetchall(), strict=True):
            row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


@cache
def _insert_statement(model: type[Model], or_update: tuple[str, ...]) -> tuple[str, list[str]]:
    quote = connection.ops.quote_name
    table, pk = quote(model._meta.db_table), quote(model._meta.pk.attname)
    names = [field.attname for field in model._meta.concrete_fields if not field.db_returning]
    columns = ", ".join(map(quote, names))
    changes = ", ".join(f"{name} = excluded.{name}" for name in map(quote, or_update))
    sql = f"""
        INSERT INTO {table} ({columns})
        SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s)
        {f"ON CONFLICT ({pk}) DO UPDATE SET {changes}" if changes else ""} RETURNING {pk}
    """
    return sql, names
