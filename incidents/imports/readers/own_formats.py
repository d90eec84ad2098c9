"""Files that Precedent wrote: a project export, an incident as Markdown, transcript episodes."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from incidents.export.formats import (
    ATTEMPT,
    BASIS,
    EVIDENCE,
    EXPORT_VERSION,
    HEADINGS,
    INCIDENT,
    INFERRED,
    LINK,
    LOOKALIKE,
    READABLE_VERSIONS,
)
from incidents.imports.readers.limits import Limits, Unreadable
from incidents.imports.readers.records import Record, RecordAttempt, RecordEntry
from incidents.imports.readers.tables.objects import load_json

EPISODES = "precedent-episodes"


def export_lines(lines: Iterable[str], limits: Limits) -> Iterator[dict[str, Any]]:
    """Every line, the header included. An export is restored whole, so one bad line refuses it."""
    # A line wraps stored metadata, which may itself be as deep as the limit.
    roomy = Limits(json_depth=limits.json_depth + 4)
    for number, line in enumerate(filter(str.strip, lines), 1):
        try:
            value = load_json(line, roomy)
        except Unreadable as error:
            raise Unreadable(f"Line {number} of the export is damaged. {error}") from None
        if not isinstance(value, dict):
            raise Unreadable(f"Line {number} of the export is not a JSON object.")
        if not _is_storable(value):
            raise Unreadable(f"Line {number} of the export holds what cannot be stored.")
        if number == 1 and value.get("version") not in READABLE_VERSIONS:
            raise Unreadable(
                f"This server reads exports up to version {EXPORT_VERSION}, and the file is of "
                "another. Upgrade the server first."
            )
        yield value


def _is_storable(value: object) -> bool:
    """PostgreSQL takes no NUL, half of a surrogate pair or NaN."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        return False
    return b"\\u0000" not in text.replace(b"\\\\", b"")


def read_exported_incident(text: str) -> Record | None:
    found = re.match(rf"\s*---\s*\nformat: {INCIDENT}\s*\n(.*?)^---\s*$", text, re.DOTALL | re.M)
    if not found:
        return None
    fields = {name: _value(value) for name, value in re.findall(r"(?m)^(\w+): (.*)$", found[1])}
    fields = {name: value for name, value in fields.items() if name in Record.model_fields}
    title = re.search(r"(?m)^# +(\S.*)", text[found.end() :])
    if not title:
        raise Unreadable("It has no title: a line that starts with `# ` is missing.")
    kinds = {heading: kind for kind, heading in HEADINGS.items()}
    entries: list[RecordEntry] = []
    attempts: list[dict[str, str]] = []
    opening, *parts = re.split(r"(?m)^## (.+)$", text[found.end() :])
    parts += ["Notes", re.sub(r"(?m)^# .+", "", opening, count=1)]
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        if heading.startswith(ATTEMPT):
            pairs = (item.partition(": ") for item in _items(body))
            attempts.append({name.lower().replace(" ", "_"): told for name, _, told in pairs})
        else:
            entries += [_entry(kinds.get(heading.strip(), "note"), item) for item in _items(body)]
    known = RecordAttempt.model_fields
    fields["attempts"] = [
        {
            **{k: v for k, v in told.items() if k in known},
            "details": {k: v for k, v in told.items() if k not in known},
        }
        for told in attempts
    ]
    return _record({**fields, "title": title[1].strip(), "entries": entries})


def _value(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text.strip()


def _items(body: str) -> list[str]:
    items = (re.sub(r"(?m)^  ", "", item).strip() for item in re.split(r"(?m)^- ", body))
    return [item for item in items if item]


def _entry(kind: str, item: str) -> RecordEntry:
    text, *parts = re.split(rf"\n- \*({EVIDENCE}|{LINK}|{BASIS}):\* ", item)
    notes = [(name, _as_stored(told)) for name, told in zip(parts[::2], parts[1::2], strict=True)]
    return RecordEntry(
        kind=kind,
        text=_as_stored(text),
        evidence=" ".join(told for name, told in notes if name == EVIDENCE),
        links=[told for name, told in notes if name == LINK],
        basis="inferred" if (BASIS, INFERRED) in notes else "stated",
    )


def _as_stored(words: str) -> str:
    return re.sub(rf"(?m)(?:{LOOKALIKE})\\", "", words.strip())


def read_episodes(bundle: dict[str, Any]) -> Iterator[Record]:
    episodes = bundle.get("episodes")
    if not isinstance(episodes, list) or not all(isinstance(item, dict) for item in episodes):
        raise Unreadable("`episodes` must be a list of objects.")
    for episode in episodes:
        fields = dict(episode)
        fields["status"] = "resolved" if fields.pop("resolved", False) else "closed"
        fields["details"] = fields.pop("metadata", {})
        record = _record({**fields, "draft": True})
        for entry in record.entries:
            entry.basis = "inferred"  # A program gave it its kind.
        yield record


def _record(fields: dict[str, Any]) -> Record:
    try:
        record = Record.model_validate(fields)
        if not _is_storable(record.model_dump(mode="json")):
            raise Unreadable("It holds characters that cannot be stored.")
        return record
    except ValidationError as failure:
        error = failure.errors(include_input=False)[0]
        raise Unreadable(f"{'.'.join(map(str, error['loc']))}: {error['msg']}.") from None
