from typing import TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet

from foundation.errors import NotFound

M = TypeVar("M", bound=Model)


def as_uuid(value: UUID | str) -> UUID | None:
    try:
        return value if isinstance(value, UUID) else UUID(value)
    except ValueError:
        return None


def find(rows: QuerySet[M], row_id: UUID | str, noun: str) -> M:
    """The row with this id in a project-scoped queryset. Foreign and missing look the same."""
    uuid = as_uuid(row_id)
    if uuid is None or (row := rows.filter(pk=uuid).first()) is None:
        raise NotFound(f"No such {noun}.")
    return row
