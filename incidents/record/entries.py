"""What an incident holds: its own facts, what took their place, and the fixes that it tried."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from foundation.rows import Reader, attach, id_array
from incidents.models import Incident
from memory.facts.past import read_facts
from memory.facts.queries import FACTS, as_facts, fact_rows, load_facts
from memory.facts.screen import is_restricted
from memory.models import Kind, Memory, Reuse, Revision, State

_ENTRIES = Reader(
    Memory,
    related=["service"],
    defer=["fingerprint", "first_fingerprint", "merge_record", "created_at"],
)
_CURRENT_ENTRIES = """
    thread_id = ANY(%s) AND (state = 'current' OR superseded_by_id IS NOT NULL) AND (
        thread_id <> ALL(%s)
        OR kind IN ('symptom', 'root_cause', 'fix', 'warning_sign', 'ruled_out', 'gotcha')
        OR origin = 'attempt' OR memory_memory.id = ANY(%s)
    ) ORDER BY recorded_at, position
"""
# The counts repeat what the arrays say, so that the index of reused fixes serves.
_TRIED_IN = """
    memory_memory.id = ANY(ARRAY(
        SELECT id FROM memory_memory
        WHERE project_id = ANY(%s) AND (worked_count > 1 OR failed_count > 0)
        AND (worked_in || failed_in) && %s AND kind = 'fix'
        AND (state = 'current' OR superseded_by_id IS NOT NULL)
    )) ORDER BY memory_memory.recorded_at, position
"""


def entries_of(
    incidents: Sequence[Incident],
    as_of: datetime | None = None,
    lessons_only: Collection[UUID] = (),
    quoted: Collection[str] = (),
) -> dict[UUID, list[Memory]]:
    """Each incident's current facts in order, and those that share a retired or draft state.

    A fact that was replaced by one elsewhere shows as that one, so no incident loses its fix.
    Those in `lessons_only` may get only the entries that their brief and their fix rest on,
    among them the `quoted` ones.
    """
    entries: dict[UUID, list[Memory]] = defaultdict(list)
    if not incidents:
        return entries
    by_id = {incident.pk: incident for incident in incidents}
    if any(incident.state != State.CURRENT for incident in incidents):
        shown = Q(state=State.CURRENT) | Q(superseded_by__isnull=False)
        for state in {incident.state for incident in incidents}:
            shown |= Q(state=state, thread__in=[i.pk for i in incidents if i.state == state])
        rows = fact_rows(as_of).filter(shown, thread__in=by_id)
        facts = as_facts(rows.order_by("recorded_at", "position"))
    else:
        ids = map(id_array, (by_id, lessons_only, quoted))
        facts = read_facts(_ENTRIES, as_of, _CURRENT_ENTRIES, *ids)
    if as_of:
        facts = _less_restricted_since(facts, by_id)
    known = _with_successors(facts, as_of)
    for fact in facts:
        assert fact.thread_id is not None
        incident = by_id[fact.thread_id]
        attach(fact, thread=incident, project=incident.project)
        if not fact.superseded_by_id:
            entries[incident.pk].append(fact)
        elif (last := _last_successor(fact, known)) and last.thread_id != incident.pk:
            entries[incident.pk] += (
                [] if last in entries[incident.pk] or is_restricted(last) else [last]
            )
    return entries


def _less_restricted_since(facts: list[Memory], incidents: dict[UUID, Incident]) -> list[Memory]:
    """A fact may have left its incident, by an unmerge, for one that is restricted now."""
    restricted = Memory.objects.filter(pk__in=[fact.pk for fact in facts], thread__restricted=True)
    homes = dict(restricted.values_list("pk", "thread"))
    return [
        f for f in facts if f.pk not in homes or (f.thread_id and incidents[f.thread_id].restricted)
    ]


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


@dataclass
class Tried:
    """For each incident, the fixes from elsewhere that worked in it and those that failed."""

    worked: dict[UUID, list[Memory]] = field(default_factory=lambda: defaultdict(list))
    failed: dict[UUID, list[Memory]] = field(default_factory=lambda: defaultdict(list))

    @property
    def fixes(self) -> list[Memory]:
        return [fix for each in (*self.worked.values(), *self.failed.values()) for fix in each]


def fixes_tried_in(incidents: Collection[Incident], as_of: datetime | None, now: datetime) -> Tried:
    """One that worked shows as what has replaced it; one that failed, in the words that failed."""
    ids, tried = {incident.pk for incident in incidents}, Tried()
    fixes = _with_track_record(incidents, as_of) if incidents else []
    if restricted := [incident.pk for incident in incidents if incident.restricted]:
        fixes = _with_uncounted_reuses(fixes, restricted, as_of)
    fixes = [fix for fix in fixes if not is_restricted(fix)]
    known = _with_successors(fixes, as_of)
    wordings = _wordings_that_failed([fix for fix in fixes if fix.failed_in])
    for fix in fixes:
        last = _last_successor(fix, known)
        for standing in in_force(
            [last] if last and last.kind == Kind.FIX and not is_restricted(last) else [], now
        ):
            for incident in ids.intersection(fix.worked_in) - {standing.thread_id}:
                tried.worked[incident] += [] if standing in tried.worked[incident] else [standing]
        for incident in ids.intersection(fix.failed_in):
            as_tried = copy(fix)
            as_tried.text = wordings.get((fix.pk, incident), fix.text)
            tried.failed[incident].append(as_tried)
    return tried


def _with_uncounted_reuses(
    fixes: list[Memory], restricted: list[UUID], as_of: datetime | None
) -> list[Memory]:
    """No track record counts a restricted incident, but that incident shows what it tried."""
    standing = Q(entry=None) | Q(entry__state=State.CURRENT)
    reuses = list(Reuse.objects.filter(standing, thread__in=restricted, worked__isnull=False))
    by_id = {fix.pk: fix for fix in (*load_facts({each.fix_id for each in reuses}, as_of), *fixes)}
    for reuse in reuses:
        if fix := by_id.get(reuse.fix_id):
            (fix.worked_in if reuse.worked else fix.failed_in).append(reuse.thread_id)
    return list(by_id.values())


def _wordings_that_failed(fixes: list[Memory]) -> dict[tuple[UUID, UUID], str]:
    """For each fix and incident, the fix's text when it was first said to have failed there."""
    if not fixes:
        return {}
    history = Revision.objects.filter(memory__in=fixes, failed_count__gt=0).order_by("-number")
    return {
        (fix_id, incident): text
        for fix_id, failed_in, text in history.values_list("memory", "failed_in", "text")
        for incident in failed_in
    }


def _with_track_record(incidents: Collection[Incident], as_of: datetime | None) -> list[Memory]:
    ids, projects = [i.pk for i in incidents], {i.project_id for i in incidents}
    return read_facts(FACTS, as_of, _TRIED_IN, id_array(projects), id_array(ids))
