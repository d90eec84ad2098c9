"""Decides what the matches amount to: a known fix, something to look at, or nothing."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import product, starmap

from django.conf import settings

from incidents.recall.fit import AS_GOOD, Fits
from incidents.recall.matches import Matches, is_weak
from incidents.record.summary import Quote
from memory.models import Basis, Memory
from memory.search.ranking.tokens import tokenise

# Two fixes that share less of their terms than this are different remedies.
_LEAST_SHARED = 0.2
_MOST_COMPARED = 5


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


def judge(matches: Matches, fits: Fits) -> Conclusion:
    close = [
        (match.hit.score, fits[match.incident.pk])
        for match in matches.incidents
        if not is_weak(match.hit.score) and match.source != "graph"
    ]
    fixes = [(score, fit.known_fixes[0]) for score, fit in close if fit.known_fixes]
    if scored := [(score, fix) for score, fix in fixes if score >= settings.STRONG_MATCH]:
        top, best = scored[0]
        closer = (fit.summary.fix for score, fit in close if score > top + AS_GOOD)
        is_overtaken = any(_ended_otherwise(quote, best, matches) for quote in closer)
        # A repeat that reused an earlier fix may also have told it in words of its own.
        best = next((fix for _, fix in fixes if best.thread_id in fix.worked_in), best)
        least = max(top - AS_GOOD, settings.STRONG_MATCH)
        alike = [fit.known_fixes for score, fit in close if score >= least and fit.known_fixes]
        if is_overtaken or any(_is_rival(theirs, [best, *alike[0][1:]]) for theirs in alike):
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
    nothing = is_weak(max(scores, default=0)) and not matches.runbooks
    return Conclusion(Recommendation.NO_MATCH if nothing else Recommendation.REVIEW_SUGGESTIONS)


def _is_rival(theirs: list[Memory], ours: list[Memory]) -> bool:
    """Two incidents that share a fix do not disagree, whatever else was done in them."""
    if not _competes(theirs[0], ours[0]):
        return False
    texts = ([fix.text for fix in fixes[:_MOST_COMPARED]] for fixes in (theirs, ours))
    return all(starmap(_are_different, product(*texts)))


def _competes(rival: Memory, best: Memory) -> bool:
    """The same symptom was once cured in quite another way, and neither cure is better proven."""
    if rival.worked_count < best.worked_count or (best.verified_at and not rival.verified_at):
        return False
    return _are_different(best.text, rival.text)


def _ended_otherwise(quote: Quote | None, best: Memory, matches: Matches) -> bool:
    """An inferred fix is never recommended, but in a closer match it casts doubt on another."""
    if quote is None or quote.basis != Basis.INFERRED:
        return False
    return _are_different(matches.presenter.quote(best).text, quote.text)


def _are_different(one: str, other: str) -> bool:
    ours, theirs = set(tokenise(one)), set(tokenise(other))
    return len(ours & theirs) < _LEAST_SHARED * min(len(ours), len(theirs))
