"""Believes X-Forwarded-For and X-Forwarded-Proto from the configured proxies, and nobody else."""

import logging
from functools import cache
from typing import Any, cast
from urllib.parse import urlsplit

from django.conf import settings
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

logger = logging.getLogger(__name__)


def behind_proxies(application: ASGIApp) -> ASGIApp:
    forwarded: Any = ProxyHeadersMiddleware(cast(Any, application), settings.TRUSTED_PROXIES)
    public_scheme = urlsplit(settings.PUBLIC_URL).scheme

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope.get("client"):
            if scope["client"][0] in forwarded.trusted_hosts:
                # Unless the proxy says otherwise: a silent one would be redirected for ever.
                scope["scheme"] = public_scheme
            elif public_scheme == "https" and b"x-forwarded-proto" in dict(scope["headers"]):
                _warn_once()
        await forwarded(scope, receive, send)

    return serve


@cache
def _warn_once() -> None:
    logger.warning(
        "X-Forwarded-Proto was ignored, so the request is redirected to HTTPS. "
        "If it came from your proxy, add the proxy's address to PRECEDENT_TRUSTED_PROXIES."
    )
