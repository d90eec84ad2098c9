"""What an incident holds: its own facts, what took their place, and the fixes that it tried."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from foundation.rows import Reader, id_array
from incidents.models import Incident
from memory.facts.queries import FACTS, as_facts, fact_rows, load_facts
from memory.models import Kind, Memory, State

_ENTRIES = Reader(Memory, related=["service"])
_CURRENT_ENTRIES = """
    thread_id = ANY(%s) AND (state = 'current' OR superseded_by_id IS NOT NULL) AND (
        thread_id <> ALL(%s) OR kind IN ('root_cause', 'fix', 'warning_sign') OR origin = 'attempt'
    ) ORDER BY recorded_at, position
"""
# The counts repeat what the arrays say, so that the index of reused fixes serves.
_TRIED_IN = """
    memory_memory.project_id = ANY(%s) AND (worked_count > 1 OR failed_count > 0)
    AND (worked_in || failed_in) && %s AND kind = 'fix' AND memory_memory.state = 'current'
    ORDER BY memory_memory.recorded_at, position
"""


def entries_of(
    incidents: Sequence[Incident],
    as_of: datetime | None = None,
    lessons_only: Collection[UUID] = (),
) -> dict[UUID, list[Memory]]:
    """Each incident's current facts in order, and those that share a retired or draft state.

    A fact that was replaced by one elsewhere shows as that one, so no incident loses its fix.
    Those in `lessons_only` may get only the entries that their brief and their fix rest on.
    """
    entries: dict[UUID, list[Memory]] = defaultdict(list)
    if not incidents:
        return entries
    by_id = {incident.pk: incident for incident in incidents}
    if as_of or any(incident.state != State.CURRENT for incident in incidents):
        shown = Q(state=State.CURRENT) | Q(superseded_by__isnull=False)
        for state in {incident.state for incident in incidents}:
            shown |= Q(state=state, thread__in=[i.pk for i in incidents if i.state == state])
        rows = fact_rows(as_of).filter(shown, thread__in=by_id)
        facts = as_facts(rows.order_by("recorded_at", "position"))
    else:
        facts = _ENTRIES.where(_CURRENT_ENTRIES, id_array(by_id), id_array(lessons_only))
    known = _with_successors(facts, as_of)
    for fact in facts:
        assert fact.thread_id is not None
        incident = fact.thread = by_id[fact.thread_id]
        fact.project = incident.project
        if not fact.superseded_by_id:
            entries[incident.pk].append(fact)
        elif (last := _last_successor(fact, known)) and last.thread_id != incident.pk:
            entries[incident.pk] += [] if last in entries[incident.pk] else [last]
    return entries


def _with_successors(facts: list[Memory], as_of: datetime | None) -> dict[UUID | None, Memory]:
    known: dict[UUID | None, Memory] = {fact.pk: fact for fact in facts}
    while wanted := {f.superseded_by_id for f in facts if f.superseded_by_id} - known.keys():
        facts = load_facts(wanted, as_of)
        known.update((fact.pk, fact) for fact in facts)
    return known


def _last_successor(fact: Memory, known: dict[UUID | None, Memory]) -> Memory | None:
    """None unless it is current."""
    for _ in known:
        fact = known.get(fact.superseded_by_id, fact)
        if not fact.superseded_by_id:
            break
    return fact if fact.state == State.CURRENT else None


def in_force(entries: Iterable[Memory], now: datetime) -> list[Memory]:
    """The entries that recall may serve."""
    return [f for f in entries if not f.lapsed and not (f.expires_at and f.expires_at <= now)]


def fixes_tried_in(incidents: Collection[Incident], as_of: datetime | None = None) -> list[Memory]:
    """The current fixes that worked again, or failed, in any of these incidents."""
    ids, projects = [i.pk for i in incidents], {i.project_id for i in incidents}
    if not ids:
        return []
    if not as_of:
        return FACTS.where(_TRIED_IN, id_array(projects), id_array(ids))
    tried = Q(worked_in__overlap=ids) | Q(failed_in__overlap=ids)
    rows = fact_rows(as_of).filter(tried, project__in=projects, kind=Kind.FIX, state=State.CURRENT)
    return as_facts(rows.order_by("recorded_at", "position"))
