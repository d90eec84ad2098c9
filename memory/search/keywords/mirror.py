"""Keeps this process's lexicons in step with the passage table, with one query for each search.

Ids and times do not tell what is new, because transactions commit out of order. So a passage
names the transaction that last wrote it, and a mirror asks for the writes of every transaction
that had not finished when it last looked.
"""

import threading
from collections import OrderedDict
from datetime import datetime
from uuid import UUID

from foundation.rows import fetch, id_array
from memory.search.keywords.corpus import Corpus
from memory.search.keywords.lexicon import IndexedPassage, Lexicon

# Beyond this, the projects that were searched longest ago are dropped, to be read again on demand.
MOST_PASSAGES_IN_MEMORY = 1_000_000

_PASSAGES = """
    SELECT now.snapshot::text, now.own, passage.changed_in, passage.id,
           uuid_hash_extended(coalesce(thread_id, memory_id), 0),
           terms, date_part('epoch', valid_from),
           coalesce(date_part('epoch', valid_to), 'Infinity')
    FROM (SELECT txid_current_snapshot() AS snapshot, txid_current_if_assigned() AS own) AS now
    LEFT JOIN memory_passage AS passage ON project_id = %s
"""
# The upper bound leaves out rows restored from a server whose counter had run further.
_SINCE_LAST_LOOK = """
    AND (
        changed_in >= %s::bigint AND changed_in < txid_snapshot_xmax(txid_current_snapshot())
        OR changed_in = ANY(%s::bigint[] || txid_current_if_assigned()) OR id = ANY(%s)
    )
"""


class Mirror:
    def __init__(self, project_id: UUID) -> None:
        self.project_id = project_id
        self.lexicon = Lexicon()
        self._present = Corpus(self.lexicon)
        self._turn = threading.Lock()
        self._horizon: int | None = None
        self._unfinished: list[int] = []
        # Passages read inside the transaction that wrote them, which may yet roll back.
        self._uncommitted: list[int] = []

    def corpus(self, as_of: datetime | None) -> Corpus:
        with self._turn:
            self._catch_up()
            return Corpus(self.lexicon, as_of.timestamp()) if as_of else self._present

    def _catch_up(self) -> None:
        if self._horizon is None:
            rows = fetch(_PASSAGES, self.project_id)
        else:
            since = (self._horizon, id_array(self._unfinished), id_array(self._uncommitted))
            rows = fetch(_PASSAGES + _SINCE_LAST_LOOK, self.project_id, *since)
        snapshot, own = rows[0][:2]
        changes = [row for row in rows if row[3] is not None]
        if changes or self._uncommitted:
            vanished = set(self._uncommitted).difference(row[3] for row in changes)
            self.lexicon.absorb((IndexedPassage(*row[3:]) for row in changes), vanished)
            self._present = Corpus(self.lexicon)
        _, horizon, running = snapshot.split(":")
        self._horizon = int(horizon)
        self._unfinished = [int(number) for number in [*running.split(","), own] if number]
        self._uncommitted = [row[3] for row in changes if row[2] == own]


_mirrors: OrderedDict[UUID, Mirror] = OrderedDict()
_choosing = threading.Lock()


def current_corpus(project_id: UUID, as_of: datetime | None = None) -> Corpus:
    """The project's passages with every committed write, as they stand or stood at `as_of`."""
    with _choosing:
        if project_id not in _mirrors:
            _mirrors[project_id] = Mirror(project_id)
        _mirrors.move_to_end(project_id)
        mirror = _mirrors[project_id]
        while _held_beside_largest() > MOST_PASSAGES_IN_MEMORY:
            _mirrors.popitem(last=False)
    return mirror.corpus(as_of)


def _held_beside_largest() -> int:
    """Or a very large project would be read again after every search of another."""
    sizes = [len(mirror.lexicon.columns) for mirror in _mirrors.values()]
    return sum(sizes) - max(sizes)
