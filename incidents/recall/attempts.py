"""Earlier attempts with a similar symptom, under the same rules as any other recall."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.db.models import Q

from accounts.actor import Actor
from incidents.graph.related import RelatedAttempt, related_attempt
from incidents.graph.shared import SharedQuery, shared_patterns
from incidents.models import Attempt, Incident
from incidents.recall.answer import search
from incidents.recall.matches import is_weak
from incidents.recall.recommendation import Recommendation
from incidents.recall.replies import SearchReply
from incidents.recall.schemas import RecallRequest
from incidents.record.queries import live_attempts, load_incidents
from incidents.record.replies import MemoryOut
from memory.facts.replies import disputes_of


@dataclass
class AttemptHit:
    attempt: RelatedAttempt
    source: str
    # These are known for a match by symptom, not for one by error category alone.
    score: float | None = None
    incident: Incident | None = None
    disputed: bool = False


@dataclass(frozen=True)
class SimilarAttempts:
    recall_id: UUID
    recommendation: Recommendation
    # Best first. Under `apply_known_fix` the first is the one whose fix is meant.
    hits: list[AttemptHit]


def similar_attempts(
    actor: Actor, request: RecallRequest, threshold: float | None = None, system_alias: str = ""
) -> SimilarAttempts:
    """An error category narrows the search, and adds what fixed such errors in other systems."""
    wanted = Q(attempt__isnull=False)
    if request.error_category:
        wanted &= Q(attempt__error_category__iexact=request.error_category)
    if system_alias:
        wanted &= Q(thread__incident__details__system_alias__iexact=system_alias)
    # More are ranked than are shown, so that failed tries cannot crowd out the one that worked.
    wider = request.model_copy(update={"limit": request.limit + 10})
    found = search(actor, wider.narrowed(wanted))
    hits = _by_symptom(actor, found, settings.WEAK_MATCH if threshold is None else threshold)
    known = next((hit for hit in hits if _ended_with(hit.attempt, found.known_fix)), None)
    if known:
        recommendation = Recommendation.APPLY_KNOWN_FIX
        hits.sort(key=lambda hit: hit is not known)
    elif hits and not is_weak(hits[0].score or 0):
        recommendation = Recommendation.REVIEW_SUGGESTIONS
    else:
        recommendation = Recommendation.NO_MATCH
    if request.error_category:
        query = SharedQuery(
            error_category=request.error_category,
            current_project=request.system,
            max_hops=1,
            limit=request.limit,
        )
        _join(hits, shared_patterns(actor, query).matches)
    return SimilarAttempts(found.recall_id, recommendation, hits[: request.limit])


def _ended_with(attempt: RelatedAttempt, fix: MemoryOut | None) -> bool:
    if fix is None or attempt.outcome != Attempt.RESOLVED:
        return False
    return attempt.fix_id == fix.id or attempt.fix == fix.memory


def _by_symptom(actor: Actor, found: SearchReply, threshold: float) -> list[AttemptHit]:
    scores = {hit.id: hit.score for hit in found.results if hit.score >= threshold}
    attempts = list(live_attempts([actor.project]).filter(symptom__in=scores))
    disputes = disputes_of(fact for attempt in attempts for fact in attempt.facts)
    shown = [related_attempt(attempt, []) for attempt in attempts]
    incidents = load_incidents([actor.project.pk], [each.incident_id for each in shown])
    hits = [
        AttemptHit(
            each,
            "vector",
            scores[each.symptom_id],
            incidents[each.incident_id],
            disputed=bool(disputes.keys() & {each.symptom_id, each.diagnosis_id, each.fix_id}),
        )
        for each in shown
    ]
    return sorted(hits, key=lambda hit: -scores[hit.attempt.symptom_id])


def _join(hits: list[AttemptHit], by_category: list[RelatedAttempt]) -> None:
    matched = {hit.attempt.id: hit for hit in hits}
    for attempt in by_category:
        if attempt.id in matched:
            matched[attempt.id].source = "both"
        else:
            hits.append(AttemptHit(attempt, "graph"))
