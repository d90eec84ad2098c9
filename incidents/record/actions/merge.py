"""Makes one incident of two reports of the same outage, and takes them apart again.

A fact's home is the incident that it was written in. It lies in whichever incident that home has
been merged into, so merges can be undone in any order.
"""

from datetime import datetime
from itertools import pairwise
from typing import Any
from uuid import UUID

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from incidents.models import Incident
from incidents.record.actions.entries import store_entries
from incidents.record.actions.restrict import restrict_for_merge
from incidents.record.queries import (
    IncidentName,
    attempts_in,
    find_incident,
    incidents_of,
    merge_chain,
    surviving_incident,
)
from memory.facts.queries import facts_of, merged_threads
from memory.models import Kind, Memory, Revision, State
from memory.search.index import index_cues
from memory.store.changes import Change, begin_change, snapshot
from memory.store.lifecycle import facts_sharing_state
from memory.text.titles import is_title_of

MERGE, UNMERGE = "merge incidents", "unmerge incidents"
_UNMERGED = "Its merge was undone"


def merge_incidents(
    actor: Actor, source_id: IncidentName, target_id: IncidentName
) -> Done[Incident]:
    """Move everything in the source to the target. The source's id and label lead there."""
    with begin_change(actor, MERGE) as change:
        source, target = find_incident(actor, source_id), surviving_incident(actor, target_id)
        if source == target:
            raise Invalid("an incident cannot be merged into itself", field="into")
        for incident in (source, target):
            if incident.state != State.CURRENT:
                raise Conflict(f"{incident.label} is {incident.state}, so it cannot be merged.")
        restrict_for_merge(change, source, target)
        change = change.because(f"{source.label} was merged into {target.label}")
        moved = list(facts_of(actor).filter(thread=source))
        for fact in moved:
            fact.thread = target
        change.save(*moved)
        # The source's title is how its reporter saw the outage, and stays findable.
        said = (fact.text for fact in moved if fact.state_reason != _UNMERGED)
        is_said = any(is_title_of(source.title, text) for text in said)
        if source.title != target.title and not is_said:
            reported = Memory(kind=Kind.SYMPTOM, text=source.title)
            store_entries(change, target, [reported], source.occurred_at)
        source.state, source.superseded_by = State.SUPERSEDED, target
        source.state_reason = change.reason
        change.save_thread(source)
        target.occurred_at = min(target.occurred_at, source.occurred_at)
        change.save_thread(target)
        index_cues(target.project_id, target.pk, None, change.at)
        return change.done(target)


def unmerge_incident(actor: Actor, source_id: IncidentName) -> Done[Incident]:
    """Its facts go back, keeping any edits; what was added since the merge stays in the target."""
    with begin_change(actor, UNMERGE) as change:
        source, *holders = merge_chain(actor, find_incident(actor, source_id))
        if not holders:
            raise Conflict(f"{source.label} has not been merged.")
        change = change.because(f"{source.label} was taken out of {holders[0].label}")
        merge = source.revisions.filter(operation=MERGE, snapshot__state=State.SUPERSEDED)
        merge_id = merge.order_by("number").values_list("change_id", flat=True).last()
        source.state, source.superseded_by, source.state_reason = State.CURRENT, None, ""
        change.save_thread(source)
        _take_back_facts(change, source, holders[-1], merge_id)
        for holder in holders:
            _let_go(change, holder, source)
        for each in (holders[-1], source):
            index_cues(each.project_id, each.pk, None, change.at)
        return change.done(source)


def _take_back_facts(
    change: Change, source: Incident, holder: Incident, merge_id: UUID | None
) -> None:
    merged = merged_threads(source.project_id)
    retired_with_holder = set(
        facts_sharing_state(change, holder) if holder.state != State.CURRENT else ()
    )
    homes: dict[UUID, Any] = {}
    reported = None
    history = Revision.objects.filter(memory__thread=holder).order_by("number")
    for fact_id, number, thread, change_id in history.values_list(
        "memory", "number", "thread", "change_id"
    ):
        homes[fact_id] = thread and (homes.get(fact_id) or thread)
        if (number, change_id) == (1, merge_id):
            reported = fact_id
    changed = []
    for fact in facts_of(change.actor).filter(thread=holder):
        if merged.get(home := homes[fact.pk], home) == source.pk:
            fact.thread = source
            if fact in retired_with_holder:
                fact.state, fact.state_reason = State.CURRENT, ""
            changed.append(fact)
        elif fact.pk == reported and not fact.edited_at and fact.state == holder.state:
            fact.state, fact.state_reason = State.DELETED, _UNMERGED
            changed.append(fact)
    change.save(*changed)


def _let_go(change: Change, holder: Incident, source: Incident) -> None:
    """The holder gives up the earlier start and resolving attempt that came with the source."""
    before = snapshot(holder)
    if own_start := _start_before_merges(holder):
        still_in = incidents_of(change.actor).filter(superseded_by=holder)
        holder.occurred_at = min([own_start, *still_in.values_list("occurred_at", flat=True)])
        if holder.ended_at and holder.ended_at < holder.occurred_at:
            holder.ended_at = None
    if holder.resolving_attempt_id and attempts_in([source.pk]).filter(
        pk=holder.resolving_attempt_id
    ):
        holder.resolving_attempt = None
    if snapshot(holder) != before:
        change.save_thread(holder)


def _start_before_merges(incident: Incident) -> datetime | None:
    """None unless it was a merge that gave the incident its present start."""
    history = incident.revisions.order_by("number").values_list(
        "operation", "snapshot__occurred_at"
    )
    own = None
    for (_, before), (operation, after) in pairwise(history):
        if before != after:
            own = (own or before) if operation in (MERGE, UNMERGE) else None
    return datetime.fromisoformat(own) if own else None
