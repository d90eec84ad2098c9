"""Tells the worker that there is work, without making a request wait for the broker."""

import logging
import threading

from celery import current_app

from foundation import broker

logger = logging.getLogger(__name__)

DRAIN_TASK = "foundation.work.drain"
WAKEUP_SENT = "precedent:wakeup-sent"

_wanted = threading.Event()
_starting = threading.Lock()
_sender: threading.Thread | None = None


def wake_worker() -> None:
    global _sender
    _wanted.set()
    with _starting:
        if _sender is None or not _sender.is_alive():
            _sender = threading.Thread(target=_send_forever, name="wakeup", daemon=True)
            _sender.start()


def _send_forever() -> None:
    while _wanted.wait():
        _wanted.clear()
        # One message at a time: a stopped worker must not come back to thousands of them.
        if broker.ask(lambda redis: redis.set(WAKEUP_SENT, 1, nx=True, ex=30)):
            try:
                current_app.send_task(DRAIN_TASK, retry=False, expires=60)
            except Exception as error:
                logger.warning("Work is left to the sweep: %s", type(error).__name__)
