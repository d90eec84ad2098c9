"""Search (facts) and recall (incidents and facts): has this happened before?"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from accounts.actor import Actor
from accounts.models import Project
from foundation.outages import skipped_if_disk_is_full
from foundation.rows import without_waiting
from foundation.schema import Reply
from foundation.scrubbing import scrub
from foundation.work.health import degraded_parts
from incidents.recall.briefing import Briefing, brief, statements_for
from incidents.recall.drafts import DraftMention, matching_drafts
from incidents.recall.matches import Matches, RecallRequest, find_matches
from incidents.recall.recommendation import Advice, Recommendation, is_weak, judge
from incidents.record.replies import IncidentOut, MemoryOut
from memory.access_log import count_use, log_search
from memory.models import Memory


class Match(Reply):
    score: float
    weak: bool
    why: str
    matched_words: list[str]
    source: Literal["vector", "graph", "both"] = Field(
        "vector", description="vector: by its own words or meaning; graph: through a link."
    )
    path: list[str] = []


class MemoryHit(Match, MemoryOut):
    pass


class IncidentHit(Match, IncidentOut):
    snippet: str


class Answer(Reply):
    recall_id: UUID
    recommendation: Recommendation
    advice: Advice | None = Field(
        description="apply_directly: the fix is verified and has worked more than once."
    )
    known_fix: MemoryOut | None
    drafts: list[DraftMention] = Field(description="Drafts that match, which nobody has accepted.")
    redacted: list[str]
    degraded: list[str]


class SearchReply(Answer):
    results: list[MemoryHit]


class RecallReply(Answer):
    # What the incidents that are not weak add up to.
    briefing: Briefing | None
    incidents: list[IncidentHit]
    memories: list[MemoryHit]


def search(actor: Actor, request: RecallRequest) -> SearchReply:
    request, redacted = scrub(request)
    matches = find_matches([actor.project], request, in_full=False)
    # An incident that no fact in the reply belongs to must not decide the recommendation.
    del matches.facts[request.limit :]
    threads = {hit.fact.thread_id for hit in matches.facts}
    matches.incidents = [match for match in matches.incidents if match.incident.pk in threads]
    with _answer(actor, "search", request, matches, []) as answer:
        return SearchReply(**answer, redacted=redacted, results=_memory_hits(matches))


def recall(actor: Actor, request: RecallRequest, also: Sequence[Project] = ()) -> RecallReply:
    """`also` names further projects to search; the caller must know that the actor may."""
    request, redacted = scrub(request)
    matches = find_matches([actor.project, *also], request)
    del matches.incidents[request.limit :]
    presenter = matches.presenter
    entries = [fact for m in matches.incidents for fact in presenter.in_force(m.incident.pk)]
    close = [match.incident for match in matches.incidents if not is_weak(match.hit.score)]
    statements = statements_for(close, presenter)
    with _answer(actor, "recall", request, matches, entries) as answer:
        return RecallReply(
            briefing=brief(close, presenter, statements) if close else None,
            **answer,
            redacted=redacted,
            incidents=_incident_hits(matches),
            memories=_memory_hits(matches),
        )


def _incident_hits(matches: Matches) -> list[IncidentHit]:
    return [
        IncidentHit(
            **matches.presenter.incident_fields(match.incident, recall=True),
            **_match_fields(match.hit.score, match.hit.why, match.hit.words),
            snippet=match.hit.snippet,
            source=match.source,
            path=match.path,
        )
        for match in matches.incidents
    ]


def _match_fields(score: float, why: str, words: list[str]) -> dict[str, Any]:
    return {"score": score, "weak": is_weak(score), "why": why, "matched_words": words}


def _memory_hits(matches: Matches) -> list[MemoryHit]:
    paths: dict[UUID | None, list[str]] = {m.incident.pk: m.path for m in matches.incidents}
    return [
        MemoryHit(
            **matches.presenter.memory_fields(hit.fact),
            **_match_fields(hit.score, hit.why, hit.words),
            source="both" if paths.get(hit.fact.thread_id) else "vector",
            path=paths.get(hit.fact.thread_id, []),
        )
        for hit in matches.facts
    ]


@contextmanager
def _answer(
    actor: Actor, operation: str, request: RecallRequest, matches: Matches, entries: list[Memory]
) -> Iterator[dict[str, Any]]:
    """Judge the matches and cut the facts to the limit. Logs while the reply is built."""
    verdict = judge(matches)
    del matches.facts[request.limit :]
    fix = [verdict.fix] if verdict.fix else []
    drafts = matching_drafts(actor, request)
    with skipped_if_disk_is_full(), without_waiting():
        access = log_search(
            actor,
            operation,
            [*(hit.fact for hit in matches.facts), *fix, *entries],
            query=request.query,
            filters=request.model_dump(mode="json", exclude={"query"}, exclude_defaults=True),
            ranked_facts=[(hit.fact.pk, hit.score) for hit in matches.facts],
            ranked_threads=[(match.incident.pk, match.hit.score) for match in matches.incidents],
            recommendation=verdict.recommendation,
        )
        if not request.as_of:
            useful = [hit.fact for hit in matches.facts if not is_weak(hit.score)]
            count_use(actor, {fact.pk for fact in (*useful, *fix)})
        yield {
            "recall_id": access.pk,
            "recommendation": verdict.recommendation,
            "advice": verdict.advice,
            "known_fix": matches.presenter.memory_fields(verdict.fix) if verdict.fix else None,
            "drafts": drafts,
            "degraded": list(dict.fromkeys([*matches.degraded, *degraded_parts()])),
        }
