"""Leaves restricted incidents out of a project export, so that the rest still loads."""

from typing import Any

from django.db import models

from accounts.actor import Actor
from incidents.export.catalogue import Table
from memory.facts.screen import hidden_facts, hidden_from
from memory.facts.services import hidden_services

Fields = dict[str, Any]


class Screen:
    """It takes the rows in the export's order, in which a row follows those that it belongs to."""

    def __init__(self, actor: Actor) -> None:
        self._gone: set[str] = set()
        if hidden := hidden_from(actor):
            others = (hidden_facts(hidden), hidden_services(actor).values_list("pk", flat=True))
            self._gone = {str(pk) for ids in (hidden, *others) for pk in ids}

    def passed(self, table: Table, fields: Fields) -> Fields | None:
        """None for a row that belongs to what is hidden. One that only mentions it loses that."""
        if not self._gone:
            return fields
        if any(self._belongs(table.columns[name], value) for name, value in fields.items()):
            self._gone.update([fields["id"]] if "id" in fields else [])
            return None
        return {
            name: value if isinstance(table.columns[name], models.TextField) else self._less(value)
            for name, value in fields.items()
        }

    def _belongs(self, column: Any, value: Any) -> bool:
        if column.name in ("key", "memory_ids") and not isinstance(value, str):
            return any(map(self._is_gone, value.values() if isinstance(value, dict) else value))
        is_owner = column.is_relation and column.remote_field.on_delete is models.CASCADE
        return (is_owner or isinstance(column, models.UUIDField)) and self._is_gone(value)

    def _less(self, value: Any) -> Any:
        if isinstance(value, list):
            return [item for item in value if not self._is_gone(item)]
        if isinstance(value, dict):
            return {name: self._less(item) for name, item in value.items()}
        return None if self._is_gone(value) else value

    def _is_gone(self, value: Any) -> bool:
        return isinstance(value, str) and value in self._gone
