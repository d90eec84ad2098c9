"""What a row holds once a text is gone from it. The rest of each value, and its shape, stay."""

import hmac
import json
import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

from django.apps import apps
from django.db.models import JSONField, Model, UniqueConstraint

from accounts.models import StoredReply
from incidents.record.source_marks import marks_of
from memory.models import RowRevision, Service, ServiceAlias, ThreadRevision
from memory.text.eraser import ERASED, Eraser, replaced
from memory.text.folded import Span
from memory.text.normalise import service_key
from precedent.erasure.tables import Column, is_erasable
from precedent.erasure.vocabulary import FREE_FORM, MEANINGFUL, our_words

Row = dict[str, Any]

# Each holds another row's columns, which undo compares with that row: both must come out alike.
_COPIES_OF_ROWS = {ThreadRevision: ("snapshot",), RowRevision: ("before", "after")}
# Hashes of the row's other columns, by their names.
_MARKS = ("as_filed", "as_imported")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)?)?")


@dataclass
class Rewriter:
    eraser: Eraser
    # Forgotten with the request, so that a tag cannot be traced to the text.
    _salt: bytes = field(default_factory=secrets.token_bytes, repr=False)
    # The text in which it was last found, and where.
    last_found: tuple[str, Span] = field(default=("", (0, 0)), repr=False)

    def changes(self, model: type[Model], row: Row) -> Row:
        """The columns that hold the text, with their new values."""
        columns = _columns_of(model)
        new = {name: self._column(columns[name], row) for name in row if name in columns}
        if model is ServiceAlias and new["name"] != row["name"]:
            new["key"] = service_key(new["name"])
        changed = {name: value for name, value in new.items() if value != row[name]}
        for name in _MARKS:
            if changed and isinstance(marks := new.get(name), dict):
                was, now = marks_of({key: row[key] for key in changed}), marks_of(changed)
                changed[name] = marks | {key: now[key] for key in was if marks.get(key) == was[key]}
        return changed

    def _column(self, column: Column, row: Row) -> Any:
        model, name, value = column.model, column.name, row[column.attname]
        if not is_erasable(column) or value is None:
            return value
        if name in _COPIES_OF_ROWS.get(model, ()):
            original: type[Model] = apps.get_model(row["model"])
            unknown = {key: item for key, item in value.items() if key not in _columns_of(original)}
            known = {key: item for key, item in value.items() if key not in unknown}
            return known | self.changes(original, known) | self.data(unknown)
        if isinstance(column, JSONField):
            return self.data(value, name)
        if model is StoredReply:
            with suppress(ValueError):
                old = json.loads(value)
                return value if (new := self.data(old)) == old else json.dumps(new)
        if isinstance(value, list):
            items = [self._plain(column, item) for item in value]
            return value if items == value else list(dict.fromkeys(items))
        return self._plain(column, value)

    def _plain(self, column: Column, value: str) -> str:
        choices = getattr(column, "base_field", column).flatchoices
        if any(value == choice for choice, _ in choices):
            return value
        if column.model in (Service, ServiceAlias) and column.name == "name":
            return self._named("service", value)
        return self._named("unique_id" if _is_unique(column) else column.name, value)

    def data(self, value: Any, key: str = "", ours: Collection[str] | None = None) -> Any:
        """Decoded JSON that stood under `key`. The words in `ours` are its structure."""
        ours = () if key in FREE_FORM else our_words() if ours is None else ours
        if isinstance(value, dict):
            new: Row = {}
            for name, item in value.items():
                kept = name if name in ours else self._key(name, value, new)
                new[kept] = self.data(item, name, ours)
            return new
        if isinstance(value, list):
            return [self.data(item, key, ours) for item in value]
        if isinstance(value, str):
            is_parsed = key in ours and (value in ours or _DATE.fullmatch(value))
            return value if is_parsed else self._named(key, value)
        # Such as a customer's number in metadata.
        is_theirs = type(value) is int and key not in ours
        return ERASED if is_theirs and self._text(str(value)) == ERASED else value

    def _key(self, name: str, old: Row, new: Row) -> str:
        if (erased := self._text(name)) == name:
            return name
        names = (erased if number == 1 else f"{erased} {number}" for number in count(1))
        return next(free for free in names if free not in old and free not in new)

    def _named(self, name: str, value: str) -> str:
        if value in MEANINGFUL.get(name, ()):
            return value
        if name in ("service", "services"):
            key = service_key(value)
            erased = self._text(value, key)
            return self._text(key, key) if erased == value and self.eraser.spans(key) else erased
        return self._text(value, value if name.endswith("_id") else "")

    def _text(self, text: str, identity: str = "") -> str:
        """With an `identity` the marker gets a tag, so that two things do not become one."""
        if not text or not (spans := self.eraser.spans(text)):
            return text
        self.last_found = (text, spans[0])
        tag = hmac.new(self._salt, identity.encode(), "sha256").hexdigest()[:8]
        return replaced(text, spans, f"[erased-{tag}]" if identity else ERASED)


@cache
def _columns_of(model: type[Model]) -> dict[str, Column]:
    return {column.attname: column for column in model._meta.concrete_fields}


@cache
def _is_unique(column: Column) -> bool:
    rules = [each for each in column.model._meta.constraints if isinstance(each, UniqueConstraint)]
    return column.unique or any(column.name in rule.fields for rule in rules)
