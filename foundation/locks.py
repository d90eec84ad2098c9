from foundation.rows import fetch


def lock_until_commit(name: str) -> None:
    """Wait for, then hold, a PostgreSQL advisory lock until the transaction ends."""
    fetch("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", name)
