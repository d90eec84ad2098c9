import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool, PoolTimeout

# How long a request waits for a connection while the database is up and merely busy.
BUSY_SECONDS = 30


class DatabaseWrapper(base.DatabaseWrapper):
    """The pool's own check pauses twice as long after each dead connection, so that a full pool
    takes minutes to clear; and it reports a database that is down only as a late timeout."""

    pool: ConnectionPool[Any] | None

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                connection = super().get_new_connection(conn_params)
            except PoolTimeout:
                if time.monotonic() > deadline:
                    raise
            else:
                if self._is_alive(connection):
                    return connection
            # Raises, with the cause, if the database is down.
            psycopg.connect(**{"connect_timeout": 3, **conn_params}).close()

    def _is_alive(self, connection: psycopg.Connection[Any]) -> bool:
        if self.pool is None:
            return True
        try:
            self.pool.check_connection(connection)
        except psycopg.OperationalError:
            self.pool.putconn(connection)
            self.pool.drain()  # One that is dead means that all are.
            return False
        return True
