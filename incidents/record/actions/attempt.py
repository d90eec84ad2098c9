"""Records, verifies and archives the tries made in an incident."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Max, QuerySet

from accounts.actor import Actor
from foundation.errors import Invalid
from foundation.scrubbing import scrub
from incidents.models import Attempt, Incident
from incidents.models.attempts import DESCRIPTIVE_COLUMNS
from incidents.record.actions.entries import place_in
from incidents.record.queries import attempts_in, find_attempt, surviving_incident
from incidents.record.schemas import NewAttempt
from memory.facts.queries import facts_of
from memory.models import Kind, Memory, Origin, State
from memory.store.add import add_facts
from memory.store.changes import Change, begin_change
from memory.store.lifecycle import set_state
from memory.store.trust import record_reuse, reusable_fix, verify_fact
from memory.text.normalise import fingerprint

_COLUMNS = (*DESCRIPTIVE_COLUMNS, "details")


def record_attempt(
    actor: Actor, incident_id: UUID | str | int, new: NewAttempt
) -> tuple[Attempt, list[str]]:
    """The attempt, and the kinds of secret that were redacted."""
    new, redacted = scrub(new)
    with begin_change(actor, "attempt") as change:
        return _store(change, surviving_incident(actor, incident_id), new), redacted


def _facts(new: NewAttempt) -> dict[str, Memory]:
    outcome = new.outcome.lower()
    told = {"symptom": (new.symptom, Kind.SYMPTOM, "")}
    if outcome == Attempt.RESOLVED:
        told["diagnosis"] = (new.diagnosis, Kind.ROOT_CAUSE, "")
        told["fix"] = (new.fix, Kind.FIX, "")
    elif outcome == Attempt.FAILED:
        told["diagnosis"] = (new.diagnosis, Kind.RULED_OUT, "the attempt based on it failed")
        told["fix"] = (new.fix, Kind.RULED_OUT, "it was tried and failed")
    else:
        told["diagnosis"] = (new.diagnosis, Kind.HYPOTHESIS, "")
        told["fix"] = (new.fix, Kind.RULED_OUT, f"it was tried and the outcome was {outcome}")
    return {
        role: Memory(text=text, kind=kind, evidence=evidence, origin=Origin.ATTEMPT)
        for role, (text, kind, evidence) in told.items()
        if text
    }


def _store(change: Change, incident: Incident, new: NewAttempt) -> Attempt:
    outcome, reused = new.outcome.lower(), None
    if new.reused_fix:
        reused = reusable_fix(change.actor, new.reused_fix)
        if outcome in (Attempt.RESOLVED, Attempt.FAILED):
            record_reuse(change.actor, reused.pk, incident.pk, worked=outcome == Attempt.RESOLVED)
        new = new.model_copy(update={"fix": new.fix or reused.text})
    iteration = new.iteration
    if iteration is None:
        iteration = (attempts_in([incident.pk]).aggregate(last=Max("iteration"))["last"] or 0) + 1
    facts = _facts(new)
    place_in(incident, list(facts.values()), new.occurred_at)
    add_facts(change, list(facts.values()), first_position=iteration * 3)
    return Attempt.objects.create(
        project=change.actor.project,
        incident=incident,
        iteration=iteration,
        outcome=outcome,
        reused_fix=reused,
        created_at=new.occurred_at or change.at,
        **facts,
        **{column: getattr(new, column) for column in _COLUMNS},
    )


def add_missing_attempts(change: Change, incident: Incident, filed: Sequence[NewAttempt]) -> None:
    stored = list(attempts_in([incident.pk])) if filed else []
    for new in filed:
        if not any(_says_the_same(attempt, new) for attempt in stored):
            _store(change, incident, new.model_copy(update={"iteration": None}))


def refile_attempts(change: Change, incident: Incident, filed: Sequence[NewAttempt]) -> None:
    """Store a filing's attempts; each replaces a differing one of the same iteration."""
    if not filed:
        return
    made_here = attempts_in([incident.pk]).filter(incident=incident)
    stored = {attempt.iteration: attempt for attempt in made_here}
    for place, new in enumerate(filed, start=1):
        iteration = place if new.iteration is None else new.iteration
        if earlier := stored.pop(iteration, None):
            if _says_the_same(earlier, new):
                continue
            set_state(change.because("Filed again"), _parts(change, earlier), State.SUPERSEDED)
        when = new.occurred_at or incident.occurred_at
        _store(
            change, incident, new.model_copy(update={"iteration": iteration, "occurred_at": when})
        )


def _says_the_same(attempt: Attempt, new: NewAttempt) -> bool:
    words = {fingerprint(fact.kind, fact.text, fact.evidence) for fact in _facts(new).values()}
    return (
        words == {fact.first_fingerprint for fact in attempt.facts}
        and attempt.outcome == new.outcome.lower()
        and all(getattr(attempt, column) == getattr(new, column) for column in _COLUMNS)
    )


def _parts(change: Change, attempt: Attempt) -> QuerySet[Memory]:
    parts = facts_of(change.actor).filter(pk__in=[fact.pk for fact in attempt.facts])
    return parts.filter(state__in=[State.CURRENT, State.DRAFT])


def archive_attempt(actor: Actor, attempt_id: UUID | str, reason: str = "") -> Attempt:
    with begin_change(actor, "archive", reason) as change:
        set_state(change, _parts(change, find_attempt(actor, attempt_id)), State.ARCHIVED)
        return find_attempt(actor, attempt_id)


def mark_resolving(change: Change, attempt: Attempt) -> None:
    """An attempt whose outcome was undecided turns out to be the one that worked."""
    if attempt.outcome == Attempt.FAILED or attempt.symptom.state != State.CURRENT:
        raise Invalid("a failed or archived attempt resolves nothing", field="resolving_attempt")
    if attempt.outcome == Attempt.RESOLVED:
        return
    attempt.outcome = Attempt.RESOLVED
    attempt.save(update_fields=["outcome"])
    kinds = {attempt.diagnosis_id: Kind.ROOT_CAUSE, attempt.fix_id: Kind.FIX}
    promoted = list(_parts(change, attempt).exclude(pk=attempt.symptom_id))
    for fact in promoted:
        fact.kind, fact.evidence, fact.lapsed = kinds[fact.pk], "", False
    change.save(*promoted)
    if attempt.reused_fix_id and attempt.symptom.thread_id:
        record_reuse(change.actor, attempt.reused_fix_id, attempt.symptom.thread_id, worked=True)


def verify_attempt(actor: Actor, attempt_id: UUID | str) -> Attempt:
    """As `verify_fact`, for each of the attempt's facts."""
    with begin_change(actor, "verify") as change:
        attempt = find_attempt(actor, attempt_id)
        for fact in _parts(change, attempt) or [attempt.symptom]:
            verify_fact(actor, fact.pk)
        return find_attempt(actor, attempt_id)
