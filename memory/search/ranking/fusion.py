"""Joining meaning and wording into scores for threads, facts and passages."""

import numpy as np
from numpy.typing import NDArray

from memory.search.ranking.calibration import HYBRID, KEYWORDS_ALONE, to_score
from memory.search.ranking.evidence import TITLE, Codes, Evidence, Floats, Outline, Scores
from memory.search.ranking.glossary import MARK
from memory.search.ranking.overlap import Wording
from memory.search.ranking.query import Query
from memory.search.ranking.scale import Scale

SECOND_PASSAGE = 0.3  # Its share in a thread's meaning: two that agree beat one that is lucky.
OTHER_CODE = 0.75  # What is left of a match that has none of the query's error codes.
ALL_WORDS = 0.05  # The least strength of a passage that holds every word, per unit of wording.
# Where only the title matches, its facts follow it, in the order that a reader wants them.
BEHIND_TITLE = {"symptom": 0.0, "root_cause": 0.01, "fix": 0.02}
OTHERS_BEHIND_TITLE = 0.1
# A short fact is embedded under its title, and differs from it by this much through chance.
SAME_MEANING = 0.3


def score(query: Query, evidence: Evidence) -> Scores:
    """Threads are scored as wholes. A thread's best fact gets its score, and the others less."""
    if not len(evidence.fact):
        return Scores(np.zeros(0), np.zeros(0), np.zeros(0))
    wording = Wording(query, evidence.threads)
    own, least = _passage_strengths(query, evidence, wording)
    threads = np.maximum(_thread_strengths(query, evidence, wording), _best(least, evidence.thread))
    behind = _best(own, evidence.thread)[evidence.thread] - own
    passages = to_score(np.maximum(threads[evidence.thread] - behind, least))
    return Scores(passages, _best(passages, evidence.fact), to_score(threads))


def estimate(query: Query, scale: Scale | None, outline: Outline) -> Floats:
    """Roughly the strengths that `score` would give these threads."""
    wording = Wording(query, outline.threads)
    shared = wording.shared(outline.counts, outline.length / outline.threads.mean_length)
    meaning = scale.meaning(outline.cosine) if scale else 0
    return HYBRID.strength(meaning, shared, wording.foreignness, outline.threads.count)


def _thread_strengths(query: Query, evidence: Evidence, wording: Wording) -> Floats:
    own = ~evidence.is_echo
    thread = evidence.thread[own]
    counts = _sums(evidence.counts[own], thread)
    # With the echoes, since the project's mean length counts them too.
    lengths = np.bincount(evidence.thread, evidence.length) / evidence.threads.mean_length
    pending = np.bincount(thread, np.isnan(evidence.meaning[own])) > 0
    meaning = _best_two(evidence.meaning[own], thread)
    strengths = _strengths(meaning, wording.shared(counts, lengths), pending, wording, evidence)
    if query.codes:
        has_code = counts[:, [term in query.codes for term in query.terms]].any(axis=1)
        strengths = np.where(has_code, strengths, np.minimum(strengths, OTHER_CODE * strengths))
    return strengths


def _passage_strengths(query: Query, evidence: Evidence, wording: Wording) -> tuple[Floats, Floats]:
    """Each passage's own strength, read under its title, and the least that it deserves."""
    thread, is_title = evidence.thread, evidence.kind == TITLE
    in_title = _sums(evidence.counts * is_title[:, None], thread)[thread]
    counts = np.maximum(evidence.counts, in_title)
    shared = wording.shared(counts, evidence.length / evidence.passages.mean_length)
    own = _strengths(evidence.meaning, shared, np.isnan(evidence.meaning), wording, evidence)

    title = _best(np.where(is_title, own, -np.inf), thread)[thread]
    gaps = [BEHIND_TITLE.get(kind, OTHERS_BEHIND_TITLE) for kind in evidence.kind.tolist()]
    own = np.where(_borrows_match(evidence, in_title), np.minimum(own, title - gaps), own)
    own = np.maximum(own, title - gaps) - OTHERS_BEHIND_TITLE * is_title

    # A lone identifier or name means little to a model, but whoever types one wants it found.
    is_word = np.array([not term.startswith(MARK) for term in query.terms], np.bool_)
    has_all = counts[:, is_word].all(axis=1) & is_word.any()
    return own, np.where(has_all, ALL_WORDS * shared, -np.inf)


def _borrows_match(evidence: Evidence, in_title: Floats) -> NDArray[np.bool_]:
    """The dead ends that add no word and no meaning to what their title matches."""
    titles = np.where(evidence.kind == TITLE, np.nan_to_num(evidence.meaning), -np.inf)
    title_meaning = _best(titles, evidence.thread)[evidence.thread]
    adds_meaning = np.nan_to_num(evidence.meaning) > title_meaning + SAME_MEANING
    adds_words = ((evidence.counts > 0) & (in_title == 0)).any(axis=1)
    return np.asarray((evidence.kind == "ruled_out") & ~adds_meaning & ~adds_words)


def _strengths(
    meaning: Floats,
    shared: Floats,
    pending: NDArray[np.bool_],
    wording: Wording,
    evidence: Evidence,
) -> Floats:
    """Text that is not embedded yet is judged by its words, on the same scale."""
    context = (wording.foreignness, evidence.threads.count)
    by_words = np.where(pending, KEYWORDS_ALONE.strength(0, shared, *context), -np.inf)
    return np.asarray(np.fmax(HYBRID.strength(meaning, shared, *context), by_words))


def _best_two(values: Floats, groups: Codes) -> Floats:
    ranked = values[np.lexsort((-values, groups))]  # NaN sorts last.
    sizes = np.bincount(groups)
    firsts = sizes.cumsum() - sizes
    best, second = ranked[firsts], ranked[firsts + (sizes > 1)]
    return np.asarray(best - SECOND_PASSAGE * np.nan_to_num(best - second))


def _best(values: Floats, groups: Codes) -> Floats:
    best = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(best, groups, values)
    return best


def _sums(rows: Floats, groups: Codes) -> Floats:
    sizes = np.bincount(groups)
    return np.add.reduceat(rows[np.argsort(groups, kind="stable")], sizes.cumsum() - sizes)
