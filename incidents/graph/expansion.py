"""Adds to a recall the incidents that links lead to."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings

from accounts.models import Project
from foundation.rows import fetch, id_array
from incidents.graph.walk import describe_step
from incidents.models import Attempt
from incidents.record.queries import live_attempts
from memory.models import Link
from memory.search.results import ThreadHit

_MOST_SEEDS = 3
_MOST_BY_CATEGORY = 10
# The share of its seed's score that a linked incident gets. Mere similarity only confirms a match.
_CARRIED: dict[str, float] = {
    Link.Type.RECURRENCE_OF: 0.7,
    Link.Type.RELATED_TO: 0.7,
    Link.Type.SAME_ERROR: 0.55,
    Link.Type.SIMILAR_TO: 0.0,
}
_LINKS_OF = """
    SELECT source_id, target_id, type, reason FROM memory_link
    WHERE (source_id = ANY(%s) OR target_id = ANY(%s)) AND type = ANY(%s)
"""


@dataclass(frozen=True)
class Lead:
    score: float
    # None for a lead that starts at the error category that was asked for.
    seed: UUID | None
    step: str


def leads_from(hits: Sequence[ThreadHit]) -> dict[UUID, Lead]:
    """The best lead to each incident that is linked to one of the top matches."""
    seeds = {h.thread_id: h.score for h in hits[:_MOST_SEEDS] if h.score >= settings.WEAK_MATCH}
    if not seeds:
        return {}
    links = fetch(_LINKS_OF, id_array(seeds), id_array(seeds), list(_CARRIED))
    leads: dict[UUID, Lead] = {}
    for source, target, link_type, reason in links:
        for seed, end in ((source, target), (target, source)):
            if seed in seeds:
                score = round(seeds[seed] * _CARRIED[link_type], 4)
                if end not in leads or score > leads[end].score:
                    leads[end] = Lead(score, seed, describe_step(link_type, reason))
    return leads


def leads_by_error(
    projects: Sequence[Project], category: str, code: str | None
) -> dict[UUID, Lead]:
    """A shared category alone is a weak match, whatever else is true of it."""
    attempts = live_attempts(projects).filter(
        error_category__iexact=category, outcome=Attempt.RESOLVED
    )
    if code:
        attempts = attempts.filter(response_code=code)
    return {
        attempt.symptom.thread_id: Lead(settings.WEAK_MATCH * 0.75, None, attempt.error_pattern)
        for attempt in attempts.order_by("-created_at")[:_MOST_BY_CATEGORY]
        if attempt.symptom.thread_id
    }
