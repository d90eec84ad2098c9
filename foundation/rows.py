"""Quick ways in and out of the database, for the few queries that every search and write makes.

The ORM spends about a millisecond building each statement for a wide table. Here a statement is
built once, and planned once. Use the ORM everywhere else.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model
from django.db.models.base import ModelState
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.errors import PipelineAborted
from pydantic_core import from_json, to_json

M = TypeVar("M", bound=Model)
Row = tuple[Any, ...]


class _JsonbLoader(Loader):
    format = psycopg.pq.Format.BINARY

    def load(self, data: Buffer) -> Any:
        return from_json(bytes(data[1:]))  # The first byte is the format's version.


def fetch(sql: str, *parameters: object) -> list[Row]:
    """Run a statement that PostgreSQL plans once for each connection, and return its rows."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    with database.wrap_database_errors:
        cursor = _kept_cursor(database.connection)
        wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
        wrap(cursor).execute(sql, parameters)
        return [] if cursor.rownumber is None else cursor.fetchall()


@contextmanager
def without_waiting() -> Iterator[None]:
    """PostgreSQL runs the writes made inside while Python goes on. They commit at the end.

    Nothing can be read inside.
    """
    connection.ensure_connection()
    # A statement is aborted only after an earlier one has raised its error.
    with (
        connection.wrap_database_errors,
        suppress(PipelineAborted),
        connection.connection.pipeline(),
    ):
        yield


def _kept_cursor(owner: Any) -> psycopg.Cursor[Row]:
    """One for each connection, since making it takes longer than a simple statement does."""
    if not hasattr(owner, "binary_cursor"):
        owner.binary_cursor = cursor = psycopg.Cursor(owner)
        cursor.format = psycopg.pq.Format.BINARY
        cursor.adapters.register_loader("jsonb", _JsonbLoader)
    return owner.binary_cursor


def id_array(ids: Iterable[object]) -> str:
    """Numbers or UUIDs as a parameter for `= ANY(%s)`. The driver is slow to adapt a list."""
    return "{" + ",".join([each.hex if isinstance(each, UUID) else str(each) for each in ids]) + "}"


class Reader(Generic[M]):
    """Reads a model, with its `related` rows, by a condition in SQL.

    Rows that share a related row share its instance. Fields are taken as the driver gives them.
    """

    def __init__(
        self, model: type[M], related: Sequence[str] = (), defer: Sequence[str] = ()
    ) -> None:
        self._model, self._related, self._defer = model, related, defer

    def where(self, condition: str, *parameters: object, preamble: str = "") -> list[M]:
        """`preamble` is a WITH clause, whose parameters come first."""
        select, own, others = self._plan
        shared: dict[object, Model] = {}
        found = []
        for row in fetch(f"{preamble} {select} WHERE {condition}", *parameters):
            instance = own.build(row)
            for key, part in others:
                if (pk := getattr(instance, key.attname)) is not None:
                    if (key.name, pk) not in shared:
                        shared[key.name, pk] = part.build(row)
                    attach(instance, **{key.name: shared[key.name, pk]})
            found.append(instance)
        return found

    @cached_property
    def _plan(self) -> tuple[str, "_Part", list[tuple[Any, "_Part"]]]:
        columns: list[str] = []

        def part(model: Any) -> _Part:
            fields = [f for f in model._meta.concrete_fields if f.name not in self._defer]
            place = slice(len(columns), len(columns) + len(fields))
            columns.extend(_column(field) for field in fields)
            return _Part(model, [field.attname for field in fields], place)

        meta: Any = self._model._meta
        keys = [meta.get_field(name) for name in self._related]
        own, others = part(self._model), [(key, part(key.related_model)) for key in keys]
        joins = [
            f"{how} {key.related_model._meta.db_table} "
            f"ON {_column(key)} = {_column(key.target_field)}"
            for how, some in (("JOIN", meta.parents.values()), ("LEFT JOIN", keys))
            for key in some
        ]
        return f"SELECT {', '.join(columns)} FROM {meta.db_table} {' '.join(joins)}", own, others


class _Part(NamedTuple):
    """One model's columns in a row."""

    model: type[Model]
    names: list[str]
    place: slice

    def build(self, row: Row) -> Any:
        # As unpickling does it. With `from_db`, a recall misses its speed target.
        instance = self.model.__new__(self.model)
        vars(instance).update(zip(self.names, row[self.place], strict=True), _state=ModelState())
        instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
        return instance


def attach(instance: Model, **related: Model) -> None:
    """Give a row the related rows that its keys already name, without assignment's checks."""
    instance._state.fields_cache.update(related)


def _column(field: Any) -> str:
    return f'{field.model._meta.db_table}."{field.column}"'


def insert_rows(rows: Sequence[M], *, or_update: tuple[str, ...] = ()) -> None:
    """Like `bulk_create`, with the rows sent as one JSON value.

    Where a row's id is taken, the columns in `or_update` are overwritten.
    """
    if not rows:
        return
    sql, names = _insert_statement(type(rows[0]), or_update)
    values = [{name: getattr(row, name) for name in names} for row in rows]
    numbered = fetch(sql, to_json(values).decode())
    for row, (pk,) in zip(rows, numbered or [(row.pk,) for row in rows], strict=True):
        row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


@cache
def _insert_statement(model: type[Model], or_update: tuple[str, ...]) -> tuple[str, list[str]]:
    quote = connection.ops.quote_name
    table, pk = quote(model._meta.db_table), quote(model._meta.pk.attname)
    fields: Iterable[Any] = model._meta.concrete_fields
    names = [field.attname for field in fields if not field.db_returning]
    columns = ", ".join(map(quote, names))
    changes = ", ".join(f"{name} = excluded.{name}" for name in map(quote, or_update))
    sql = f"""
        INSERT INTO {table} ({columns})
        SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s)
        {f"ON CONFLICT ({pk}) DO UPDATE SET {changes}" if changes else ""}
        {"" if model._meta.pk.attname in names else f"RETURNING {pk}"}
    """
    return sql, names
