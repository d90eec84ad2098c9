import os

import django
from django.urls import get_resolver
from starlette.types import ASGIApp


def build_application() -> ASGIApp:
    django.setup(set_prefix=False)
    # These modules need Django's apps to be loaded.
    from memory.search.status import warm_up
    from precedent.handler import QueueingHandler
    from precedent.monitoring.requests import observed
    from precedent.proxies import behind_proxies

    # Before the port opens, so that the first request is as quick as the rest.
    get_resolver().resolve("/healthz")
    warm_up()
    return behind_proxies(observed(QueueingHandler()))  # type: ignore[arg-type]


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "precedent.settings")
application = build_application()
