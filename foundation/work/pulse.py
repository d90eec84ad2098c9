"""A thread that shows its process to be alive, however long the task at hand takes."""

import threading
import time
from contextlib import suppress

from celery.signals import beat_init, task_postrun, task_prerun, worker_ready
from django.db import Error, connection

from foundation.work.health import Process, beat_heart
from foundation.work.runner import renew_lease

SECONDS_BETWEEN_BEATS = 2
# A worker that has been in one task for this long is reported as gone, and loses its jobs.
STUCK_SECONDS = 30 * 60

_task_began: float | None = None


@task_prerun.connect
def _note_start(**_: object) -> None:
    global _task_began
    _task_began = time.monotonic()


@task_postrun.connect
def _note_end(**_: object) -> None:
    global _task_began
    _task_began = None


@worker_ready.connect
def _start_in_worker(**_: object) -> None:
    threading.Thread(target=_pulse, args=["worker"], daemon=True).start()


@beat_init.connect
def _start_in_scheduler(**_: object) -> None:
    threading.Thread(target=_pulse, args=["scheduler"], daemon=True).start()


def _pulse(process: Process) -> None:
    while True:
        began = _task_began
        if began is None or time.monotonic() - began < STUCK_SECONDS:
            beat_heart(process)
            with suppress(Error):  # The task itself meets, and reports, a database that is down.
                renew_lease()
            connection.close()
        time.sleep(SECONDS_BETWEEN_BEATS)
