"""What earlier searches have taught: words like theirs lift a record, or hold it down."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory.search.ranking.calibration import Signals, strength
from memory.search.ranking.evidence import Evidence, Floats
from memory.search.ranking.overlap import Wording
from memory.search.ranking.query import Query

# Someone's "helpful" makes a precedent worth a look. It never makes its fix a known one.
MOST_LIFTED = 0.8
HELD_DOWN = -0.3
# "Wrong" reaches only words that are much like those which it was said of.
LEAST_LIKENESS_TO_AVOID = 0.4
# A cue is about as long as the query that meets it.
_RELATIVE_LENGTH = 0.5
_LEAST_OWN_STRENGTH = -1.0


@dataclass(frozen=True)
class Cues:
    """One row for each cue of a candidate."""

    covers: NDArray[np.bool_]
    """Which of the evidence's passages (columns) it was said of."""
    finds: NDArray[np.bool_]
    cosine: Floats
    counts: Floats
    length: Floats


def cue_signals(query: Query, evidence: Evidence, cues: Cues, passages: Floats) -> Signals:
    """`passages` are the strengths that the evidence's passages have without any cue."""
    wording = Wording(query, evidence.threads)
    shared = wording.shared(cues.counts, np.full(len(cues.finds), _RELATIVE_LENGTH))
    meaning = evidence.scale.meaning(cues.cosine) if evidence.scale else cues.cosine
    own = np.where(cues.covers, passages, _LEAST_OWN_STRENGTH).max(axis=1)
    # Above 0, a cue lifts by its likeness alone, or any cue would favour its record.
    return {"meaning": np.nan_to_num(meaning), "wording": shared, "own strength": own.clip(max=0)}


def apply_cues(query: Query, evidence: Evidence, cues: Cues, passages: Floats) -> Floats:
    """How far to move each passage. A record's passages move together, and keep their order."""
    signals = cue_signals(query, evidence, cues, passages)
    is_weighed = np.array(list(query.terms.values())) == 1
    # It may not be embedded yet, and a word or two have little meaning or wording to show.
    is_repeat = cues.counts[:, is_weighed].all(axis=1) & is_weighed.any()
    is_repeat &= cues.counts.sum(axis=1) > 0.7 * cues.length
    # A near miss needs little help. A record that is far from the query needs a close cue.
    likeness = strength("cue alone", signals)
    lifted = np.minimum(np.maximum(likeness, strength("cue", signals)), MOST_LIFTED)
    lifted[is_repeat] = MOST_LIFTED
    avoids = ~cues.finds & (is_repeat | (likeness >= LEAST_LIKENESS_TO_AVOID))
    # Of a "helpful" and a "wrong" that both fit, the one that is more like the query holds.
    likeness[is_repeat] = np.inf
    now = np.where(cues.covers, passages, -np.inf).max(axis=1)
    moves = np.where(avoids, np.minimum(HELD_DOWN - now, 0), np.maximum(lifted - now, 0))
    fitting = cues.covers & (avoids | (cues.finds & (lifted > np.minimum(now, 0))))[:, None]
    closest = np.where(fitting, likeness[:, None], -np.inf).argmax(axis=0)
    return np.where(fitting.any(axis=0), moves[closest], 0)
