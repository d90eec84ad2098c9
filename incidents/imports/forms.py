"""Reads a preview's two correction forms, taking only what their user changed."""

from typing import Any

from django.http import QueryDict

from foundation.edits import WAS, unopposed_edits
from foundation.schema import as_typed, parse
from incidents.imports.replies import ItemOut
from incidents.imports.schemas import FileCorrection, ItemCorrection
from incidents.models import ImportFile
from memory.models import Kind

Entries = list[dict[str, str]]


def _ticked(is_ticked: object) -> str:
    return "on" if is_ticked else ""


def file_correction(form: QueryDict, file: ImportFile) -> FileCorrection:
    mapping = {column["name"]: column["field"] for column in file.columns}
    stored = {f"column {name}": field for name, field in mapping.items()} | {
        "date_order": file.date_order,
        "service": file.service,
        "skip": _ticked(file.status == ImportFile.Status.SKIPPED),
    }
    sent, columns = form.dict() | {"skip": _ticked("skip" in form)}, form.getlist("column")
    for prefix in ("", WAS):
        fields = zip(columns, form.getlist(f"{prefix}field"), strict=False)
        sent |= {f"{prefix}column {name}": field for name, field in fields}
    own = unopposed_edits(sent, stored)
    now = stored | own
    # The whole mapping, so that choosing a field twice is refused and displaces nothing.
    whole = {name: now[f"column {name}"] for name in mapping}
    return parse(
        FileCorrection,
        {"mapping": whole, "skip": bool(now["skip"]), "service": own.get("service")}
        | {"date_order": own.get("date_order") or None},
    )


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
    }


def typed_item(form: QueryDict) -> dict[str, Any]:
    """The form as `item_values` would give it."""
    whole = {"skip": _ticked("skip" in form), "entries": _in_words(typed_entries(form))}
    return form.dict() | whole


def item_correction(form: QueryDict, stored: dict[str, str]) -> ItemCorrection:
    """What is left alone still follows the file's mapping, and keeps its time."""
    own: dict[str, Any] = unopposed_edits(typed_item(form), stored)
    if day := own.pop("day", ""):
        own["occurred_at"] = day
    if "entries" in own:
        own["entries"] = typed_entries(form)
    if "skip" in own:
        own["skip"] = bool(own["skip"])
    return parse(ItemCorrection, own)
