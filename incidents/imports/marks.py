"""How a later import knows a row, a document or an entry again. The hashes hold no text."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from incidents.imports.readers.records import Record

# Stored marks were made of these fields. One more would make every document look edited.
_MARKED = (
    *("title", "external_id", "occurred_at", "ended_at", "unsure_date", "service", "environment"),
    *("severity", "status", "outcome", "source_url", "topics", "details", "entries", "attempts"),
    *("draft", "vouched", "warnings"),
)
_MARKED_IN_ENTRY = ("kind", "text", "evidence", "links", "occurred_at")


def mark(text: str, length: int = 24) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def content_mark(content: dict[str, Any]) -> str:
    """The same for the same cells or document, under any mapping. Blank if nothing was read."""
    read = content.get("cells") or ("record" in content and _marked(content["record"]))
    return mark(json.dumps(read, sort_keys=True)) if read else ""


def _marked(record: dict[str, Any]) -> dict[str, Any]:
    entries = [{name: entry[name] for name in _MARKED_IN_ENTRY} for entry in record["entries"]]
    marked = {name: record[name] for name in _MARKED}
    return marked | {"title": record["own_title"] or record["title"], "entries": entries}


def heading_mark(record: Record, file_name: str) -> str:
    """Survives edits to the text: an id or else the title, with the day or what stands for one."""
    title = (record.own_title or record.title).casefold()
    if record.unsure_date:
        day = record.unsure_date.text
    elif record.occurred_at:
        day = record.occurred_at.date().isoformat()
    else:
        day = title if record.external_id else PurePosixPath(file_name).name
    return mark(f"{record.external_id or title}\0{day}")


def entry_mark(kind: str, text: str, evidence: str) -> str:
    return mark("\0".join([kind, *text.split(), "", *evidence.split()]))


def fact_mark(kind: str, text: str, evidence: str) -> str:
    """As `entry_mark`, but the same for the spellings that the store folds into one fact."""
    return entry_mark(kind, *(words.casefold().removesuffix(".") for words in (text, evidence)))


def word_overlap(told: Iterable[str], stored: Iterable[str]) -> tuple[float, float]:
    """The share of word pairs in common: of the longer text, and of the shorter."""
    new, old = _word_pairs(told), _word_pairs(stored)
    if not new or not old:
        return 0, 1
    return len(new & old) / max(len(new), len(old)), len(new & old) / min(len(new), len(old))


def _word_pairs(texts: Iterable[str]) -> set[tuple[str, str]]:
    sentences = (re.findall(r"\w+", text.casefold()) for text in texts)
    return {pair for words in sentences for pair in zip(words, [*words[1:], ""], strict=False)}
