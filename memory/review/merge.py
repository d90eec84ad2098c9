"""Makes one fact stand for several, with all that they had earned."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q

from memory.facts.filters import SCOPE_IDS
from memory.facts.topics import combine
from memory.models import Kind, Link, Memory, Origin, Reuse, State
from memory.store.add import merge_references, references_in
from memory.store.changes import Change
from memory.store.lifecycle import set_state


def merged_fact(facts: Sequence[Memory], text: str, kind: Kind | None) -> Memory:
    """A new, unsaved fact in the place of these. Its wording is new, so it is not yet verified."""
    base = max(facts, key=lambda fact: (bool(fact.thread_id), fact.use_count, fact.recorded_at))
    expiries = [fact.expires_at for fact in facts if fact.expires_at]
    merged = Memory(
        text=text,
        kind=kind or base.kind,
        thread=base.thread,
        position=base.position,
        service=base.service or next((fact.service for fact in facts if fact.service), None),
        environment=base.environment or max(fact.environment for fact in facts),
        occurred_at=base.occurred_at,
        expires_at=max(expiries) if len(expiries) == len(facts) else None,
        use_count=sum(fact.use_count for fact in facts),
        last_used_at=max((fact.last_used_at for fact in facts if fact.last_used_at), default=None),
        **{name: getattr(base, name) for name in SCOPE_IDS},
    )
    merged.references = references_in(merged)
    return merged


def supersede(
    change: Change, survivor: Memory, retired: Sequence[Memory], agreeing: Sequence[Memory]
) -> list[UUID]:
    """Retire facts in favour of the survivor. Returns the ids of the links that it gained.

    Only the `agreeing` ones hand on their confirmations: that "30 s" worked three times says
    nothing for "2 min".
    """
    for fact in retired:
        survivor.topics = combine(survivor.topics, fact.topics)
    for fact in agreeing:
        survivor.references = merge_references(survivor.references, fact.references)
        survivor.metadata = fact.metadata | survivor.metadata
        survivor.evidence = survivor.evidence or fact.evidence
        if survivor.revision:
            _inherit_standing(change, survivor, fact)
    change.save(survivor)
    if survivor.kind == Kind.FIX:
        _inherit_reuses(change, survivor, [fact for fact in agreeing if fact.kind == Kind.FIX])
    set_state(change, retired, State.SUPERSEDED, survivor)
    return _copy_links(survivor, retired)


def _inherit_standing(change: Change, survivor: Memory, twin: Memory) -> None:
    # An agent's word that two facts agree must not verify one of them.
    verified_at = None if change.actor.is_agent else twin.verified_at
    if verified_at and (not survivor.verified_at or verified_at > survivor.verified_at):
        survivor.verified_at, survivor.verified_by = twin.verified_at, twin.verified_by
    # An incident must not lose its fix to a loose copy of it.
    if twin.thread and not survivor.thread and twin.origin != Origin.ATTEMPT:
        survivor.thread, survivor.position, survivor.kind = twin.thread, twin.position, twin.kind
    survivor.service = survivor.service or twin.service


def _inherit_reuses(change: Change, survivor: Memory, twins: Sequence[Memory]) -> None:
    """A twin's own thread counts too; writing a fix down twice outside any does not."""
    said = [(twin.thread_id, twin.pk, True) for twin in twins if twin.thread_id]
    inherited = Reuse.objects.filter(fix__in=twins).values_list("thread", "entry", "worked")
    for thread, entry, worked in (*inherited, *said):
        key = {"fix_id": survivor.pk, "thread_id": thread, "entry_id": entry}
        if change.read_row(Reuse, key) is None and (thread, worked) != (survivor.thread_id, True):
            change.save_row(Reuse, key, {"worked": worked})


def _copy_links(survivor: Memory, retired: Sequence[Memory]) -> list[UUID]:
    old = {fact.pk for fact in retired}
    copies = list(Link.objects.filter(Q(source_id__in=old) | Q(target_id__in=old)))
    for link in copies:
        link.pk = Link().pk
        link.source_id = survivor.pk if link.source_id in old else link.source_id
        link.target_id = survivor.pk if link.target_id in old else link.target_id
    copies = [link for link in copies if link.source_id != link.target_id]
    Link.objects.bulk_create(copies, ignore_conflicts=True)
    return [link.pk for link in copies]
