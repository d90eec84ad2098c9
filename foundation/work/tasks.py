import time

from celery import shared_task

from foundation import broker
from foundation.work.runner import run_next_batch
from foundation.work.wakeup import DRAIN_TASK, WAKEUP_SENT, wake_worker

# After this long the worker turns to its other tasks, such as opening the monthly audit.
SECONDS_PER_TURN = 15


@shared_task(name=DRAIN_TASK)
def drain() -> None:
    broker.ask(lambda redis: redis.delete(WAKEUP_SENT))
    deadline = time.monotonic() + SECONDS_PER_TURN
    while run_next_batch():
        if time.monotonic() > deadline:
            wake_worker()
            return
