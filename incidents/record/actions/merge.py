"""Makes one incident of two reports of the same outage, and takes them apart again."""

from uuid import UUID

from accounts.actor import Actor
from foundation.errors import Conflict, Invalid
from incidents.models import Incident
from incidents.record.actions.entries import place_in
from incidents.record.queries import find_incident, surviving_incident
from memory.facts.queries import facts_of
from memory.models import Kind, Memory, Revision, State
from memory.store.add import add_facts
from memory.store.changes import Change, begin_change
from memory.store.undo import revert
from memory.text.titles import is_title_of

IncidentName = UUID | str | int
MERGE = "merge incidents"


def merge_incidents(actor: Actor, source_id: IncidentName, target_id: IncidentName) -> Incident:
    """Move everything in the source to the target. The source's id and label lead there."""
    with begin_change(actor, MERGE) as change:
        source, target = find_incident(actor, source_id), surviving_incident(actor, target_id)
        if source == target:
            raise Invalid("an incident cannot be merged into itself", field="into")
        for incident in (source, target):
            if incident.state != State.CURRENT:
                raise Conflict(f"{incident.label} is {incident.state}, so it cannot be merged.")
        change = change.because(f"{source.label} was merged into {target.label}")
        moved = list(facts_of(actor).filter(thread=source))
        _move(change, moved, target)
        # The source's title is how its reporter saw the outage, and stays findable.
        reported = Memory(kind=Kind.SYMPTOM, text=source.title, occurred_at=source.occurred_at)
        is_said = any(is_title_of(source.title, fact.text) for fact in moved)
        if source.title != target.title and not is_said:
            place_in(target, [reported])
            add_facts(change, [reported])
        source.state, source.superseded_by = State.SUPERSEDED, target
        source.state_reason = change.reason
        change.save_thread(source)
        target.occurred_at = min(target.occurred_at, source.occurred_at)
        change.save_thread(target)
        return target


def _move(change: Change, facts: list[Memory], incident: Incident) -> None:
    for fact in facts:
        fact.thread = incident
        fact.lapsed = fact.kind == Kind.HYPOTHESIS and not incident.is_open
    change.save(*facts)


def unmerge_incident(actor: Actor, source_id: IncidentName) -> Incident:
    """Its facts go back, keeping any edits; what was added since the merge stays in the target."""
    with begin_change(actor, "unmerge incidents") as change:
        source = find_incident(actor, source_id)
        merge = source.revisions.filter(operation=MERGE).order_by("number").last()
        if source.state != State.SUPERSEDED or merge is None:
            raise Conflict(f"{source.label} has not been merged.")
        revert(change, merge.change_id, skip_changed=True)
        source = find_incident(actor, source.pk)
        if source.state == State.SUPERSEDED:
            source.state, source.superseded_by, source.state_reason = State.CURRENT, None, ""
            change.save_thread(source)
        moved = Revision.objects.filter(change_id=merge.change_id, number__gt=1).values("memory")
        was_here = facts_of(actor).filter(pk__in=moved, revisions__thread=source).distinct()
        _move(change, list(was_here.exclude(thread=source)), source)
        return source
