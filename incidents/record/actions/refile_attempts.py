"""What becomes of an incident's attempts when it is filed again."""

from collections import defaultdict
from collections.abc import Sequence

from incidents.models import Attempt, Incident
from incidents.record.actions.attempt import (
    ATTEMPT_COLUMNS,
    attempt_facts,
    live_parts,
    store_attempt,
)
from incidents.record.actions.refile import FILED_AGAIN, drop, respell
from incidents.record.schemas import NewAttempt
from memory.facts.queries import find_fact, survivor_of
from memory.models import Kind, State
from memory.store.changes import Change
from memory.store.copies import original_of
from memory.store.undo import UNDONE
from memory.text.normalise import fingerprint

# The evidence with which format 1 ruled out a failed attempt's diagnosis.
BLAMED_FOR_ITS_REMEDY = "the attempt based on it failed"


def add_missing_attempts(change: Change, incident: Incident, filed: Sequence[NewAttempt]) -> None:
    by_symptom = defaultdict(list)
    for attempt in _on_record(incident) if filed else ():
        by_symptom[attempt.symptom.first_fingerprint].append(attempt)
    for new in filed:
        alike = by_symptom[fingerprint(Kind.SYMPTOM, new.symptom)]
        if not any(_says_the_same(change, each, new) or _was_purged(each, new) for each in alike):
            store_attempt(change, incident, new.model_copy(update={"iteration": None}))


def refile_attempts(change: Change, incident: Incident, filed: Sequence[NewAttempt]) -> None:
    """Store a filing's attempts; each replaces a differing one of the same iteration."""
    made_here = [
        each for each in (_on_record(incident) if filed else ()) if each.incident_id == incident.pk
    ]
    purged = [each for each in made_here if any(fact.purged for fact in each.facts)]
    stored = {attempt.iteration: attempt for attempt in made_here}
    for place, new in enumerate(filed, start=1):
        iteration = place if new.iteration is None else new.iteration
        earlier = stored.pop(iteration, None)
        if any(_was_purged(attempt, new) for attempt in purged):
            continue
        if earlier and _says_the_same(change, earlier, new):
            for role, told in attempt_facts(new).items():
                respell(change, getattr(earlier, role), told)
            continue
        when = new.occurred_at or incident.occurred_at
        made = store_attempt(
            change, incident, new.model_copy(update={"iteration": iteration, "occurred_at": when})
        )
        if earlier:
            drop(change.because(FILED_AGAIN), list(live_parts(change, earlier)), made.facts)


def _on_record(incident: Incident) -> list[Attempt]:
    """Those that a person deleted too, so that filing again does not bring them back."""
    attempts = Attempt.objects.filter(symptom__thread=incident).exclude(
        symptom__state_reason=UNDONE
    )
    attempts = attempts.exclude(symptom__state=State.SUPERSEDED, symptom__superseded_by=None)
    related = attempts.select_related("symptom", "diagnosis", "fix", "reused_fix")
    return list(related.order_by("iteration", "created_at", "symptom__recorded_at"))


def _marks(new: NewAttempt) -> set[str]:
    return {
        fingerprint(fact.kind, fact.text, fact.evidence) for fact in attempt_facts(new).values()
    }


def _was_purged(attempt: Attempt, new: NewAttempt) -> bool:
    purged = {fact.first_fingerprint for fact in attempt.facts if fact.purged}
    as_format_1 = fingerprint(Kind.RULED_OUT, new.diagnosis, BLAMED_FOR_ITS_REMEDY)
    return bool(purged) and not purged.isdisjoint({as_format_1, *_marks(new)})


def _says_the_same(change: Change, attempt: Attempt, new: NewAttempt) -> bool:
    """As first filed, whatever people have made of it since."""
    words = _marks(new)
    if attempt.fix and new.reused_fix and not new.fix:
        words.add(attempt.fix.first_fingerprint)
    # A fix's first wording holds the first outcome, which closing may have changed since.
    has_the_outcome = attempt.outcome == new.outcome.lower() or bool(new.fix)
    return (
        words == {fact.first_fingerprint for fact in attempt.facts}
        and has_the_outcome
        and all(getattr(attempt, column) == getattr(new, column) for column in ATTEMPT_COLUMNS)
        and _reuses_the_same(change, attempt, new)
    )


def _reuses_the_same(change: Change, attempt: Attempt, new: NewAttempt) -> bool:
    # A file cannot name a fix, so saying nothing of one takes nothing back.
    if new.reused_fix is None or new.reused_fix == attempt.reused_fix_id:
        return True
    named = original_of(survivor_of(find_fact(change.actor, new.reused_fix, include_deleted=True)))
    return attempt.reused_fix is not None and named == survivor_of(attempt.reused_fix)
