"""A lexicon at one moment: which passages count, and how they match a query. No Django here."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memory.search.keywords.lexicon import Lexicon
from memory.search.ranking.languages import MARK, OTHER_LANGUAGES
from memory.search.ranking.words import ENGLISH

Slots = NDArray[np.intp]
# A term of every runbook, and of no query.
RUNBOOK_MARK = f"{MARK}runbook"


class Corpus(Mapping[str, int]):
    """As a mapping, gives the number of groups (threads and loose facts) that hold a term."""

    def __init__(self, lexicon: Lexicon, at: float | None = None) -> None:
        self._lexicon = lexicon
        self.columns = lexicon.columns
        self._at = at

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        starts, ends = self.columns["valid_from"], self.columns["valid_to"]
        return np.isposinf(ends) if self._at is None else (starts <= self._at) & (ends > self._at)

    @cached_property
    def groups(self) -> Slots:
        return self.columns["group"].astype(np.intp)

    @cached_property
    def lengths(self) -> NDArray[np.float64]:
        return self.columns["length"] * self.live.astype(np.float64)

    @cached_property
    def group_lengths(self) -> NDArray[np.float64]:
        return np.bincount(self.groups, self.lengths).astype(np.float64)

    @cached_property
    def group_sizes(self) -> NDArray[np.float64]:
        return np.bincount(self.groups, self.live).astype(np.float64)

    @cached_property
    def passage_count(self) -> int:
        return int(np.count_nonzero(self.live))

    @cached_property
    def group_count(self) -> int:
        return int(np.count_nonzero(self.group_sizes))

    @cached_property
    def total_length(self) -> float:
        return float(self.lengths.sum())

    @cached_property
    def language(self) -> str:
        """That of most of its passages."""
        if len(self.occurrences(MARK)) * 2 <= self.passage_count:
            return ENGLISH
        return max(OTHER_LANGUAGES, key=lambda code: len(self.occurrences(MARK + code)))

    @property
    def without_runbooks(self) -> "Corpus":
        """Or importing runbooks would make an incident's words common, and lower its score."""
        return self if self._rest is None else self._rest

    @cached_property
    def _rest(self) -> "Corpus | None":
        # Never `self`, or a corpus that is out of date would wait for the garbage collector.
        if not len(marked := self.occurrences(RUNBOOK_MARK)):
            return None
        rest = Corpus(self._lexicon, self._at)
        rest.columns = self.columns
        rest.live = self.live & ~np.isin(self.groups, self.groups[marked], kind="table")
        return rest

    def swapping(self, leaving: Sequence[int], entering: Sequence[int]) -> "Corpus":
        """The same moment, with some passages in place of others."""
        swapped = Corpus(self._lexicon, self._at)
        swapped.columns, swapped.live = self.columns, self.live.copy()
        for passage_ids, counts in ((leaving, False), (entering, True)):
            slots = [self._lexicon.slots.get(each, len(self.columns)) for each in passage_ids]
            swapped.live[[slot for slot in slots if slot < len(self.columns)]] = counts
        return swapped

    def slots_of(self, passage_ids: Sequence[int]) -> Slots:
        """In the same order, less the passages that do not count at this moment."""
        known, size = self._lexicon.slots, len(self.columns)
        slots = np.array([known.get(passage_id, size) for passage_id in passage_ids], np.intp)
        slots = slots[slots < size]
        return slots[self.live[slots]]

    def with_groupmates(self, seeds: Slots, most: int) -> Slots:
        """These passages and the others of their groups: of a long thread, its first `most`."""
        chosen = np.zeros(len(self.group_lengths), np.bool_)
        chosen[self.groups[seeds]] = True
        mates = (chosen[self.groups] & self.live).nonzero()[0]
        mates = mates[np.argsort(self.groups[mates], kind="stable")]
        groups = self.groups[mates]
        places = np.arange(len(mates)) - groups.searchsorted(groups)
        return np.union1d(seeds, mates[places < most])

    def occurrences(self, term: str) -> Slots:
        """Ascending slots, each as many times as its passage holds the term."""
        slots = self._lexicon.occurrences(term)
        slots = slots[: slots.searchsorted(len(self.columns))]
        return slots[self.live[slots]].astype(np.intp)

    def __getitem__(self, term: str) -> int:
        # Spelling repair asks for hundreds of words that nobody has written.
        if term in self._lexicon.postings and len(slots := self.occurrences(term)):
            return len(tally(np.sort(self.groups[slots]))[0])
        raise KeyError(term)

    def __iter__(self) -> Iterator[str]:
        return (term for term in list(self._lexicon.postings) if term in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def tally(ascending: Slots) -> tuple[Slots, Slots]:
    """The distinct values of a sorted array, and how often each stands in it."""
    edges = np.ones(len(ascending) + 1, np.bool_)
    edges[1:-1] = ascending[1:] != ascending[:-1]
    starts = edges.nonzero()[0]
    return ascending[starts[:-1]], starts[1:] - starts[:-1]
