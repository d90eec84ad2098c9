"""A reused fix is repeated in the threads that tried it. Those copies go the way of the fix."""

from django.db.models import Q

from memory.facts.queries import facts_of, survivor_of
from memory.facts.screen import is_restricted
from memory.models import Kind, Memory, Reuse, State
from memory.store.changes import Change
from memory.text.normalise import exact_form


def copies_of(change: Change, wordings: dict[Memory, str]) -> list[Memory]:
    """The fixes, in any state, that repeat these wordings of others where those were tried.

    A failed attempt has no copy: its dead end is the wording that failed.
    """
    fixes = {fix.pk: fix for fix in wordings if fix.revision and fix.kind == Kind.FIX}
    fixes = {pk: fix for pk, fix in fixes.items() if not is_restricted(fix)}
    reuses = list(Reuse.objects.filter(fix__in=fixes)) if fixes else []
    if not reuses:
        return []
    # An entry or a thread, and a wording that would be a copy there.
    places = {(place, r.fix_id) for r in reuses for place in (r.entry_id, r.thread_id) if place}
    places |= {(thread, fix.pk) for fix in fixes.values() for thread in fix.worked_in}
    forms = {pk: exact_form(wordings[fixes[pk]]) for pk in {pk for _, pk in places}}
    wanted = {(place, forms[pk]) for place, pk in places}
    ids = {place for place, _ in wanted}
    near = facts_of(change.actor).filter(
        Q(pk__in=ids) | Q(thread__in=ids), kind=Kind.FIX, purged=False
    )
    return [
        fact
        for fact in near
        if fact not in wordings
        and any((place, exact_form(fact.text)) in wanted for place in (fact.pk, fact.thread_id))
    ]


def original_of(fix: Memory) -> Memory:
    """The fix that this one is an attempt's copy of, while that stands; or else itself."""
    reuse = Reuse.objects.filter(entry=fix).select_related("fix").first()
    original = survivor_of(reuse.fix) if reuse else fix
    return original if is_copy(fix, original) else fix


def is_copy(fix: Memory, original: Memory) -> bool:
    stands = original.kind == Kind.FIX and original.state == State.CURRENT
    return stands and exact_form(fix.text) == exact_form(original.text)
