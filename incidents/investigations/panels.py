"""What the incident page shows of an investigation."""

from typing import Any

from accounts.actor import Actor
from incidents.investigations.handover import investigation_of
from incidents.investigations.vocabulary import SUGGESTIONS
from incidents.models import Attempt, Incident
from incidents.record.attempt_replies import present_attempts
from incidents.record.queries import attempts_in
from memory.models import State


def investigation_panels(actor: Actor, incident: Incident) -> dict[str, Any]:
    attempts = present_attempts(list(attempts_in([incident.pk])))
    if not incident.is_open or incident.state != State.CURRENT:
        return {"attempts": attempts}
    return {
        "attempts": attempts,
        "live": investigation_of(actor, incident),
        "suggestions": SUGGESTIONS,
        "resolving_choices": [
            (attempt.id, f"{attempt.iteration}. {(attempt.fix or attempt.symptom)[:80]}")
            for attempt in attempts
            if attempt.active and attempt.outcome != Attempt.FAILED
        ],
    }
