"""ASGI middleware that gives each request an id, a log line and its metrics."""

import logging
import re
import time
import uuid
from functools import lru_cache
from http import HTTPMethod

from django.conf import settings
from django.urls import Resolver404, resolve
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from precedent.monitoring.logs import CurrentRequest, current_request
from precedent.monitoring.metrics import DURATIONS, REQUESTS

logger = logging.getLogger("precedent.requests")

# The ids that proxies make: hexadecimal, with or without dashes. Other text is not logged.
GIVEN_ID = re.compile(rb"[0-9a-fA-F-]{8,64}")
ROUTINE = {"/healthz", "/metrics", "/static/"}
CLIENT_LEFT = 499


def observed(application: ASGIApp) -> ASGIApp:
    async def observe(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await application(scope, receive, send)
        began = time.perf_counter()
        request = CurrentRequest(_request_id(scope), scope["path"], _route(scope["path"]))
        status = CLIENT_LEFT

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request.id.encode())]
            await send(message)

        # Never reset: the server runs each request in a task of its own, and logs its crash there.
        current_request.set(request)
        try:
            await application(scope, receive, send_with_id)
        except Exception:
            status = 500
            raise
        finally:
            _record(scope, request.route, status, time.perf_counter() - began)

    return observe


def _request_id(scope: Scope) -> str:
    given: bytes = dict(scope["headers"]).get(b"x-request-id", b"")
    return given.decode() if GIVEN_ID.fullmatch(given) else uuid.uuid4().hex


@lru_cache(maxsize=256)
def _route(path: str) -> str:
    """The pattern that the path matches. Neither the path nor its query string is ever logged."""
    if path.startswith(settings.STATIC_URL):
        return str(settings.STATIC_URL)
    try:
        return "/" + resolve(path).route
    except Resolver404:
        return "/mcp" if path == "/mcp" else "unknown"


def _record(scope: Scope, route: str, status: int, seconds: float) -> None:
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
    REQUESTS.labels(method, route, status).inc()
    DURATIONS.labels(route).observe(seconds)
    fields = {
        "method": method,
        "route": route,
        "status": status,
        "ms": round(seconds * 1000, 1),
        "client": (scope.get("client") or [None])[0],
    }
    level = logging.ERROR if status >= 500 else logging.DEBUG if route in ROUTINE else logging.INFO
    logger.log(level, "request", extra={"fields": fields})
