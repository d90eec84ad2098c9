"""What is measured of each thread and passage. `calibration` weighs it."""

from functools import cached_property
from math import log

import numpy as np
from numpy.typing import NDArray

from memory.search.ranking.calibration import Signals
from memory.search.ranking.evidence import TITLE, Evidence, Floats
from memory.search.ranking.groups import best, best_two, sums
from memory.search.ranking.overlap import Wording
from memory.search.ranking.query import Query
from memory.search.ranking.words import ENGLISH

NOT_ENGLISH = "not English"
# The best of many looks good by chance. Past this many, the rarity of words makes up for it.
_MOST_RIVALS = 600
# So does a long text, which has more to match with. In terms.
_SHORTEST, _LONGEST = 12, 600
# Taken from the best passage's meaning, where a thread states no symptom.
_WITHOUT_SYMPTOM = 0.5


def alike_throughout(
    query: Query, meaning: Floats, shared: Floats, length: Floats, wording: Wording, rivals: int
) -> Signals:
    """For a single passage, or for a thread of which only the best passage is known."""
    return {
        **dict.fromkeys(("best meaning", "second meaning", "symptom's meaning"), meaning),
        **dict.fromkeys(("wording", "passage's wording"), shared),
        "length": np.log(np.clip(length, _SHORTEST, _LONGEST)),
        **dict.fromkeys(("lacks the error", "has another error"), 0.0),
        # The model's cosines are lower there, and fewer of a query's terms are a text's.
        NOT_ENGLISH: float(query.language != ENGLISH),
        "query's worth": log(1 + wording.worth),
        "rivals": log(min(max(rivals, 1), _MOST_RIVALS)),
    }


class Measured:
    """The candidates, by all of the query's terms or by those that any language might share."""

    def __init__(self, query: Query, evidence: Evidence, *, across: bool) -> None:
        self._query, self._evidence = query, evidence
        self.wording = Wording(query, evidence.threads, across=across)

    @cached_property
    def in_title(self) -> Floats:
        evidence = self._evidence
        is_title = evidence.kind == TITLE
        return sums(evidence.counts * is_title[:, None], evidence.thread)[evidence.thread]

    @cached_property
    def under_title(self) -> Floats:
        """Each passage's counts, with its title's."""
        return np.maximum(self._evidence.counts, self.in_title)

    @cached_property
    def shared(self) -> Floats:
        lengths = self._evidence.length / self._evidence.passages.mean_length
        return self.wording.shared(self.under_title, lengths)

    @cached_property
    def thread_counts(self) -> Floats:
        """A summary's quotes repeat words of their thread, which are counted once."""
        evidence = self._evidence
        return sums(evidence.counts * ~evidence.is_echo[:, None], evidence.thread)

    @cached_property
    def lacks_codes(self) -> NDArray[np.bool_]:
        """The threads that have none of the query's status codes and error names, if it has any."""
        is_code = [term in self._query.codes for term in self._query.terms]
        return np.asarray(~self.thread_counts[:, is_code].any(axis=1) & any(is_code))

    def passages(self) -> Signals:
        evidence = self._evidence
        lengths, rivals = np.full(len(self.shared), float(_SHORTEST)), evidence.threads.count
        return alike_throughout(
            self._query, evidence.meaning, self.shared, lengths, self.wording, rivals
        )

    def threads(self) -> Signals:
        evidence = self._evidence
        thread, meaning = evidence.thread, evidence.meaning
        first, second = best_two(meaning, thread)
        is_symptom = (evidence.kind == "symptom") & ~np.isnan(meaning)
        symptom = best(np.where(is_symptom, meaning, -np.inf), thread)
        # With the quotes, since the project's mean length counts them too.
        lengths = np.bincount(thread, evidence.length).astype(np.float64)
        shared = self.wording.shared(self.thread_counts, lengths / evidence.threads.mean_length)
        rivals = evidence.threads.count
        return {
            **alike_throughout(self._query, first, shared, lengths, self.wording, rivals),
            "lacks the error": self.lacks_codes.astype(np.float64),
            "has another error": self.lacks_codes
            * best(evidence.names_error.astype(float), thread),
            "second meaning": second,
            "symptom's meaning": np.where(np.isinf(symptom), first - _WITHOUT_SYMPTOM, symptom),
            "passage's wording": best(self.shared, thread),
        }


def in_other_language(query: Query, evidence: Evidence) -> NDArray[np.bool_]:
    """For each thread. A quoted error in English does not make a German account English."""
    marked = evidence.counts[:, query.mark_column] > 0
    lengths = np.bincount(evidence.thread, evidence.length)
    share = np.bincount(evidence.thread, evidence.length * marked) / np.maximum(lengths, 1)
    return np.asarray(share > 0.5 if query.language == ENGLISH else share < 0.2)
