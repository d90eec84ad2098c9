"""Joining meaning and wording into scores for threads, facts and passages."""

import numpy as np
from numpy.typing import NDArray

from memory.search.ranking.calibration import Signals, Situation, strength, to_score
from memory.search.ranking.cues import Cues, apply_cues
from memory.search.ranking.evidence import TITLE, Evidence, Floats, Outline, Scores
from memory.search.ranking.glossary import MARK
from memory.search.ranking.groups import best
from memory.search.ranking.overlap import Wording
from memory.search.ranking.query import Query
from memory.search.ranking.scale import Scale
from memory.search.ranking.signals import NOT_ENGLISH, Measured, alike_throughout, in_other_language
from memory.search.ranking.words import ENGLISH

OTHER_CODE = 0.75  # What is left of a match that has none of the query's error codes.
SAME_SYMPTOM = 1.15  # What a match gains whose symptom holds every word of the query.
# Other languages get an allowance, which makes a match worth a look but never makes it sure.
MOST_BY_ALLOWANCE = 0.7
ALL_WORDS = 0.05  # The least strength of a passage that holds every word, per unit of wording.
# Where only the title matches, its facts follow it, in the order that a reader wants them.
BEHIND_TITLE = {"symptom": 0.0, "root_cause": 0.01, "fix": 0.02}
OTHERS_BEHIND_TITLE = 0.1
# A short fact is embedded under its title, and differs from it by this much through chance.
SAME_MEANING = 0.3


def score(query: Query, evidence: Evidence, cues: Cues | None = None) -> Scores:
    """Threads are scored as wholes. A thread's best fact gets its score, and the others less."""
    passages, threads = strengths(query, evidence)
    moved = np.zeros(len(passages))
    if cues:
        moved = apply_cues(query, evidence, cues, passages)
        threads = (
            threads + best(passages + moved, evidence.thread) - best(passages, evidence.thread)
        )
    scores = to_score(passages + moved)
    return Scores(scores, best(scores, evidence.fact), to_score(threads), moved)


def strengths(query: Query, evidence: Evidence) -> tuple[Floats, Floats]:
    """Of the passages, and of the threads."""
    measured, thread = Measured(query, evidence, across=False), evidence.thread
    pending = np.isnan(evidence.meaning)
    of_passages, of_threads = measured.passages(), measured.threads()
    own, threads = strength("one language", of_passages), strength("one language", of_threads)
    if query.language != ENGLISH:
        as_english = strength("one language", {**of_threads, NOT_ENGLISH: 0.0})
        threads = np.minimum(threads, np.maximum(as_english, MOST_BY_ALLOWANCE))
    if (is_other := in_other_language(query, evidence)).any():
        across = Measured(query, evidence, across=True)
        own = np.where(is_other[thread], strength("across languages", across.passages()), own)
        threads = np.where(is_other, strength("across languages", across.threads()), threads)
    own = _in_reading_order(_or_by_words(own, of_passages, pending), evidence, measured.in_title)
    threads = _or_by_words(threads, of_threads, np.bincount(thread, pending) > 0)
    threads = np.where(measured.lacks_codes, np.minimum(threads, OTHER_CODE * threads), threads)
    least = _least_deserved(query, measured)
    is_repeated = np.bincount(thread, np.isfinite(least) & (evidence.kind == "symptom")) > 0
    threads = np.where(is_repeated, SAME_SYMPTOM * threads, threads)
    threads = np.maximum(threads, best(least, thread))
    behind = best(own, thread)[thread] - own
    return np.maximum(threads[thread] - behind, least), threads


def estimate(query: Query, scale: Scale | None, outline: Outline) -> Floats:
    """Roughly the order that `score` would give these threads."""
    is_foreign = query.native and not outline.counts[:, query.mark_column].any()
    wording = Wording(query, outline.threads, across=bool(is_foreign))
    shared = wording.shared(outline.counts, outline.length / outline.threads.mean_length)
    meaning = scale.meaning(outline.cosine) if scale else 0 * shared
    rivals = outline.threads.count
    signals = alike_throughout(query, meaning, shared, outline.length, wording, rivals)
    situation: Situation = "across languages" if is_foreign else "one language"
    return strength(situation, signals)


def _or_by_words(hybrid: Floats, signals: Signals, pending: NDArray[np.bool_]) -> Floats:
    """Text that is not embedded yet is judged by its words, on the same scale."""
    if not pending.any():
        return hybrid
    return np.fmax(hybrid, np.where(pending, strength("keywords alone", signals), -np.inf))


def _in_reading_order(own: Floats, evidence: Evidence, in_title: Floats) -> Floats:
    is_title = evidence.kind == TITLE
    title = best(np.where(is_title, own, -np.inf), evidence.thread)[evidence.thread]
    gaps = [BEHIND_TITLE.get(kind, OTHERS_BEHIND_TITLE) for kind in evidence.kind.tolist()]
    own = np.where(_borrows_match(evidence, in_title), np.minimum(own, title - gaps), own)
    return np.asarray(np.maximum(own, title - gaps) - OTHERS_BEHIND_TITLE * is_title)


def _least_deserved(query: Query, measured: Measured) -> Floats:
    """A lone identifier or name means little to a model, but whoever types one wants it found."""
    is_word = np.array([term in query.written and term[0] != MARK for term in query.terms])
    has_all = measured.under_title[:, is_word].all(axis=1) & is_word.any()
    return np.where(has_all, ALL_WORDS * measured.shared, -np.inf)


def _borrows_match(evidence: Evidence, in_title: Floats) -> NDArray[np.bool_]:
    """The dead ends that add no word and no meaning to what their title matches."""
    titles = np.where(evidence.kind == TITLE, np.nan_to_num(evidence.meaning), -np.inf)
    title_meaning = best(titles, evidence.thread)[evidence.thread]
    adds_meaning = np.nan_to_num(evidence.meaning) > title_meaning + SAME_MEANING
    adds_words = ((evidence.counts > 0) & (in_title == 0)).any(axis=1)
    return np.asarray((evidence.kind == "ruled_out") & ~adds_meaning & ~adds_words)
