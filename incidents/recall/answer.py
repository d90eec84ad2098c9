"""Has this happened before? Search and recall each retrieve, rescore, cut, load and present."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from accounts.actor import Actor
from accounts.models import Project
from foundation.outages import skipped_if_disk_is_full
from foundation.rows import without_waiting
from foundation.scrubbing import taken_out
from foundation.work.health import degraded_parts
from incidents.recall import brief_view, full_view
from incidents.recall.budget import fit_recall, fit_search
from incidents.recall.drafts import matching_drafts
from incidents.recall.fact_gists import fact_gist
from incidents.recall.fit import Fits, fits_of
from incidents.recall.gists import RecallGist, SearchGist
from incidents.recall.hidden import hidden_match
from incidents.recall.matches import (
    Matches,
    cut_to_facts,
    cut_to_incidents,
    is_weak,
    load,
    rescore,
    retrieve,
)
from incidents.recall.recommendation import Conclusion, judge
from incidents.recall.replies import Outcome, RecallReply, SearchReply
from incidents.recall.schemas import RecallRequest
from incidents.record.replies import CAUSE_AND_FIX
from memory.access_log import count_use, log_search
from memory.models import Kind, Memory
from memory.search.results import FactHit


@dataclass(frozen=True)
class _Found:
    operation: str
    request: RecallRequest
    matches: Matches
    fits: Fits
    conclusion: Conclusion
    # Those within the limit.
    hits: list[FactHit]


def search(actor: Actor, request: RecallRequest) -> SearchReply:
    found = _find(actor, "search", request, in_full=False)
    matches, fits = found.matches, found.fits
    known_fix = full_view.known_fix(found.conclusion.fix, matches, fits)
    with _logged(actor, found, (hit.fact for hit in found.hits)) as outcome:
        results = full_view.memory_hits(found.hits, matches, fits)
        return SearchReply(**vars(outcome), known_fix=known_fix, results=results)


def recall(actor: Actor, request: RecallRequest, also: Sequence[Project] = ()) -> RecallReply:
    """`also` names further projects to search; the caller must know that the actor may."""
    found = _find(actor, "recall", request, also, in_full=True)
    matches, fits = found.matches, found.fits
    known_fix = full_view.known_fix(found.conclusion.fix, matches, fits)
    briefing = full_view.briefing(found.conclusion.fix, matches, fits)
    served = [*(hit.fact for hit in found.hits), *_entries(matches)]
    with _logged(actor, found, served) as outcome:
        return RecallReply(
            **vars(outcome),
            known_fix=known_fix,
            briefing=briefing,
            incidents=full_view.incident_hits(matches, fits),
            memories=full_view.memory_hits(found.hits, matches, fits),
        )


def search_briefly(actor: Actor, request: RecallRequest) -> SearchGist:
    found = _find(actor, "search", request, in_full=False)
    known_fix = brief_view.known_fix(found.conclusion.fix, found.matches)
    with _logged(actor, found, (hit.fact for hit in found.hits)) as outcome:
        results = brief_view.search_hits(found.hits, found.matches, found.fits)
        reply = SearchGist(**vars(outcome), known_fix=known_fix, results=results)
        fit_search(reply)
        return reply


def recall_briefly(actor: Actor, request: RecallRequest) -> RecallGist:
    found = _find(actor, "recall", request, in_full=False)
    matches = found.matches
    known_fix = brief_view.known_fix(found.conclusion.fix, matches)
    incidents = brief_view.incident_hits(matches, found.fits)
    others = brief_view.other_hits(found.hits, matches)
    shown = {pk for hit in incidents for pk in hit.memory_ids} | {hit.id for hit in others}
    shown |= {hit.matched.id for hit in incidents if hit.matched}
    loaded = [*(hit.fact for hit in matches.facts), *_entries(matches)]
    with _logged(actor, found, (fact for fact in loaded if fact.pk in shown)) as outcome:
        reply = RecallGist(
            **vars(outcome), known_fix=known_fix, incidents=incidents, memories=others
        )
        fit_recall(reply)
        return reply


def _find(
    actor: Actor,
    operation: str,
    request: RecallRequest,
    also: Sequence[Project] = (),
    *,
    in_full: bool,
) -> _Found:
    cut = cut_to_facts if operation == "search" else cut_to_incidents
    candidates = cut(rescore(retrieve(actor, also, request), request), request.limit)
    matches = load(actor, candidates, request, in_full=in_full)
    fits, hits = fits_of(matches), matches.facts[: request.limit]
    if request.kind and Kind.NOTE not in request.kind:
        dismissed = matches.presenter.is_dismissed
        hits = [hit for hit in hits if not (hit.fact.kind in CAUSE_AND_FIX and dismissed(hit.fact))]
    return _Found(operation, request, matches, fits, judge(matches, fits), hits)


def _entries(matches: Matches) -> Iterator[Memory]:
    for match in matches.incidents:
        yield from matches.presenter.lessons(match.incident.pk)
        yield from matches.presenter.failed_fixes(match.incident.pk)


@contextmanager
def _logged(actor: Actor, found: _Found, served: Iterable[Memory]) -> Iterator[Outcome]:
    """Logs the search while the rest of the reply is built."""
    request, matches, conclusion = found.request, found.matches, found.conclusion
    fix = [conclusion.fix] if conclusion.fix else []
    runbooks = [fact for fact, _ in matches.runbooks]
    drafts = matching_drafts(actor, request)
    notes = [fact_gist(fact, matches.presenter) for fact in matches.service_notes]
    chosen = request.model_dump(mode="json", exclude={"query", "view"}, exclude_defaults=True)
    with skipped_if_disk_is_full(), without_waiting():
        access = log_search(
            actor,
            found.operation,
            [*served, *fix, *matches.service_notes, *runbooks],
            query=request.query,
            filters=chosen | request.notes,
            ranked_facts=[(hit.fact.pk, hit.score) for hit in found.hits],
            ranked_threads=[(match.incident.pk, match.hit.score) for match in matches.incidents],
            recommendation=conclusion.recommendation,
        )
        if not request.as_of:
            useful = [hit.fact for hit in found.hits if not is_weak(hit.score)]
            count_use(actor, {fact.pk for fact in (*useful, *fix, *runbooks)})
        yield Outcome(
            recall_id=access.pk,
            recommendation=conclusion.recommendation,
            advice=conclusion.advice,
            drafts=drafts,
            hidden_match=hidden_match(matches.hidden, request),
            service_notes=notes,
            runbooks=[match for _, match in matches.runbooks],
            redacted=taken_out(),
            degraded=list(dict.fromkeys([*matches.degraded, *degraded_parts()])),
        )
