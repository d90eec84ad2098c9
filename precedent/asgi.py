import gc
import logging
import multiprocessing
import os
import sys
import threading
from importlib import import_module

import django
from django.urls import get_resolver
from starlette.types import ASGIApp


def _end_with_parent() -> None:
    """One of several web processes would otherwise keep the port after uvicorn was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def build_application() -> ASGIApp:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup(set_prefix=False)
    logging.captureWarnings(True)
    # These modules need Django's apps to be loaded.
    from incidents.record.reader import model_at_hand
    from memory.search.encoders.runtime import favour_latency
    from memory.search.status import warm_up
    from precedent.handler import QueueingHandler
    from precedent.monitoring.requests import observed
    from precedent.proxies import behind_proxies

    # Before the port opens, so that the first request is as quick as the rest.
    get_resolver().resolve("/healthz")
    import_module("precedent.gateways.mcp.protocol")
    favour_latency()
    warm_up()
    model_at_hand()
    # What exists now lives for good. Left alone, the collector walks all of it every few dozen
    # searches, and a single search sets off several smaller collections.
    gc.freeze()
    gc.set_threshold(20_000)
    # A search gives up Python's lock about a hundred times. Beside a large write, it would wait
    # the usual 5 ms for it each time.
    sys.setswitchinterval(0.0001)
    return behind_proxies(observed(QueueingHandler()))


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "precedent.settings")
# A search multiplies only small matrices, after which further threads would spin on a busy core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
application = build_application()
