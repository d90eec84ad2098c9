"""A reused fix is repeated in the threads that tried it. Those copies go the way of the fix."""

from django.db.models import Q

from memory.facts.queries import facts_of, survivor_of
from memory.models import Kind, Memory, Reuse, State
from memory.store.changes import Change
from memory.text.normalise import normalise


def copies_of(change: Change, wordings: dict[Memory, str]) -> list[Memory]:
    """The facts, in any state, that repeat these wordings of fixes where they were tried."""
    fixes = {fix.pk: fix for fix in wordings if fix.revision and fix.kind == Kind.FIX}
    copies = {}
    for reuse in Reuse.objects.filter(fix__in=fixes) if fixes else ():
        fix = fixes[reuse.fix_id]
        there = Q(pk=reuse.entry_id) | Q(
            thread__in=[reuse.thread_id, *fix.worked_in], kind=Kind.FIX
        )
        for fact in facts_of(change.actor).filter(there, purged=False):
            if fact not in wordings and normalise(fact.text) == normalise(wordings[fix]):
                copies[fact.pk] = fact
    return list(copies.values())


def original_of(fix: Memory) -> Memory:
    """The fix that this one is an attempt's copy of, while that stands; or else itself."""
    reuse = Reuse.objects.filter(entry=fix).select_related("fix").first()
    original = survivor_of(reuse.fix) if reuse else fix
    return original if is_copy(fix, original) else fix


def is_copy(fix: Memory, original: Memory) -> bool:
    stands = original.kind == Kind.FIX and original.state == State.CURRENT
    return stands and normalise(fix.text) == normalise(original.text)
