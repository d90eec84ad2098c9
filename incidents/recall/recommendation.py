"""Decides what the matches amount to: a known fix, something to look at, or nothing."""

from dataclasses import dataclass
from enum import StrEnum

from django.conf import settings

from incidents.models import Incident
from incidents.recall.matches import Matches
from memory.facts.queries import survivor_of
from memory.models import Kind, Memory, State
from memory.search.ranking.tokens import tokenise
from memory.search.results import FactHit
from memory.store.copies import is_copy

# Two matches this close in score matched the same words.
_AS_GOOD = 0.02
# Two fixes that share less of their terms than this are different remedies.
_LEAST_SHARED = 0.2


class Recommendation(StrEnum):
    APPLY_KNOWN_FIX = "apply_known_fix"
    REVIEW_SUGGESTIONS = "review_suggestions"
    NO_MATCH = "no_match"


class Advice(StrEnum):
    APPLY_DIRECTLY = "apply_directly"
    ASK_FIRST = "ask_first"


@dataclass(frozen=True)
class Conclusion:
    recommendation: Recommendation
    fix: Memory | None = None

    @property
    def advice(self) -> Advice | None:
        if self.recommendation == Recommendation.NO_MATCH:
            return None
        fix = self.fix
        proven = fix and fix.verified_at and fix.worked_count > max(fix.failed_count, 1)
        return Advice.APPLY_DIRECTLY if proven else Advice.ASK_FIRST


def is_weak(score: float) -> bool:
    return score < settings.WEAK_MATCH


def judge(matches: Matches) -> Conclusion:
    fixes = [
        (match.hit.score, fix)
        for match in matches.incidents
        if not is_weak(match.hit.score) and match.source != "graph"
        if (fix := _fix_of(match.incident, matches))
    ]
    if scored := [(score, fix) for score, fix in fixes if score >= settings.STRONG_MATCH]:
        top, best = scored[0]
        # A repeat that reused an earlier fix may also have told it in words of its own.
        best = next((fix for _, fix in fixes if best.thread_id in fix.worked_in), best)
        if any(score >= top - _AS_GOOD and _competes(fix, best) for score, fix in scored):
            return Conclusion(Recommendation.REVIEW_SUGGESTIONS)
        return Conclusion(Recommendation.APPLY_KNOWN_FIX, best)
    for hit in matches.facts:
        loose = not (hit.fact.thread and hit.fact.thread.label)
        if (
            loose
            and hit.score >= settings.STRONG_MATCH
            and matches.presenter.is_sound_fix(hit.fact)
        ):
            return Conclusion(Recommendation.APPLY_KNOWN_FIX, hit.fact)
    scores = [*(hit.score for hit in matches.facts), *(m.hit.score for m in matches.incidents)]
    nothing = is_weak(max(scores, default=0))
    return Conclusion(Recommendation.NO_MATCH if nothing else Recommendation.REVIEW_SUGGESTIONS)


def _competes(rival: Memory, best: Memory) -> bool:
    """The same symptom was once cured in quite another way, and neither cure is better proven."""
    if rival.worked_count < best.worked_count or (best.verified_at and not rival.verified_at):
        return False
    ours, theirs = set(tokenise(best.text)), set(tokenise(rival.text))
    return len(ours & theirs) < _LEAST_SHARED * min(len(ours), len(theirs))


def _is_dead_end(hit: FactHit, matches: Matches) -> bool:
    attempt = matches.attempts.get(hit.fact.pk)
    failed = attempt is not None and not attempt.worked
    return failed or hit.fact.kind == Kind.RULED_OUT or hit.fact.state != State.CURRENT


def _fix_of(incident: Incident, matches: Matches) -> Memory | None:
    """The fix that worked for the part of the incident that matched, if it is still sound."""
    entries = matches.presenter.in_force(incident.pk)
    doubted = (Kind.ROOT_CAUSE, Kind.FIX)
    if any(f.kind in doubted and f.pk in matches.presenter.disputes for f in entries):
        return None
    reused = matches.presenter.reused_fixes(incident.pk)
    fixes = [fact for fact in entries if fact.kind == Kind.FIX] or reused
    if hits := [hit for hit in matches.facts if hit.fact.thread_id == incident.pk]:
        close = [hit for hit in hits if hit.score >= hits[0].score - _AS_GOOD]
        best = next((hit.fact for hit in close if not _is_dead_end(hit, matches)), None)
        if best is None or best.pk in matches.presenter.disputes:
            return None
        if attempt := matches.attempts.get(best.pk):
            its_own = (attempt.fix, survivor_of(attempt.fix)) if attempt.fix else ()
            fixes = [fix for fix in fixes if fix in its_own]
    # The track record is kept on the fix that was reused, not on its copies.
    originals = (
        next((each for each in reused if is_copy(fix, each)), fix)
        for fix in fixes
        if not _repeats_an_unsound_fix(fix, reused, matches)
    )
    sound = [fix for fix in originals if matches.presenter.is_sound_fix(fix)]
    return max(sound, key=lambda fix: (fix.worked_count, bool(fix.verified_at)), default=None)


def _repeats_an_unsound_fix(fix: Memory, reused: list[Memory], matches: Matches) -> bool:
    """In whatever words. Only if the earlier fix was deleted does the attempt's stand alone."""
    attempt = matches.attempts.get(fix.pk)
    earlier = attempt and attempt.reused_fix
    if not earlier or earlier.state == State.DELETED or earlier.thread_id == fix.thread_id:
        return False
    return not any(each == earlier and matches.presenter.is_sound_fix(each) for each in reused)
