"""An agent may change a verified or proven fact, but it is not trusted again until a lead says so.

Such a fact is held: it loses its verification and track record, and is never recommended. The rule
compares what is saved with what was stored, so it covers every operation, undo included.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import cast
from uuid import UUID

from django.db.models import Q

from memory.models import Kind, Memory, Origin, Reuse, Revision, RowRevision, State
from memory.text.normalise import exact_form

# What a fact says, and where and until when it applies.
MEANING = ("text", "evidence", "kind", "service_id", "environment", "expires_at")


def histories_of(fact_ids: Collection[UUID]) -> dict[UUID, list[Revision]]:
    histories = defaultdict(list)
    revisions = Revision.objects.filter(memory__in=fact_ids).select_related("service")
    for revision in revisions.order_by("number"):
        histories[revision.memory_id].append(revision)
    return histories


def before_hold(history: Sequence[Revision], held_in: UUID | None = None) -> Revision | None:
    """The fact as it stood before it was held; None if the change that held it also made it.

    It counts from where the hold first began, since undoing an answer brings the hold back.
    """
    held_in = held_in or history[-1].held_in
    began = next((n for n, each in enumerate(history) if held_in and each.held_in == held_in), None)
    holding = set()
    for revision in reversed(history if began is None else history[: began + 1]):
        if revision.held_in:
            holding.add(revision.change_id)
        elif revision.change_id not in holding:
            return revision
    return None


def was_trusted(history: Sequence[Revision], before: Revision | None) -> bool:
    """Proven at any time, or an agent could delete its reuses, reword it and bring them back."""
    return bool(before and before.verified_at) or any(each.worked_count > 1 for each in history)


def hold_changed(facts: Sequence[Memory], change_id: UUID, *, by_agent: bool) -> None:
    """Set or clear the hold on facts that are about to be saved."""
    watched = {fact.pk: fact for fact in facts if fact.revision and (by_agent or fact.held_in)}
    if not watched:
        return
    ever_trusted = Revision.objects.filter(
        Q(verified_at__isnull=False) | Q(worked_count__gt=1), memory__in=watched
    )
    trusted = set()
    for pk, history in histories_of(set(ever_trusted.values_list("memory", flat=True))).items():
        before = before_hold(history, watched[pk].held_in)
        if before and was_trusted(history, before):
            _compare(watched[pk], before, change_id)
            trusted.add(pk)
    if by_agent:
        _hold_copies(watched, trusted, change_id)


def _hold_copies(facts: Mapping[UUID, Memory], trusted: Collection[UUID], change_id: UUID) -> None:
    """A copy shares the standing of the fix that worked again there, and follows its hold."""
    fixes = [pk for pk, fact in facts.items() if fact.kind == Kind.FIX and pk not in trusted]
    stored = list(Memory.objects.filter(pk__in=fixes).values_list("pk", "thread", "text"))
    for pk, (fix_id, wording) in _originals(stored, "fix__text").items():
        copy = facts[pk]
        if fix_id in facts:
            copy.held_in = facts[fix_id].held_in
        elif exact_form((copy.superseded_by or copy).text) != wording:
            copy.held_in = copy.held_in or change_id


def was_copy(before: Revision) -> bool:
    stood = [(before.memory_id, before.thread_id, before.text)]
    return before.kind == Kind.FIX and bool(_originals(stood, "fix__revisions__text"))


def _originals(
    facts: Sequence[tuple[UUID, UUID | None, str]], wording: str
) -> dict[UUID, tuple[UUID, str]]:
    """Of these ids, threads and texts, those that repeat a fix which worked there, and which."""
    here = Q(entry__in=[pk for pk, _, _ in facts]) | Q(thread__in=[at for _, at, _ in facts if at])
    tried = Reuse.objects.filter(here, worked=True).values_list("entry", "thread", "fix", wording)
    proven = {(entry or thread, exact_form(text)): fix for entry, thread, fix, text in tried}
    found = {}
    for pk, thread, text in facts if proven else ():
        form = exact_form(text)
        if (fix := proven.get((pk, form)) or proven.get((thread, form))) and fix != pk:
            found[pk] = fix, form
    return found


def _compare(fact: Memory, before: Revision, change_id: UUID) -> None:
    is_reworded = any(getattr(fact, name) != getattr(before, name) for name in MEANING)
    is_changed = is_reworded or _is_retied(fact, before)
    has_moved = (fact.state == State.CURRENT) != (before.state == State.CURRENT)
    is_unverified = before.verified_at and not fact.verified_at
    fact.held_in = (fact.held_in or change_id) if is_changed or has_moved or is_unverified else None
    if is_changed:
        fact.verified_at, fact.verified_by = None, ""


def _is_retied(fact: Memory, before: Revision) -> bool:
    """A runbook's alerts and services are in a row of its own, which no revision brings back."""
    since = RowRevision.objects.filter(project=fact.project_id, at__gt=before.at)
    return fact.origin == Origin.RUNBOOK and since.filter(key__fact_id=str(fact.pk)).exists()


def stand_ins(project_id: UUID, saved: Mapping[UUID, Memory]) -> Iterator[Memory]:
    """What would be served in place of the held facts, now held with them, unsaved.

    That is their successors, and the untried fixes beside a held fix. `saved` is what an agent's
    change has saved; those instances are used, so that its reply is up to date.
    """
    holds = {
        f.superseded_by_id: f.held_in for f in saved.values() if f.held_in and f.superseded_by_id
    }
    threads = {f.thread_id for f in saved.values() if f.held_in or f.kind == Kind.FIX} - {None}
    facts = Memory.objects.filter(project=project_id, purged=False)
    held_fixes = facts.filter(thread__in=threads, held_in__isnull=False, revisions__kind=Kind.FIX)
    beside = dict(held_fixes.values_list("thread", "held_in")) if threads else {}
    if not (holds or beside):
        return
    untrusted = facts.filter(
        state=State.CURRENT, held_in=None, verified_at=None, worked_count__lte=1
    )
    for stored in untrusted.filter(Q(pk__in=holds) | Q(thread__in=beside, kind=Kind.FIX)):
        fact = saved.get(stored.pk, stored)
        fact.held_in = holds.get(fact.pk) or beside.get(cast(UUID, fact.thread_id))
        yield fact
