from django.db import connection


def lock_until_commit(name: str) -> None:
    """Wait for, then hold, a PostgreSQL advisory lock until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
