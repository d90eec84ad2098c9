"""How a fact earns trust: a person verifies it, or a fix works again."""

from uuid import UUID

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from memory.facts.queries import find_fact, survivor_of
from memory.facts.replies import HELD
from memory.facts.screen import check_stays_within
from memory.models import Basis, Kind, Memory, Reuse, State
from memory.store.changes import Change, begin_change
from memory.store.copies import original_of

ANSWER_THE_HOLD = f"{HELD} A lead keeps or reverts it under Review, Agents."


def verify_fact(actor: Actor, memory_id: UUID | str) -> Done[Memory]:
    """A person verifies. An agent can only ask: see `verification_asked_by` on the result."""
    with begin_change(actor, "verify") as change:
        fact = find_fact(actor, memory_id)
        if fact.state != State.CURRENT:
            raise Conflict(f"Only a current fact can be verified; this one is {fact.state}.")
        if actor.is_person:
            mark_verified(change, fact)
        else:
            fact.verification_asked_by = actor.name
        change.save(fact)
        return change.done(fact)


def verification_notice(actor: Actor) -> str:
    if actor.is_person:
        return "Verified."
    return "An agent's key cannot verify. The request now waits for a lead."


def mark_verified(change: Change, fact: Memory) -> None:
    if fact.held_in:
        raise Conflict(ANSWER_THE_HOLD, code="held")
    fact.verified_at, fact.verified_by = change.at, change.actor.name
    fact.verification_asked_by = ""
    if fact.basis == Basis.INFERRED:
        fact.basis = Basis.CONFIRMED


def decline_verification(actor: Actor, memory_id: UUID | str) -> Done[Memory]:
    actor.require(Right.LEAD)
    with begin_change(actor, "decline verification") as change:
        fact = find_fact(actor, memory_id)
        if fact.verification_asked_by:
            fact.verification_asked_by = ""
            change.save(fact)
        return change.done(fact)


def reusable_fix(actor: Actor, fix_id: UUID | str) -> Memory:
    """The fix that holds the track record: the one that replaced this, or that this repeats."""
    fix = survivor_of(find_fact(actor, fix_id))
    if fix.kind != Kind.FIX:
        raise Invalid(f"Only a fix can be reused; this fact is of the kind {fix.kind}.")
    if fix.state != State.CURRENT:
        raise Conflict(f"This fix is {fix.state}; restore it before counting a reuse.")
    return original_of(fix)


def record_reuse(
    actor: Actor, fix_id: UUID | str, thread_id: UUID, *, worked: bool
) -> Done[Memory]:
    """A thread's verdict on a fix. A later one takes the place of an earlier one."""
    with begin_change(actor, "reuse") as change:
        fix = reusable_fix(actor, fix_id)
        check_stays_within(fix, thread_id)
        key = {"fix_id": fix.pk, "thread_id": thread_id, "entry_id": None}
        change.save_row(Reuse, key, {"worked": worked})
        return change.done(fix)
