"""Telling a database that cannot work from a statement that is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection

_DISK_FULL = "53100"
# The SQLSTATEs of a lost connection, a full disk and a server that is shutting down.
_OUTAGES = ("08", _DISK_FULL, "57P")


def _sqlstate(error: OperationalError) -> str:
    return getattr(error.__cause__, "sqlstate", None) or ""


def is_outage(error: OperationalError) -> bool:
    state = _sqlstate(error)
    return not state or state.startswith(_OUTAGES)  # A failure to connect has no state.


@contextmanager
def skipped_if_disk_is_full() -> Iterator[None]:
    """For a read's own bookkeeping: a full disk must not also take the answers away."""
    try:
        yield
    except OperationalError as error:
        # A transaction cannot go on after a failed statement.
        if _sqlstate(error) != _DISK_FULL or connection.in_atomic_block:
            raise
