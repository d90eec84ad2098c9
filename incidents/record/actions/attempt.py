"""Records, verifies and archives the tries made in an incident."""

from uuid import UUID

from django.db.models import Max, QuerySet

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Invalid
from incidents.models import Attempt, Incident
from incidents.models.attempts import DESCRIPTIVE_COLUMNS
from incidents.record.actions.entries import place_in
from incidents.record.queries import IncidentName, attempts_in, find_attempt, surviving_incident
from incidents.record.schemas import NewAttempt
from memory.facts.queries import facts_of
from memory.facts.screen import check_stays_within, is_restricted
from memory.learning.actions import teach_reuse
from memory.learning.searches import searches_before
from memory.models import Kind, Memory, Origin, Reuse, State
from memory.store.add import add_facts
from memory.store.changes import Change, begin_change
from memory.store.copies import is_copy
from memory.store.lifecycle import set_state
from memory.store.trust import reusable_fix, verify_fact

ATTEMPT_COLUMNS = (*DESCRIPTIVE_COLUMNS, "details")
_WORKED = {Attempt.RESOLVED: True, Attempt.FAILED: False}


def record_attempt(
    actor: Actor, incident_id: IncidentName, new: NewAttempt, *, repeats: UUID | None = None
) -> Done[Attempt]:
    """`repeats` names an earlier attempt, whose fix this one tried if it had one that stands."""
    worked_again = (new.reused_fix or repeats) and new.outcome.lower() == Attempt.RESOLVED
    searches = searches_before(actor, f"{new.symptom}\n{new.diagnosis}") if worked_again else []
    with begin_change(actor, "attempt") as change:
        earlier = find_attempt(actor, repeats).fix if repeats else None
        if earlier and earlier.kind == Kind.FIX:
            new = new.model_copy(update={"reused_fix": earlier.pk})
        attempt = store_attempt(change, surviving_incident(actor, incident_id), new)
        if attempt.reused_fix and not is_restricted(attempt.symptom):
            teach_reuse(change, searches, attempt.reused_fix)
    if attempt.reused_fix:
        attempt.reused_fix.refresh_from_db()  # It was counted again as the change ended.
    return change.done(attempt)


def attempt_facts(new: NewAttempt) -> dict[str, Memory]:
    """A remedy that failed says nothing against the diagnosis, which may yet prove right."""
    outcome = new.outcome.lower()
    told = {"symptom": (new.symptom, Kind.SYMPTOM, "")}
    if outcome == Attempt.RESOLVED:
        told["diagnosis"] = (new.diagnosis, Kind.ROOT_CAUSE, "")
        told["fix"] = (new.fix, Kind.FIX, "")
    else:
        result = "failed" if outcome == Attempt.FAILED else f"the outcome was {outcome}"
        told["diagnosis"] = (new.diagnosis, Kind.HYPOTHESIS, "")
        told["fix"] = (new.fix, Kind.RULED_OUT, f"it was tried and {result}")
    return {
        role: Memory(text=text, kind=kind, evidence=evidence, origin=Origin.ATTEMPT)
        for role, (text, kind, evidence) in told.items()
        if text
    }


def store_attempt(change: Change, incident: Incident, new: NewAttempt) -> Attempt:
    outcome, project = new.outcome.lower(), change.actor.project
    reused = reusable_fix(change.actor, new.reused_fix) if new.reused_fix else None
    if reused:
        check_stays_within(reused, incident.pk)
        new = new.model_copy(update={"fix": new.fix or reused.text})
    iteration = new.iteration
    if iteration is None:
        iteration = (attempts_in([incident.pk]).aggregate(last=Max("iteration"))["last"] or 0) + 1
    facts = attempt_facts(new)
    if reused and facts["fix"].kind == Kind.FIX and is_copy(facts["fix"], reused):
        facts["fix"].held_in = reused.held_in
    place_in(incident, list(facts.values()), new.occurred_at)
    add_facts(change, list(facts.values()), first_position=iteration * 3)
    if reused:
        # Like the attempt, it stands or goes with its entry, so undo has nothing to do here.
        Reuse.objects.create(
            project=project,
            fix=reused,
            thread=incident,
            entry=facts["fix"],
            worked=_WORKED.get(outcome),
        )
        change.recount(reused.pk)
    return Attempt.objects.create(
        project=project,
        incident=incident,
        iteration=iteration,
        outcome=outcome,
        reused_fix=reused,
        created_at=new.occurred_at or change.at,
        **facts,
        **{column: getattr(new, column) for column in ATTEMPT_COLUMNS},
    )


def live_parts(change: Change, attempt: Attempt) -> QuerySet[Memory]:
    parts = facts_of(change.actor).filter(pk__in=[fact.pk for fact in attempt.facts])
    return parts.filter(state__in=[State.CURRENT, State.DRAFT])


def archive_attempt(actor: Actor, attempt_id: UUID | str, reason: str = "") -> Done[Attempt]:
    with begin_change(actor, "archive", reason) as change:
        set_state(change, live_parts(change, find_attempt(actor, attempt_id)), State.ARCHIVED)
        return change.done(find_attempt(actor, attempt_id))


def mark_resolving(change: Change, attempt: Attempt) -> None:
    """An attempt whose outcome was undecided turns out to be the one that worked."""
    if attempt.outcome == Attempt.FAILED or attempt.symptom.state != State.CURRENT:
        raise Invalid("a failed or archived attempt resolves nothing", field="resolving_attempt")
    if not change.save_row(Attempt, {"id": attempt.pk}, {"outcome": Attempt.RESOLVED}):
        return
    promoted = []
    for fact in live_parts(change, attempt):
        # A diagnosis that a person has ruled out stays so.
        if fact.pk == attempt.fix_id or fact.kind == Kind.HYPOTHESIS:
            fact.kind = Kind.FIX if fact.pk == attempt.fix_id else Kind.ROOT_CAUSE
            fact.evidence = ""
            promoted.append(fact)
    change.save(*promoted)
    reuses = Reuse.objects.filter(entry=attempt.fix_id) if attempt.fix_id else Reuse.objects.none()
    for key in reuses.values(*Reuse.JOURNAL.key):
        change.save_row(Reuse, dict(key), {"worked": True})


def verify_attempt(actor: Actor, attempt_id: UUID | str) -> Done[Attempt]:
    """As `verify_fact`, for each of the attempt's facts."""
    with begin_change(actor, "verify") as change:
        attempt = find_attempt(actor, attempt_id)
        for fact in live_parts(change, attempt) or [attempt.symptom]:
            verify_fact(actor, fact.pk)
        return change.done(find_attempt(actor, attempt_id))
