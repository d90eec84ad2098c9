"""Reads a preview's two correction forms, taking only what their user changed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import QueryDict

from foundation.edits import WAS, own_edits, unopposed_edits
from foundation.schema import as_typed, parse
from incidents.imports.readers.tables.columns import SINGLE
from incidents.imports.replies import Column, FileOut, ItemOut
from incidents.imports.schemas import FileCorrection, ItemCorrection
from incidents.models import ImportFile
from memory.models import Kind

Entries = list[dict[str, str]]


def _ticked(is_ticked: object) -> str:
    return "on" if is_ticked else ""


@dataclass(frozen=True)
class TableForm:
    """One table's part of the preview's form. Every button there sends all the parts."""

    file: FileOut
    prefix: str
    form: QueryDict

    @cached_property
    def _names(self) -> dict[str, str]:
        """Each field as a clash would call it, and its control."""
        columns = {f"column {c.name}": f"column-{n}" for n, c in enumerate(self.file.columns)}
        named = columns | {name: name for name in ("date_order", "service", "skip")}
        return {name: self.prefix + control for name, control in named.items()}

    @cached_property
    def _stored(self) -> dict[str, str]:
        return {f"column {column.name}": column.field for column in self.file.columns} | {
            "date_order": self.file.date_order,
            "service": self.file.service,
            "skip": _ticked(self.file.status == ImportFile.Status.SKIPPED),
        }

    @cached_property
    def _sent(self) -> dict[str, Any]:
        sent = {
            was + name: self.form[was + control]
            for name, control in self._names.items()
            for was in ("", WAS)
            if was + control in self.form
        }
        # An unticked box is not sent.
        return {"skip": ""} | sent if f"{WAS}skip" in sent else sent

    @property
    def edits(self) -> dict[str, str]:
        return own_edits(self._sent, self._stored)

    @property
    def was(self) -> dict[str, str]:
        return {self._names[name]: value for name, value in self._stored.items()}

    @property
    def values(self) -> dict[str, str]:
        return self._stored | self.edits

    @property
    def columns(self) -> list[tuple[Column, str]]:
        values = self.values
        return [(column, values[f"column {column.name}"]) for column in self.file.columns]

    def correction(self) -> FileCorrection:
        own = unopposed_edits(self._sent, self._stored)
        chosen = {field for column, field in self.columns if field != column.field}
        # With any other column that shows the same field, so that it is refused, not displaced.
        mapping = {
            column.name: field
            for column, field in self.columns
            if field != column.field or (field in chosen and field in SINGLE)
        }
        return parse(
            FileCorrection,
            {
                "mapping": mapping,
                "date_order": own.get("date_order") or None,
                "service": own.get("service"),
                # A new mapping alone would take in a table that the screen shows as left out.
                "skip": bool(self.values["skip"]) if mapping or "skip" in own else None,
            },
        )


def table_forms(files: list[FileOut], form: QueryDict) -> list[TableForm]:
    tables = [file for file in files if file.columns]
    return [TableForm(file, f"{n}-" if n else "", form) for n, file in enumerate(tables)]


def typed_entries(form: QueryDict) -> Entries:
    rows = zip(*(form.getlist(name) for name in ("kind", "text", "evidence")), strict=False)
    return [
        {"kind": kind, "text": as_typed(text), "evidence": evidence}
        for kind, text, evidence in rows
        if text.strip()
    ]


def read_entries(item: ItemOut) -> Entries:
    return [entry.model_dump(include={"kind", "text", "evidence"}) for entry in item.entries]


def _in_words(entries: Entries) -> str:
    """Entries are replaced all at once, so they are compared as one text."""
    labels = dict(Kind.choices)
    return "\n".join(
        f"{labels.get(each['kind'], each['kind'])}: {each['text']}"
        + (f" ({each['evidence']})" if each["evidence"] else "")
        for each in entries
    )


def item_values(item: ItemOut, *, skip: bool) -> dict[str, str]:
    return {
        "title": item.title,
        "service": item.service,
        "day": item.occurred_at.date().isoformat() if item.occurred_at else "",
        "entries": _in_words(read_entries(item)),
        "skip": _ticked(skip),
        "type": item.type,
    }


def typed_item(form: QueryDict) -> dict[str, Any]:
    """The form as `item_values` would give it."""
    whole = {"skip": _ticked("skip" in form), "entries": _in_words(typed_entries(form))}
    return form.dict() | whole


def item_correction(form: QueryDict, stored: dict[str, str]) -> ItemCorrection:
    """What is left alone still follows the file's mapping, and keeps its time."""
    if "forget" in form:
        return ItemCorrection(forget=True)
    own: dict[str, Any] = unopposed_edits(typed_item(form), stored)
    if day := own.pop("day", ""):
        own["occurred_at"] = day
    if "entries" in own:
        own["entries"] = typed_entries(form)
    if "skip" in own:
        own["skip"] = bool(own["skip"])
    return parse(ItemCorrection, own)
