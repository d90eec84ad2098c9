"""From the passages that were read to what the ranking takes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from memory.search.echoes import echoes_among
from memory.search.keywords.corpus import Corpus, Slots
from memory.search.keywords.matches import Matches
from memory.search.ranking.cues import Cues
from memory.search.ranking.evidence import AVOIDS, FINDS, Codes, Evidence
from memory.search.ranking.scale import Scale
from memory.search.visibility import Row

_ERROR_NAME = re.compile(r"[a-z](?:Error|Exception)\b")


@dataclass(frozen=True)
class Candidates:
    # In the order of the evidence.
    rows: list[Row]
    evidence: Evidence
    cues: Cues | None


def thread_of_row(row: Row) -> object:
    return row.thread or row.fact


def gather(
    read: Sequence[Row],
    slots: Slots,
    corpus: Corpus,
    matches: Matches,
    scale: Scale | None,
    whole_of: Callable[[Row], object] = thread_of_row,
) -> Candidates | None:
    """None if nothing but cues was read. `whole_of` tells which rows are scored together."""
    is_cue = np.array([row.kind in (FINDS, AVOIDS) for row in read], np.bool_)
    rows = [row for row in read if row.kind not in (FINDS, AVOIDS)]
    if not rows:
        return None
    counts, cosines = matches.counts(slots), np.array([row.cosine for row in read])
    evidence = Evidence(
        fact=_numbered([row.fact or row.id for row in rows]),
        thread=_numbered([whole_of(row) for row in rows]),
        kind=np.array([row.kind for row in rows]),
        is_echo=echoes_among(rows),
        names_error=np.array([_names_error(row.text) for row in rows], np.bool_),
        length=corpus.lengths[slots[~is_cue]],
        cosine=cosines[~is_cue],
        counts=counts[~is_cue],
        passages=matches.passages,
        threads=matches.groups,
        scale=scale,
    )
    if not is_cue.any():
        return Candidates(rows, evidence, None)
    said = [row for row in read if row.kind in (FINDS, AVOIDS)]
    facts, threads = np.array([row.fact for row in rows]), np.array([row.thread for row in rows])
    cues = Cues(
        covers=np.array([facts == cue.fact if cue.fact else threads == cue.thread for cue in said]),
        finds=np.array([cue.kind == FINDS for cue in said]),
        cosine=cosines[is_cue],
        counts=counts[is_cue],
        length=corpus.lengths[slots[is_cue]],
    )
    return Candidates(rows, evidence, cues)


def _names_error(text: str) -> bool:
    return ("Error" in text or "Exception" in text) and bool(_ERROR_NAME.search(text))


def _numbered(keys: Sequence[object]) -> Codes:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
