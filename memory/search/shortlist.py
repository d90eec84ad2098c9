"""From a whole project to the few hundred passages that are worth scoring."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple
from uuid import UUID

import numpy as np

from memory.search.keywords.corpus import Corpus, Slots
from memory.search.keywords.matches import Matches
from memory.search.ranking.evidence import Floats, Outline
from memory.search.vectors.storage import Probe, nearest_passages
from memory.search.visibility import Row, VisiblePassages

# Each of the two searches, by meaning and by keyword, names this many more groups than are asked
# for. A group is a thread, or a fact outside any thread.
SPARE_GROUPS = 12
PASSAGES_PER_GROUP = 3
MOST_GROUPMATES = 40
# Those groups are read whole, the most promising first, up to this many passages. Beyond that only
# a few more groups than are asked for are read, and each search's first few.
CHEAP_PASSAGES = 250
SPARE_FINALISTS = 2
SURE_FINALISTS = 3


class Found(NamedTuple):
    """What one of the two searches names."""

    # The passages of its first groups, best first.
    seeds: Slots
    is_cut_short: bool
    # Whether it also named passages that do not count at this moment.
    met_closed: bool


@dataclass
class Shortlist:
    project_id: UUID
    corpus: Corpus
    # Worked out on another thread, while PostgreSQL looks for the nearest vectors.
    matches: Future[Matches]
    probe: Probe | None
    visible: VisiblePassages
    estimate: Callable[[Outline], Floats]

    def rows(self, limit: int) -> tuple[list[Row], Slots]:
        """Search the whole project and filter afterwards, which is quick and nearly always enough.

        Where the filter hides too much of what was found, filter first and search again.
        """
        searches, cosines = self._search(limit, among=None)
        if cosines and self.visible.is_default:
            finalists = self._finalists(searches, cosines, limit)
            rows, slots = self._read(finalists)
            spoilt = self._groups_of(np.setdiff1d(finalists, slots))
            starved = len(self._groups_of(slots)) < limit and any(f.is_cut_short for f in searches)
            if len(spoilt) <= SPARE_FINALISTS and not starved:
                return rows, slots
        rows, slots = self._read(_seeds(searches))
        if any(self._is_starved(found, slots, limit) for found in searches):
            searches, _ = self._search(limit, among=self.corpus.slots_of(self.visible.ids()))
            rows, slots = self._read(_seeds(searches))
        return rows, slots

    def _search(self, limit: int, among: Slots | None) -> tuple[list[Found], dict[int, float]]:
        """Each search's finds, and the cosines of the nearest passages by their ids."""
        breadth = limit + SPARE_GROUPS
        depth = breadth * PASSAGES_PER_GROUP

        def found(ranked: Slots, named: int) -> Found:
            seeds = self._within(ranked, self._groups_of(ranked)[:breadth])
            return Found(seeds, named >= depth or len(seeds) < len(ranked), named > len(ranked))

        searches, nearest = [], {}
        if self.probe:
            allowed = None if among is None else self.corpus.columns["id"][among].tolist()
            size = self.corpus.passage_count
            nearest = nearest_passages(self.probe, self.project_id, depth, allowed, size)
            searches.append(found(self.corpus.slots_of(list(nearest)), len(nearest)))
        by_keyword = self.matches.result().best(depth, among)
        return [*searches, found(by_keyword, len(by_keyword))], nearest

    def _finalists(self, searches: list[Found], cosines: dict[int, float], limit: int) -> Slots:
        """The seeds of the groups that promise most: reading a group whole is the costly step."""
        seeds = _seeds(searches)
        groups, places = np.unique(self.corpus.groups[seeds], return_inverse=True)
        # A passage that is not among the nearest is taken to lie a little beyond them.
        beyond = 2 * min(cosines.values()) - median(cosines.values())
        near = [cosines.get(each, beyond) for each in self.corpus.columns["id"][seeds].tolist()]
        best = np.full(len(groups), beyond)
        np.maximum.at(best, places, near)
        matches = self.matches.result()
        lengths = self.corpus.group_lengths[groups]
        promise = self.estimate(
            Outline(best, matches.group_counts(groups), lengths, matches.groups)
        )
        groups = groups[np.argsort(-promise, kind="stable")]
        cheap = int(self.corpus.group_sizes[groups].cumsum().searchsorted(CHEAP_PASSAGES))
        chosen = groups[: max(cheap, limit + SPARE_FINALISTS)].tolist()
        for found in searches:
            chosen += self._groups_of(found.seeds)[:SURE_FINALISTS]
        return self._within(seeds, chosen)

    def _read(self, seeds: Slots) -> tuple[list[Row], Slots]:
        """The visible passages of the seeds' groups."""
        candidates = self.corpus.with_groupmates(seeds, MOST_GROUPMATES)
        ids = self.corpus.columns["id"][candidates].tolist()
        slot_of = dict(zip(ids, candidates.tolist(), strict=True))
        rows = self.visible.rows(slot_of, self.probe)
        return rows, np.array([slot_of[row.id] for row in rows], np.intp)

    def _is_starved(self, found: Found, shown: Slots, limit: int) -> bool:
        visible = np.intersect1d(found.seeds, shown)
        some_hidden = found.met_closed or len(visible) < len(found.seeds)
        return found.is_cut_short and some_hidden and len(self._groups_of(visible)) < limit

    def _groups_of(self, slots: Slots) -> list[int]:
        return list(dict.fromkeys(self.corpus.groups[slots].tolist()))

    def _within(self, slots: Slots, groups: list[int]) -> Slots:
        wanted = set(groups)
        return slots[[group in wanted for group in self.corpus.groups[slots].tolist()]]


def _seeds(searches: list[Found]) -> Slots:
    return np.concatenate([found.seeds for found in searches])
