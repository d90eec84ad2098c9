"""What an attempt is alike to elsewhere, before the worker has drawn its links."""

from accounts.actor import Actor
from foundation.errors import Unavailable
from incidents.graph.jobs import similar_symptoms
from incidents.models import Attempt
from incidents.record.queries import live_attempts


def count_similar_elsewhere(attempt: Attempt) -> int:
    """The links that the worker is about to draw. Without the model it can draw none."""
    try:
        return len(similar_symptoms(attempt))
    except Unavailable:
        return 0


def count_same_error_elsewhere(actor: Actor, attempt: Attempt) -> int:
    if not attempt.error_category:
        return 0
    same = live_attempts([actor.project]).filter(
        error_category__iexact=attempt.error_category, response_code=attempt.response_code
    )
    return same.exclude(incident__system__iexact=attempt.incident.system).count()
