"""An inverted index over one project's passages. No Django here."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

COLUMNS = np.dtype(
    [
        ("id", np.int64),
        ("group", np.int32),
        ("length", np.int32),
        ("valid_from", np.float64),
        ("valid_to", np.float64),
        ("checksum", np.int64),
    ],
    align=True,
)
NEVER = -np.inf


class IndexedPassage(NamedTuple):
    """A passage as the index needs it. Times are seconds since the epoch."""

    id: int
    # Equal for the passages of one thread. A fact outside any thread is a group by itself.
    group: int
    terms: str
    valid_from: float
    valid_to: float


class Lexicon:
    """Passages get slots in order of arrival, and nothing is ever moved.

    One thread writes at a time. Readers need no lock: `columns` is replaced and never changed,
    and postings only grow, so a reader ignores slots beyond the columns that it holds.
    """

    def __init__(self) -> None:
        self.columns: NDArray[np.void] = np.empty(0, COLUMNS)
        self.slots: dict[int, int] = {}
        # A slot stands in a term's postings once for each occurrence.
        self.postings: dict[str, array[int]] = defaultdict(partial(array, "i"))
        self._groups: dict[int, int] = {}

    def absorb(self, entries: Iterable[IndexedPassage], vanished: Iterable[int] = ()) -> None:
        """Take in new and changed passages, and retire those whose ids have vanished."""
        ends = {self.slots[passage_id]: NEVER for passage_id in vanished}
        added: list[tuple[float, ...]] = []
        for entry in entries:
            checksum = hash(entry.terms)
            slot = self.slots.get(entry.id)
            if slot is not None and self.columns["checksum"][slot] == checksum:
                ends[slot] = entry.valid_to
                continue
            if slot is not None:
                ends[slot] = NEVER
            slot = self.slots[entry.id] = len(self.columns) + len(added)
            terms = entry.terms.split()
            for term in terms:
                self.postings[term].append(slot)
            group = self._groups.setdefault(entry.group, len(self._groups))
            validity = (entry.valid_from, entry.valid_to)
            added.append((entry.id, group, len(terms), *validity, checksum))
        columns = np.concatenate([self.columns, np.array(added, COLUMNS)])
        columns["valid_to"][list(ends)] = list(ends.values())
        self.columns = columns

    def occurrences(self, term: str) -> NDArray[np.int32]:
        """Ascending slots. A copy, because an array that lends its buffer cannot grow."""
        postings = self.postings.get(term)
        return np.frombuffer(postings.tobytes() if postings else b"", np.int32)
