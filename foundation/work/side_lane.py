"""A thread of the worker for jobs that wait on a slow server, so that no other job waits too."""

import logging
import threading

from celery.signals import worker_ready
from django.db import connection

from foundation.work.runner import run_next_batch

logger = logging.getLogger(__name__)

_nudged = threading.Event()


def nudge_side_lane() -> None:
    _nudged.set()


@worker_ready.connect
def _start(**_: object) -> None:
    threading.Thread(target=_run_forever, name="side lane", daemon=True).start()


def _run_forever() -> None:
    while _nudged.wait():
        _nudged.clear()
        try:
            while run_next_batch("side"):
                pass
        except Exception:  # Such as a database that is down. The next sweep nudges again.
            logger.exception("The side lane could not take or end a job")
        finally:
            connection.close()
