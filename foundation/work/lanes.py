"""Threads of the worker for jobs that must not wait for the rest, or hold the rest up.

A project has at most one thread in each lane, so one that is stuck holds up no other.
"""

import logging
import threading
import time
from collections import defaultdict
from contextlib import suppress

from celery.signals import worker_ready
from django.conf import settings
from django.db import Error, connection

from foundation.work.runner import lane_of, run_next_batch
from foundation.work.turns import waiting_lines

logger = logging.getLogger(__name__)

# The lanes ask PostgreSQL themselves: Celery hears nothing while it runs a batch.
SECONDS_BETWEEN_LOOKS = 0.2
SECONDS_PER_TURN = 2


class Lanes:
    def __init__(self) -> None:
        self._threads: dict[tuple[str, str], threading.Thread] = {}
        self._last_begun: dict[tuple[str, str], float] = defaultdict(float)

    def start_what_is_due(self) -> None:
        self._threads = {key: each for key, each in self._threads.items() if each.is_alive()}
        due = {(lane_of(line.kind), line.owner) for line in waiting_lines()} - self._threads.keys()
        for lane, owner in sorted(due, key=self._last_begun.__getitem__):
            if lane not in settings.WORK_LANES:
                continue
            if sum(lane == other for other, _ in self._threads) < settings.WORK_LANES[lane][0]:
                thread = threading.Thread(target=_take_turn, args=[lane, owner], daemon=True)
                self._threads[lane, owner], self._last_begun[lane, owner] = thread, time.monotonic()
                thread.start()


def _take_turn(lane: str, owner: str) -> None:
    deadline = time.monotonic() + SECONDS_PER_TURN
    try:
        while run_next_batch(lane, owner) and time.monotonic() < deadline:
            pass
    except Exception:  # Such as a database that is down.
        logger.exception("The %s lane could not take or end a job", lane)
    finally:
        connection.close()


@worker_ready.connect
def _start(**_: object) -> None:
    threading.Thread(target=_watch, name="lanes", daemon=True).start()


def _watch() -> None:
    lanes = Lanes()
    while True:
        with suppress(Error):  # The main lane meets, and reports, a database that is down.
            lanes.start_what_is_due()
        connection.close()
        time.sleep(SECONDS_BETWEEN_LOOKS)
