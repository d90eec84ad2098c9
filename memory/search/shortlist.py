"""From a whole project to the few hundred passages that are worth scoring."""

from concurrent.futures import Future
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from memory.search.keywords.corpus import Corpus, Slots
from memory.search.keywords.matches import Matches
from memory.search.vectors.storage import Probe, nearest_passages
from memory.search.visibility import Row, VisiblePassages

# Each of the two searches, by meaning and by keyword, names this many more groups than are asked
# for. A group is a thread, or a fact outside any thread.
SPARE_GROUPS = 10
PASSAGES_PER_GROUP = 3
MOST_GROUPMATES = 40


@dataclass
class Shortlist:
    project_id: UUID
    corpus: Corpus
    # Worked out on another thread, while PostgreSQL looks for the nearest vectors.
    matches: Future[Matches]
    probe: Probe | None
    visible: VisiblePassages

    def rows(self, limit: int) -> tuple[list[Row], Slots]:
        """Search the whole project and filter afterwards, which is quick and nearly always enough.

        Where the filter hides too much of what was found, filter first and search again.
        """
        rows, slots, starved = self._attempt(limit, among=None)
        if starved:
            rows, slots, _ = self._attempt(limit, among=self.corpus.slots_of(self.visible.ids()))
        return rows, slots

    def _attempt(self, limit: int, among: Slots | None) -> tuple[list[Row], Slots, bool]:
        corpus, ids = self.corpus, self.corpus.columns["id"]
        breadth = limit + SPARE_GROUPS
        depth = breadth * PASSAGES_PER_GROUP
        searches = []
        if self.probe:
            allowed = None if among is None else ids[among].tolist()
            nearest = nearest_passages(self.probe, self.project_id, depth, allowed)
            searches.append((corpus.slots_of(list(nearest)), len(nearest)))
        by_keyword = self.matches.result().best(depth, among)
        searches.append((by_keyword, len(by_keyword)))
        seeds = [self._of_first_groups(slots, breadth) for slots, _ in searches]
        candidates = corpus.with_groupmates(np.concatenate(seeds), MOST_GROUPMATES)
        slot_of = dict(zip(ids[candidates].tolist(), candidates.tolist(), strict=True))
        rows = self.visible.rows(slot_of, self.probe)
        row_slots = np.array([slot_of[row.id] for row in rows], np.intp)

        shown = np.zeros(len(ids), np.bool_)
        shown[row_slots] = True
        starved = False
        for kept, (slots, found) in zip(seeds, searches, strict=True):
            left_some_out = found >= depth or len(kept) < len(slots)
            some_hidden = found > len(slots) or not shown[kept].all()
            groups_shown = len(np.unique(corpus.groups[kept[shown[kept]]]))
            starved |= left_some_out and some_hidden and groups_shown < limit
        return rows, row_slots, starved

    def _of_first_groups(self, ranked: Slots, breadth: int) -> Slots:
        groups = self.corpus.groups[ranked]
        return ranked[np.isin(groups, list(dict.fromkeys(groups.tolist()))[:breadth])]
