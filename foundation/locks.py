from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error

from foundation.rows import fetch


def lock_until_commit(name: str) -> None:
    """Wait for, then hold, a PostgreSQL advisory lock until the transaction ends."""
    fetch("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", name)


@contextmanager
def holding_lock(name: str) -> Iterator[None]:
    """As `lock_until_commit`, for work that spans several transactions."""
    fetch("SELECT pg_advisory_lock(hashtextextended(%s, 0))", name)
    try:
        yield
    finally:
        with suppress(Error):  # A lost connection has taken its locks with it.
            fetch("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", name)
