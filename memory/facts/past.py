"""The memory as it stood at an earlier time."""

from datetime import datetime
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from psycopg.sql import Literal

from foundation.rows import Reader
from memory.models import Memory, Revision
from memory.models.facts import FACT_COLUMNS


def revisions_at(moment: datetime) -> QuerySet[Revision]:
    """Each fact's last revision up to `moment`. The caller narrows it to a project."""
    earlier = Revision.objects.filter(at__lte=moment)
    later = earlier.filter(memory=OuterRef("memory"), number__gt=OuterRef("number"))
    return earlier.filter(~Exists(later))


def read_facts(
    reader: Reader[Memory], as_of: datetime | None, condition: str, *parameters: object
) -> list[Memory]:
    """Facts of the past are for reading, not for saving."""
    preamble, moments = facts_at(as_of)
    return reader.where(condition, *moments, *parameters, preamble=preamble)


def facts_at(moment: datetime | None) -> tuple[str, list[datetime]]:
    """A WITH clause under which `memory_memory` is the table of that time, and its parameters."""
    return (_past_table(), [moment, moment]) if moment else ("", [])


@cache
def _past_table() -> str:
    kept = {"id": "memory_id", "revision": "number"} | {name: f'"{name}"' for name in FACT_COLUMNS}

    def column(field: Any) -> str:
        value = kept.get(field.column) or Literal(field.get_default()).as_string()
        return f'{value}::{field.db_type(connection)} AS "{field.column}"'

    return f"""
        WITH memory_memory AS NOT MATERIALIZED (
            SELECT {", ".join(map(column, Memory._meta.concrete_fields))}
            FROM memory_revision AS one WHERE at <= %s AND NOT EXISTS (
                SELECT FROM memory_revision
                WHERE memory_id = one.memory_id AND number > one.number AND at <= %s
            )
        )
    """
