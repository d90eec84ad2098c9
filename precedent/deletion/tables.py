"""Which rows belong to a project, read from the models' keys, so that no new table is missed.

Django's own cascade would load every row into memory, and stops at the keys that protect a fact's
thread and service.
"""

from dataclasses import dataclass
from functools import cache

from django.apps import apps
from django.db import connection
from django.db.models import CASCADE, ForeignKey, Model

from accounts.models import Project

quoted = connection.ops.quote_name


@dataclass(frozen=True)
class OwnedRows:
    model: type[Model]
    # SQL with one parameter, the project's id.
    condition: str
    # How many other tables the condition passes through.
    depth: int = 0

    @property
    def source(self) -> str:
        return f"FROM {quoted(self.model._meta.db_table)} WHERE {self.condition}"


@cache
def owned_rows() -> list[OwnedRows]:
    """In an order to delete them in: rows come before those through which they are found."""
    models = [m for m in apps.get_models(include_auto_created=True) if not m._meta.proxy]
    found = [rows for model in models for rows in _ways_to_project(model, passed=())]
    return sorted(found, key=lambda rows: -rows.depth)


def _ways_to_project(model: type[Model], passed: tuple[type[Model], ...]) -> list[OwnedRows]:
    keys = [
        field
        for field in model._meta.local_fields
        if isinstance(field, ForeignKey) and field.remote_field.on_delete is CASCADE
    ]
    if direct := [key for key in keys if key.related_model is Project]:
        return [OwnedRows(model, f"{quoted(key.column)} = %s") for key in direct]
    passed = (*passed, model)
    return [
        OwnedRows(
            model,
            f"{quoted(key.column)} IN (SELECT {quoted(key.target_field.column)} {owner.source})",
            owner.depth + 1,
        )
        for key in keys
        if key.target_field.model not in passed
        for owner in _ways_to_project(key.target_field.model, passed)
    ]
