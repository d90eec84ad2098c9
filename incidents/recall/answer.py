"""Has this happened before? Search and recall each retrieve, rescore, cut, load and present."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from accounts.actor import Actor
from accounts.models import Project
from foundation.outages import skipped_if_disk_is_full
from foundation.rows import without_waiting
from foundation.scrubbing import scrub
from foundation.work.health import degraded_parts
from incidents.recall.briefing import brief, statements_for
from incidents.recall.drafts import matching_drafts
from incidents.recall.matches import (
    Matches,
    cut_to_facts,
    cut_to_incidents,
    load,
    rescore,
    retrieve,
)
from incidents.recall.recommendation import is_weak, judge
from incidents.recall.replies import Answer, IncidentHit, Match, MemoryHit, RecallReply, SearchReply
from incidents.recall.schemas import RecallRequest
from incidents.record.replies import MemoryOut, Presenter, present_memory
from memory.access_log import count_use, log_search
from memory.models import Memory


def search(actor: Actor, request: RecallRequest) -> SearchReply:
    request, redacted = scrub(request)
    found = rescore(retrieve([actor.project], request), request)
    matches = load(cut_to_facts(found, request.limit), request, in_full=False)
    with _answer(actor, "search", request, matches, [], redacted) as answer:
        return SearchReply(**vars(answer), results=_memory_hits(matches, request.limit))


def recall(actor: Actor, request: RecallRequest, also: Sequence[Project] = ()) -> RecallReply:
    """`also` names further projects to search; the caller must know that the actor may."""
    request, redacted = scrub(request)
    found = rescore(retrieve([actor.project, *also], request), request)
    matches = load(cut_to_incidents(found, request.limit), request, in_full=True)
    presenter = matches.presenter
    served = [
        fact
        for pk in (match.incident.pk for match in matches.incidents)
        for fact in (
            *presenter.in_force(pk),
            *presenter.reused_fixes(pk),
            *presenter.failed_fixes(pk),
        )
    ]
    close = [match.incident for match in matches.incidents if not is_weak(match.hit.score)]
    briefing = brief(close, presenter, statements_for(close, presenter)) if close else None
    with _answer(actor, "recall", request, matches, served, redacted) as answer:
        return RecallReply(
            **vars(answer),
            briefing=briefing,
            incidents=_incident_hits(matches),
            memories=_memory_hits(matches, request.limit),
        )


def _incident_hits(matches: Matches) -> list[IncidentHit]:
    return [
        IncidentHit.of(
            matches.presenter.incident(match.incident, recall=True),
            Match.of_hit(match.hit, match.source, match.path),
            match.hit.snippet,
        )
        for match in matches.incidents
    ]


def _memory_hits(matches: Matches, limit: int) -> list[MemoryHit]:
    paths: dict[UUID | None, list[str]] = {m.incident.pk: m.path for m in matches.incidents}
    hits = []
    for hit in matches.facts[:limit]:
        path = paths.get(hit.fact.thread_id, [])
        match = Match.of_hit(hit, "both" if path else "vector", path)
        hits.append(MemoryHit.of(matches.presenter.memory(hit.fact), match))
    return hits


def _known_fix(fix: Memory, presenter: Presenter) -> MemoryOut:
    """It may be from an incident that did not match."""
    is_loaded = fix.thread_id is None or fix.thread_id in presenter.incidents
    return presenter.memory(fix) if is_loaded else present_memory(fix, presenter.as_of)


@contextmanager
def _answer(
    actor: Actor,
    operation: str,
    request: RecallRequest,
    matches: Matches,
    entries: list[Memory],
    redacted: list[str],
) -> Iterator[Answer]:
    """Judges the matches, and logs the search while the rest of the reply is built."""
    conclusion, facts = judge(matches), matches.facts[: request.limit]
    fix = [conclusion.fix] if conclusion.fix else []
    known_fix = _known_fix(fix[0], matches.presenter) if fix else None
    drafts = matching_drafts(actor, request)
    with skipped_if_disk_is_full(), without_waiting():
        access = log_search(
            actor,
            operation,
            [*(hit.fact for hit in facts), *fix, *entries],
            query=request.query,
            filters=request.model_dump(mode="json", exclude={"query"}, exclude_defaults=True),
            ranked_facts=[(hit.fact.pk, hit.score) for hit in facts],
            ranked_threads=[(match.incident.pk, match.hit.score) for match in matches.incidents],
            recommendation=conclusion.recommendation,
        )
        if not request.as_of:
            useful = [hit.fact for hit in facts if not is_weak(hit.score)]
            count_use(actor, {fact.pk for fact in (*useful, *fix)})
        yield Answer(
            recall_id=access.pk,
            recommendation=conclusion.recommendation,
            advice=conclusion.advice,
            known_fix=known_fix,
            drafts=drafts,
            redacted=redacted,
            degraded=list(dict.fromkeys([*matches.degraded, *degraded_parts()])),
        )
