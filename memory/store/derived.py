"""The columns of a fact that follow from other records. No operation sets them, and undo skips
them: a change works them out again as it ends.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from django.db.models import Q

from accounts.actor import Actor
from memory.facts.queries import all_facts_in, facts_of, merged_threads, survivor_of
from memory.models import Kind, Memory, Reuse, State, Thread

DERIVED_COLUMNS = ("lapsed", "worked_count", "failed_count", "worked_in", "failed_in")


def derive(facts: Sequence[Memory]) -> None:
    """Set what follows from each fact's own kind and thread."""
    supposing = {f.thread_id for f in facts if f.kind == Kind.HYPOTHESIS and f.thread_id}
    ended = (
        set(Thread.objects.filter(pk__in=supposing, is_open=False).values_list("pk", flat=True))
        if supposing
        else ()
    )
    for fact in facts:
        fact.lapsed = fact.kind == Kind.HYPOTHESIS and fact.thread_id in ended
        if fact.held_in:
            fact.worked_in = []
        fact.worked_count = (fact.kind == Kind.FIX and not fact.held_in) + len(fact.worked_in)
        fact.failed_count = len(fact.failed_in)


def outdated_hypotheses(actor: Actor, threads: Collection[UUID]) -> list[Memory]:
    """Those whose thread has ended or reopened since they were saved."""
    wrong = Q(lapsed=True, thread__is_open=True) | Q(lapsed=False, thread__is_open=False)
    hypotheses = facts_of(actor).filter(thread__in=threads, kind=Kind.HYPOTHESIS, purged=False)
    return list(hypotheses.filter(wrong))


def fixes_affected(actor: Actor, facts: Collection[UUID], threads: Collection[UUID]) -> set[UUID]:
    """The fixes whose track record may rest on these facts or threads."""
    resting = Q(fix__in=facts) | Q(entry__in=facts) | Q(entry__state=State.SUPERSEDED)
    if threads:
        resting |= Q(thread__in=threads) | Q(thread__state=State.SUPERSEDED)
    return set(Reuse.objects.filter(resting, project=actor.project).values_list("fix", flat=True))


def recount(actor: Actor, fix_ids: Collection[UUID]) -> Iterator[tuple[Memory, str]]:
    """Each fix whose track record has changed, unsaved, with the reason."""
    places = _live_reuses(actor, fix_ids)
    for fix in all_facts_in(actor.project).filter(pk__in=fix_ids, purged=False):
        # A fix counts once for having been written down, so its own thread adds nothing.
        worked, failed = places[fix.pk, True] - {fix.thread_id}, places[fix.pk, False]
        worked = set() if fix.held_in else worked
        if (worked, failed) == (set(fix.worked_in), set(fix.failed_in)):
            continue
        if worked > set(fix.worked_in):
            reason = "Worked again"
        elif failed > set(fix.failed_in):
            reason = "Failed on reuse"
        else:
            reason = "A reuse no longer counts"
        fix.worked_in, fix.failed_in = sorted(worked), sorted(failed)
        yield fix, reason


def _stands(reuse: Reuse) -> bool:
    """An entry that was replaced still counts only if it went the way of the fix."""
    entry = reuse.entry
    if entry is None or entry.state == State.CURRENT:
        return True
    return entry.superseded_by_id is not None and survivor_of(entry) == survivor_of(reuse.fix)


def _live_reuses(
    actor: Actor, fix_ids: Collection[UUID]
) -> dict[tuple[UUID, bool | None], set[UUID]]:
    """For each fix and result, the current threads that say so. Everyone sees the count, so a
    restricted thread is not in it.
    """
    merged = merged_threads(actor.project.pk)
    reuses = [
        (reuse, merged.get(reuse.thread_id, reuse.thread_id))
        for reuse in Reuse.objects.filter(fix__in=fix_ids).select_related("entry", "fix")
        if _stands(reuse)
    ]
    threads = Thread.objects.filter(pk__in={thread for _, thread in reuses}, state=State.CURRENT)
    current = set(threads.filter(restricted=False).values_list("pk", flat=True))
    places = defaultdict(set)
    for reuse, thread in reuses:
        if thread in current:
            places[reuse.fix_id, reuse.worked].add(thread)
    return places
