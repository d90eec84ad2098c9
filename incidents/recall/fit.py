"""Which part of an incident a query is about, and so which of its fixes."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from incidents.extract.statements import MOST_QUOTED
from incidents.models import Attempt
from incidents.recall.matches import Matches, is_weak
from incidents.record.replies import CAUSE_AND_FIX
from incidents.record.summary import Summary
from memory.facts.queries import survivor_of
from memory.models import Basis, Kind, Memory, State
from memory.search.ranking.words import word_terms, words
from memory.search.results import FactHit
from memory.store.copies import is_copy

# Two matches this close in score matched the same words.
AS_GOOD = 0.02
# One word in common with the query is chance, and no reason to pass over the summary's fix.
_FEWEST_SHARED_WORDS = 2
# A fix is indexed with its incident's title, so a small lead over another fix means nothing.
_FITS_AS_WELL = 0.1


@dataclass(frozen=True)
class Fit:
    # With the fix that fits the query and, if an attempt matched, that attempt's cause.
    summary: Summary
    # Those that may be recommended. If there are any, the first is the summary's.
    known_fixes: list[Memory]
    # The incident's facts that matched best.
    hits: list[FactHit]


Fits = dict[UUID, Fit]


def fits_of(matches: Matches) -> Fits:
    return {pk: _fit(pk, matches) for pk in matches.presenter.incidents}


def _fit(incident_id: UUID, matches: Matches) -> Fit:
    presenter = matches.presenter
    hits = [hit for hit in matches.facts if hit.fact.thread_id == incident_id]
    close = [hit for hit in hits if hit.score >= hits[0].score - AS_GOOD]
    best = next((hit.fact for hit in close if not _is_dead_end(hit, matches)), None)
    attempt = matches.attempts.get(best.pk) if best else None
    entries = presenter.in_force(incident_id)
    fixes = _fixes_by_fit(incident_id, hits, attempt, matches)
    sound = (fix for fix in fixes if not _repeats_an_unsound_fix(fix, incident_id, matches))
    originals = (_original(fix, incident_id, matches) for fix in sound)
    known = list(filter(presenter.is_sound_fix, originals))
    shown = (known or fixes)[:1]
    if attempt and shown:
        shown += [fact for fact in entries if fact.pk in (attempt.symptom_id, attempt.diagnosis_id)]
    contested = [*filter(None, [best]), *(fact for fact in entries if fact.kind in CAUSE_AND_FIX)]
    if (hits and best is None) or any(fact.pk in presenter.disputes for fact in contested):
        known = []
    return Fit(presenter.summary_with(incident_id, shown), known, close)


def _is_dead_end(hit: FactHit, matches: Matches) -> bool:
    attempt = matches.attempts.get(hit.fact.pk)
    failed = attempt is not None and not attempt.worked
    return failed or hit.fact.kind == Kind.RULED_OUT or hit.fact.state != State.CURRENT


def _fixes_by_fit(
    incident_id: UUID, hits: list[FactHit], attempt: Attempt | None, matches: Matches
) -> list[Memory]:
    """The stored fixes that may stand for the incident, best first."""
    presenter = matches.presenter
    own = (fact for fact in presenter.in_force(incident_id) if fact.kind == Kind.FIX)
    fixes = [fix for fix in own if not presenter.is_dismissed(fix)]
    fixes = fixes or presenter.reused_fixes(incident_id)
    if attempt:
        its_own = (attempt.fix, survivor_of(attempt.fix)) if attempt.fix else ()
        return [fix for fix in fixes if fix in its_own]
    summarised = presenter.summary(incident_id).fix
    if summarised is None:
        return []
    scores = {hit.fact.pk: hit.score for hit in hits if not is_weak(hit.score)}
    chosen = presenter.chosen.get(incident_id)
    if summarised.basis != Basis.STATED or (chosen and Kind.FIX in chosen.places):
        # The others were passed over, and under "Fix" people also write diagnosis and prevention.
        # So one of them must be the very thing that matched, and short enough to be shown whole.
        scores = {pk: score for pk, score in scores.items() if score >= hits[0].score - AS_GOOD}
        fixes = [
            fix
            for fix in fixes
            if _is_summarised(fix, incident_id, matches)
            or (fix.pk in scores and len(fix.text) <= MOST_QUOTED)
        ]
    if len(fixes) < 2:
        return fixes
    asked = {term for word in words(matches.query) for term in word_terms(word)}
    top = max((scores.get(fix.pk, 0) for fix in fixes), default=0)

    def fit(fix: Memory) -> tuple[Any, ...]:
        original = _original(fix, incident_id, matches)
        own = set(words(fix.text[:MOST_QUOTED]))
        shared = sum(not asked.isdisjoint(word_terms(word)) for word in own)
        return (
            fix.pk in scores and scores[fix.pk] >= top - _FITS_AS_WELL,
            original.worked_count,
            original.verified_at is not None,
            shared if shared >= _FEWEST_SHARED_WORDS else 0,
            fix.pk in summarised.memory_ids,
        )

    return sorted(fixes, key=fit, reverse=True)


def _is_summarised(fix: Memory, incident_id: UUID, matches: Matches) -> bool:
    """A stated fix is not, where the summary joins words from elsewhere to it."""
    quote = matches.presenter.summary(incident_id).fix
    if quote is None or fix.pk not in quote.memory_ids:
        return False
    return quote.basis != Basis.INFERRED or fix.basis == Basis.INFERRED


def _original(fix: Memory, incident_id: UUID, matches: Matches) -> Memory:
    """The track record is kept on the fix that was reused, not on its copies."""
    reused = matches.presenter.reused_fixes(incident_id)
    return next((each for each in reused if is_copy(fix, each)), fix)


def _repeats_an_unsound_fix(fix: Memory, incident_id: UUID, matches: Matches) -> bool:
    """In whatever words. Only if the earlier fix was deleted does the attempt's stand alone."""
    attempt = matches.attempts.get(fix.pk)
    earlier = attempt and attempt.reused_fix
    if not earlier or earlier.state == State.DELETED or earlier.thread_id == fix.thread_id:
        return False
    reused = matches.presenter.reused_fixes(incident_id)
    return not any(each == earlier and matches.presenter.is_sound_fix(each) for each in reused)
