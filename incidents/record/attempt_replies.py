"""Attempts as callers see them."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from foundation.schema import Reply
from incidents.models import Attempt
from incidents.models.attempts import DESCRIPTIVE_COLUMNS
from memory.facts.queries import survivor_of
from memory.facts.screen import is_restricted
from memory.models import Memory, State
from memory.store.copies import is_copy


class AttemptOut(Reply):
    id: UUID
    incident_id: UUID
    iteration: int
    outcome: str
    symptom: str
    diagnosis: str | None
    fix: str | None
    symptom_id: UUID
    diagnosis_id: UUID | None
    fix_id: UUID | None
    reused_fix_id: UUID | None
    error_category: str
    response_code: str
    severity: str
    host: str
    endpoint: str
    fix_type: str
    component_type: str
    details: dict[str, str]
    confirmed_count: int
    verified: bool
    # False once it is archived; `state_reason` says why.
    active: bool
    state_reason: str
    author: str
    created_at: datetime

    @property
    def described(self) -> list[tuple[str, str]]:
        """Its filled-in fields, for a page."""
        named = ("symptom", "diagnosis", "fix", *DESCRIPTIVE_COLUMNS, "author", "state_reason")
        values = {name: getattr(self, name) for name in named} | self.details
        return [(name, value) for name, value in values.items() if value]


def present_attempts(attempts: Sequence[Attempt]) -> list[AttemptOut]:
    return [present_attempt(attempt) for attempt in attempts]


def present_attempt(attempt: Attempt) -> AttemptOut:
    symptom = survivor_of(attempt.symptom)

    def standing(fact: Memory | None) -> Memory | None:
        """A part that was retired by itself is left out; an archived attempt is shown whole."""
        fact = fact and survivor_of(fact)
        return fact if fact and fact.state in (State.CURRENT, symptom.state) else None

    diagnosis, fix = standing(attempt.diagnosis), standing(attempt.fix)
    # The track record is kept on the fix that was reused, not on its copies.
    reused = attempt.reused_fix and survivor_of(attempt.reused_fix)
    if reused and reused.thread_id != symptom.thread_id and is_restricted(reused):
        reused = None
    counted = reused if fix and reused and attempt.worked and is_copy(fix, reused) else fix
    return AttemptOut(
        id=attempt.id,
        iteration=attempt.iteration,
        outcome=attempt.outcome,
        symptom_id=attempt.symptom_id,
        diagnosis_id=attempt.diagnosis_id,
        fix_id=attempt.fix_id,
        reused_fix_id=attempt.reused_fix_id if reused else None,
        error_category=attempt.error_category,
        response_code=attempt.response_code,
        severity=attempt.severity,
        host=attempt.host,
        endpoint=attempt.endpoint,
        fix_type=attempt.fix_type,
        component_type=attempt.component_type,
        details=attempt.details,
        created_at=attempt.created_at,
        incident_id=attempt.symptom.thread_id or attempt.incident_id,
        symptom=symptom.text,
        diagnosis=diagnosis.text if diagnosis else None,
        fix=fix.text if fix else None,
        confirmed_count=max(counted.worked_count if counted else 0, 1),
        verified=(fix or symptom).verified_at is not None,
        active=symptom.state == State.CURRENT,
        state_reason=symptom.state_reason,
        author=symptom.author,
    )
