"""The words that code looks for inside stored values. Erasing "title" must break no record."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.apps import apps

from incidents.alerts.generic.schemas import FieldMapping
from incidents.alerts.links import AlertLink
from incidents.export.catalogue import EXPORTED
from incidents.imports.readers.records import Record
from incidents.imports.schemas import FileCorrection
from incidents.models import Attempt
from incidents.recall.schemas import RecallRequest
from incidents.record.actions.refile import DROPPED, FILED_AGAIN
from incidents.slack.tasks import Work
from memory.access_log import AUTOMATIC, MEM0_FILTER, THRESHOLD
from memory.facts.schemas import FactEdit
from memory.facts.topics import COMPLETED, GOTCHA, IN_PROGRESS
from memory.store.undo import UNDONE

# What is stored as JSON in one of these shapes.
_SHAPES = (AlertLink, FactEdit, FieldMapping, FileCorrection, RecallRequest, Record, Work)
_IN_OTHER_SHAPES = {
    *(AUTOMATIC, MEM0_FILTER, THRESHOLD, "AND", "OR", "NOT"),
    *("record", "cells", "problem", "lines", "table", "field", "example", "forget"),
    *("imported_from", "last_message", "code", "path", "why"),
}
# All that is under these is a user's own, keys too.
FREE_FORM = ("metadata", "labels", "sample", "document")
# Values of plain columns, by the column's name.
MEANINGFUL = {
    "outcome": {Attempt.RESOLVED, Attempt.FAILED},
    "reason": {FILED_AGAIN},
    "state_reason": {UNDONE, DROPPED, FILED_AGAIN},
    "topics": {COMPLETED, GOTCHA, IN_PROGRESS},
}


@cache
def our_words() -> frozenset[str]:
    """Keys, and the values that are chosen from a list."""
    columns = [column for model in apps.get_models() for column in model._meta.concrete_fields]
    return frozenset(
        {
            *(name for column in columns for name in (column.name, column.attname)),
            *(value for column in columns for value, _ in column.flatchoices),
            *(word for shape in _SHAPES for word in _words_in(shape.model_json_schema())),
            *(table.name for table in EXPORTED),
            *_IN_OTHER_SHAPES,
        }
    )


def _words_in(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        yield from schema.get("enum", ())
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from _words_in(part)
