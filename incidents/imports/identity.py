"""Decides whether a record is an incident that is already here.

A file's name proves little: two teams both have a postmortem.md, and one file gets renamed. So
a record without an id of its own is matched on title, day, name and wording together.
"""

import hashlib
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from incidents.imports.readers.records import Record
from incidents.models import ImportItem, Incident
from incidents.record.queries import incidents_of
from memory.models import Memory, State

_MOST_CANDIDATES = 25
_ALIKE, _NEARLY_THE_SAME = 0.5, 0.8
_TICKET = re.compile(r".*[^\W\d].*\d.*|.{8,}")


def match(actor: Actor, item: ImportItem, record: Record) -> tuple[str, Incident | None]:
    """The external id to file the record under, and the incident that it would update."""
    incidents = incidents_of(actor).defer("filed_text").order_by("number")
    if item.incident_id and item.external_id:
        return item.external_id, incidents.filter(pk=item.incident_id).first()
    if record.external_id:
        holder = incidents.filter(external_id=record.external_id).first()
        if holder is None or (
            _is_same_ticket(record, holder) and not _reused(item, record, holder)
        ):
            return record.external_id, holder
    title, name, content = _marks(item, record)
    own_id = f"import:{title}:{name}:{content}"
    if holder := incidents.filter(external_id=own_id).first():
        return own_id, holder
    candidates = _candidates(incidents, item, record, title, name)
    # What another row or file of this import has matched is not this one.
    others = item.batch.items.filter(external_id__in={c.external_id for c in candidates} - {""})
    claimed = set(others.exclude(pk=item.pk).values_list("external_id", flat=True))
    scored = [
        (_likeness(record, candidate, name, title), candidate)
        for candidate in candidates
        if candidate.external_id not in claimed
    ]
    likeness, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return (best.external_id, best) if best and likeness else (own_id, None)


def _candidates(
    incidents: QuerySet[Incident], item: ImportItem, record: Record, title: str, name: str
) -> set[Incident]:
    """A table has many rows, so for one of those only an index is searched."""
    first_title = Q(external_id__startswith=f"import:{title}:")
    same_name = Q(external_id__contains=f":{name}:")
    same_time = Q(occurred_at=record.occurred_at)
    searches = [first_title & same_name, first_title]
    if record.occurred_at:
        searches = [same_time & Q(title=record.title), same_time & (first_title | same_name)]
    if item.row is None:
        searches += [first_title | Q(title=record.title), same_name]
    return {found for search in searches for found in incidents.filter(search)[:_MOST_CANDIDATES]}


def _marks(item: ImportItem, record: Record) -> tuple[str, str, str]:
    name = f"{PurePosixPath(item.file.name).name} {record.external_id}"
    content = record.model_dump_json(
        include={"occurred_at", "service", "entries", "attempts", "details"}
    )
    return _mark(record.title.casefold(), 8), _mark(name, 6), _mark(content, 10)


def _mark(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def _day(incident: Incident) -> object:
    """An incident filed without a date has the time of its filing."""
    return None if incident.occurred_at == incident.recorded_at else incident.occurred_at.date()


def _is_same_ticket(record: Record, holder: Incident) -> bool:
    """Two spreadsheets may each have a row 7, or an INC-7."""
    day = record.occurred_at and record.occurred_at.date()
    if record.title == holder.title or (day and day == _day(holder)) or record.draft:
        return True
    is_ticket = bool(_TICKET.fullmatch(record.external_id))
    return (is_ticket and not (day and _day(holder))) or _overlap(record, holder)[
        0
    ] >= _NEARLY_THE_SAME


def _reused(item: ImportItem, record: Record, holder: Incident) -> bool:
    """Whether another row of this file has the id under another title, and would be overwritten."""
    twins = item.batch.items.filter(file=item.file, external_id=record.external_id)
    return record.title != holder.title and twins.exclude(pk=item.pk).exists()


def _likeness(record: Record, candidate: Incident, name: str, title: str) -> float:
    """Zero for another incident; among those that may be the same, higher is likelier."""
    day = record.occurred_at and record.occurred_at.date()
    same_name = f":{name}:" in candidate.external_id
    same_title = candidate.title == record.title or f"import:{title}:" in candidate.external_id
    same_day = day == _day(candidate)
    runs = (record.details.get("test_run_id"), candidate.details.get("test_run_id"))
    if record.attempts and not record.vouched and runs[0] != runs[1]:
        return 0
    of_both, of_shorter = _overlap(record, candidate)
    if same_title and (same_day or (same_name and not (day and _day(candidate)))):
        is_same = bool(same_name and day and same_day) or of_shorter >= _ALIKE
    else:
        is_same = same_name and of_both >= _NEARLY_THE_SAME
    return is_same * (1 + of_both + same_name)


def _overlap(record: Record, incident: Incident) -> tuple[float, float]:
    """The share of word pairs in common: of the longer text, and of the shorter."""
    told = [entry.text for entry in record.entries]
    told += [text for a in record.attempts for text in (a.symptom, a.diagnosis, a.fix)]
    stored = Memory.objects.filter(thread=incident).exclude(state=State.SUPERSEDED)
    new, old = _word_pairs(told), _word_pairs(stored.values_list("text", flat=True))
    if not new or not old:
        return 0, 1
    return len(new & old) / max(len(new), len(old)), len(new & old) / min(len(new), len(old))


def _word_pairs(texts: Iterable[str]) -> set[tuple[str, str]]:
    sentences = (re.findall(r"\w+", text.casefold()) for text in texts)
    return {pair for words in sentences for pair in zip(words, [*words[1:], ""], strict=False)}
