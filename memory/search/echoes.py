"""Passages that only quote another of their thread, and so are no second witness for it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memory.search.visibility import Row
from memory.text.labels import GAP

# Enough to know a quote by. A dead end's passage goes on with evidence, which its source lacks.
_OPENING = 24


def echoes_among(rows: Sequence[Row]) -> NDArray[np.bool_]:
    quoting = {row.thread for row in rows if row.is_picked and row.thread}
    said: dict[str | None, list[str]] = defaultdict(list)
    for row in rows:
        if row.thread in quoting and row.fact and not row.is_picked:
            said[row.thread] += row.text.split()
    sources = {thread: " ".join(words) for thread, words in said.items()}
    return np.array(
        [
            row.is_picked and row.text.partition(GAP)[0][:_OPENING] in sources.get(row.thread, "")
            for row in rows
        ],
        np.bool_,
    )
