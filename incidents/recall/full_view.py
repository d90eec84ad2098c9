"""Matches with all their fields."""

from collections.abc import Sequence
from uuid import UUID

from incidents.recall.briefing import Briefing, brief
from incidents.recall.excerpts import matched_in
from incidents.recall.fit import Fits
from incidents.recall.matches import Matches, is_weak
from incidents.recall.problems import problems_among
from incidents.recall.replies import IncidentHit, Match, MemoryHit
from incidents.recall.statements import Statements, said_in
from incidents.record.follow_ups import open_follow_ups_in
from incidents.record.replies import MemoryOut, present_memory
from memory.models import Memory
from memory.search.results import FactHit


def incident_hits(matches: Matches, fits: Fits) -> list[IncidentHit]:
    hits = []
    for match in matches.incidents:
        fit, snippet = fits[match.incident.pk], match.hit.snippet
        incident = matches.presenter.incident(match.incident, recall=True)
        incident.summary = fit.summary
        matched = matched_in(fit, incident.title, matches.presenter, snippet)
        how = Match.of_hit(match.hit, match.source, match.path)
        hits.append(IncidentHit.of(incident, how, snippet, matched))
    return hits


def memory_hits(hits: Sequence[FactHit], matches: Matches, fits: Fits) -> list[MemoryHit]:
    paths: dict[UUID | None, list[str]] = {m.incident.pk: m.path for m in matches.incidents}
    shown = []
    for hit in hits:
        path = paths.get(hit.fact.thread_id, [])
        match = Match.of_hit(hit, "both" if path else "vector", path)
        shown.append(MemoryHit.of(_memory(hit.fact, matches, fits), match))
    return shown


def known_fix(fix: Memory | None, matches: Matches, fits: Fits) -> MemoryOut | None:
    """It may be from an incident that did not match."""
    if fix is None:
        return None
    presenter = matches.presenter
    is_loaded = fix.thread_id is None or fix.thread_id in presenter.incidents
    shown = _memory(fix, matches, fits) if is_loaded else present_memory(fix, presenter.as_of)
    if shown.incident:
        summary = shown.incident.summary.model_copy(update={"fix": presenter.quote(fix)})
        shown.incident = shown.incident.model_copy(update={"summary": summary})
    return shown


def briefing(known: Memory | None, matches: Matches, fits: Fits) -> Briefing | None:
    """Of the incidents that are one problem with the best match, or with the known fix's."""
    close = [match.incident.pk for match in matches.incidents if not is_weak(match.hit.score)]
    if not close:
        return None
    problems = problems_among(close)
    holding = (pk for pk in close if known in matches.presenter.lessons(pk))
    best = next(holding, close[0])
    same = [pk for pk in close if problems.are_one(best, pk)]
    said = said_in({pk: fits[pk].summary for pk in same}, matches.presenter)
    shared = brief(said, len(same), Statements(said, matches.presenter, problems.causes), known)
    if not matches.presenter.as_of:
        # The worker may not yet have grouped the fix's own incident with those that reused it.
        home = [pk for pk in close if known and pk == known.thread_id]
        shared.open_follow_ups = open_follow_ups_in({*same, *home})
    return shared


def _memory(fact: Memory, matches: Matches, fits: Fits) -> MemoryOut:
    shown = matches.presenter.memory(fact, recall=True)
    if shown.incident:
        fitting = fits[shown.incident.id].summary
        shown.incident = shown.incident.model_copy(update={"summary": fitting})
    return shown
