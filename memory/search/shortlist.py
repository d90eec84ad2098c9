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
GLANCED = 2
# Under a filter: so few passages are compared one by one, and more are searched this deeply.
MOST_SCANNED = 4000
DEEP_PASSAGES_PER_GROUP = 16


class Found(NamedTuple):
    """What one of the two searches names."""

    # Best first.
    seeds: Slots
    is_cut_short: bool


# Each search's finds, and the cosines of the nearest passages by their ids.
Searched = tuple[list[Found], dict[int, float]]


@dataclass
class Shortlist:
    project_id: UUID
    corpus: Corpus
    # Worked out on another thread, while PostgreSQL looks for the nearest vectors.
    matches: Future[Matches]
    probe: Probe | None
    visible: VisiblePassages
    estimate: Callable[[Outline], Floats]
    # How many times as many vectors to ask for, where some are not the corpus's.
    reach: int = 1
    # What the searches last named in the whole project, before any filter.
    unfiltered: list[Found] | None = None

    def rows(self, limit: int) -> tuple[list[Row], Slots]:
        """Each way of searching costs more than the last, and finds what a filter hid from it."""
        few = self.visible.ids(most=MOST_SCANNED) if self.visible.may_be_few else None
        if few is not None and len(few) < MOST_SCANNED:
            return self._read_best(*self._search(limit, self.corpus.slots_of(few)), limit)
        if few is None and not self.visible.may_hide_most:
            searches, cosines = self._search(limit)
            finalists = self._finalists(searches, cosines, limit)
            rows, slots = self._read(finalists)
            spoilt = self._groups_of(np.setdiff1d(finalists, slots))
            starved = len(self._groups_of(slots)) < limit and any(f.is_cut_short for f in searches)
            if len(spoilt) <= SPARE_FINALISTS and not starved:
                return rows, slots
        searches, cosines = self._search_deeply(limit)
        if any(f.is_cut_short and len(self._groups_of(f.seeds)) < limit for f in searches):
            searches, cosines = self._search(limit, self.corpus.slots_of(self.visible.ids()))
        return self._read_best(searches, cosines, limit)

    def glance(self) -> tuple[list[Row], Slots]:
        """Only the likeliest groups: enough to tell whether there is a match."""
        ranked = self.unfiltered or self._ranked(GLANCED * PASSAGES_PER_GROUP, size=0)[0]
        first = [self._within(s, self._groups_of(s)[:GLANCED]) for s, _ in ranked]
        return self._read(np.concatenate(first))

    def _search(self, limit: int, among: Slots | None = None) -> Searched:
        depth = (limit + SPARE_GROUPS) * PASSAGES_PER_GROUP
        ranked, cosines = self._ranked(depth, self.corpus.passage_count, among)
        return [self._first_groups(each, limit) for each in ranked], cosines

    def _search_deeply(self, limit: int) -> Searched:
        """The whole project, keeping what the filter shows of many more passages."""
        depth = (limit + SPARE_GROUPS) * DEEP_PASSAGES_PER_GROUP
        ranked, cosines = self._ranked(depth, self.corpus.passage_count)
        named = self.corpus.columns["id"][_seeds(ranked)].tolist()
        shown = self.corpus.slots_of(self.visible.ids(among=named))
        kept = (Found(slots[np.isin(slots, shown)], is_cut) for slots, is_cut in ranked)
        return [self._first_groups(each, limit) for each in kept], cosines

    def _ranked(self, depth: int, size: int, among: Slots | None = None) -> Searched:
        ranked, nearest = [], {}
        if self.probe:
            allowed = None if among is None else self.corpus.columns["id"][among].tolist()
            most = depth * self.reach
            nearest = nearest_passages(self.probe, self.project_id, most, allowed, size)
            ranked.append(Found(self.corpus.slots_of(list(nearest)), len(nearest) >= most))
        by_keyword = self.matches.result().best(depth, among)
        ranked.append(Found(by_keyword, len(by_keyword) >= depth))
        if among is None:
            self.unfiltered = ranked
        return ranked, nearest

    def _first_groups(self, found: Found, limit: int) -> Found:
        seeds = self._within(found.seeds, self._groups_of(found.seeds)[: limit + SPARE_GROUPS])
        return Found(seeds, found.is_cut_short or len(seeds) < len(found.seeds))

    def _read_best(
        self, searches: list[Found], cosines: dict[int, float], limit: int
    ) -> tuple[list[Row], Slots]:
        if self.visible.splits_groups:
            return self._read(_seeds(searches))
        return self._read(self._finalists(searches, cosines, limit))

    def _finalists(self, searches: list[Found], cosines: dict[int, float], limit: int) -> Slots:
        """The seeds of the groups that promise most: reading a group whole is the costly step."""
        seeds = _seeds(searches)
        if not cosines or not len(seeds):
            return seeds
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

    def _groups_of(self, slots: Slots) -> list[int]:
        return list(dict.fromkeys(self.corpus.groups[slots].tolist()))

    def _within(self, slots: Slots, groups: list[int]) -> Slots:
        wanted = set(groups)
        return slots[[group in wanted for group in self.corpus.groups[slots].tolist()]]


def _seeds(searches: list[Found]) -> Slots:
    return np.concatenate([found.seeds for found in searches])
