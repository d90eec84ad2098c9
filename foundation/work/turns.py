"""Whose work is next: projects share the worker's time evenly, and nothing waits for ever."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from django.utils import timezone

from foundation.rows import fetch
from foundation.work.queue import Priority

# For how long work gives way to its project's more urgent work before it gets a batch in.
_PATIENCE: dict[int, float] = {Priority.EMBED: 0, Priority.IMPORT: 0.5, Priority.EMBED_BULK: 2}
_USUAL_PATIENCE = 30
# One long batch uses up a project's share for as long again. Its new facts must not pay for that.
_LONGEST_EMBEDDING_WAIT = 2

# It hops along the index from line to line, so that a long backlog costs no more than a short one.
_FIRST_DUE = """
    SELECT kind, owner, priority, id FROM foundation_job
    WHERE failed_at IS NULL AND due_at <= %s {}
    ORDER BY kind, owner, priority, id LIMIT 1
"""
_AFTER = "AND (kind, owner, priority) > (line.kind, line.owner, line.priority)"
_LINES = f"""
    WITH RECURSIVE line AS (
        ({_FIRST_DUE.format("")})
        UNION ALL SELECT following.* FROM line, LATERAL ({_FIRST_DUE.format(_AFTER)}) AS following
    ) SELECT kind, owner, priority FROM line ORDER BY priority, id
"""


class Line(NamedTuple):
    """Jobs that may run in one batch."""

    kind: str
    owner: str
    priority: int


def waiting_lines() -> list[Line]:
    """Those with a job that is due, most urgent first."""
    now = timezone.now()
    return [Line(*row) for row in fetch(_LINES, now, now)]


class Turns:
    """One worker's memory of whom it has served. Each further worker is fair by itself."""

    def __init__(self) -> None:
        self._seconds_used: dict[str, float] = {}
        self._overdue_at: dict[Line, float] = {}

    def in_order(self, lines: Sequence[Line]) -> list[Line]:
        now, used, overdue_at = time.monotonic(), self._seconds_used, self._overdue_at
        owners = {line.owner for line in lines}
        # A project that was idle goes next, but has saved up no time.
        level = min((used[owner] for owner in owners & used.keys()), default=0.0)
        self._seconds_used = {owner: used.get(owner, level) for owner in owners}
        self._overdue_at = {line: overdue_at.get(line, now + _patience(line)) for line in lines}

        def place(line: Line) -> tuple[bool, float, bool, bool]:
            late = now - self._overdue_at[line]
            is_pressing = line.priority == Priority.EMBED and late >= _LONGEST_EMBEDDING_WAIT
            return not is_pressing, self._seconds_used[line.owner], line.owner in used, late < 0

        return sorted(lines, key=place)

    def served(self, line: Line, seconds: float) -> None:
        self._seconds_used[line.owner] += seconds
        # A long batch waits that much longer for its next turn.
        self._overdue_at[line] = time.monotonic() + _patience(line) * max(seconds, 1)


def _patience(line: Line) -> float:
    return _PATIENCE.get(line.priority, _USUAL_PATIENCE)
