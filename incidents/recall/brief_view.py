"""Matches as their gists."""

from collections.abc import Sequence

from incidents.recall.excerpts import matched_in, words_that_matched
from incidents.recall.fact_gists import FactGist, fact_gist
from incidents.recall.fit import Fits
from incidents.recall.gists import (
    FactGistHit,
    IncidentGistHit,
    MatchGist,
    SearchGistHit,
    incident_gist,
)
from incidents.recall.matches import Matches, is_weak
from memory.models import Memory
from memory.search.results import FactHit, ThreadHit


def incident_hits(matches: Matches, fits: Fits) -> list[IncidentGistHit]:
    hits = []
    for match in matches.incidents:
        incident, fit = match.incident, fits[match.incident.pk]
        gist = incident_gist(incident, fit.summary, matches.presenter)
        matched = matched_in(fit, incident.title, matches.presenter, match.hit.snippet)
        if matched and matched.id in {each.id for each in (*gist.dead_ends, *gist.warning_signs)}:
            matched = None
        hits.append(IncidentGistHit(**vars(gist), **vars(_match(match.hit)), matched=matched))
    return hits


def other_hits(hits: Sequence[FactHit], matches: Matches) -> list[FactGistHit]:
    """The close facts that no close incident tells. If no incident is listed, the weak ones too."""
    told = {match.incident.pk for match in matches.incidents if not is_weak(match.hit.score)}
    return [
        _fact_hit(hit, matches)
        for hit in hits
        if hit.fact.thread_id not in told and not (matches.incidents and is_weak(hit.score))
    ]


def search_hits(hits: Sequence[FactHit], matches: Matches, fits: Fits) -> list[SearchGistHit]:
    presenter = matches.presenter
    gists = {
        pk: incident_gist(incident, fits[pk].summary, presenter)
        for pk, incident in presenter.incidents.items()
    }
    return [
        SearchGistHit(
            **vars(_fact_hit(hit, matches)),
            incident=gists.get(hit.fact.thread_id) if hit.fact.thread_id else None,
        )
        for hit in hits
    ]


def known_fix(fix: Memory | None, matches: Matches) -> FactGist | None:
    return fact_gist(fix, matches.presenter) if fix else None


def _fact_hit(hit: FactHit, matches: Matches) -> FactGistHit:
    gist = fact_gist(hit.fact, matches.presenter, words_that_matched(hit))
    return FactGistHit(**vars(gist), **vars(_match(hit)))


def _match(hit: FactHit | ThreadHit) -> MatchGist:
    return MatchGist(score=hit.score, weak=is_weak(hit.score), why=hit.why)
