"""Runs Django's views on a fixed set of threads, first come first served."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase

from foundation.api.failures import problem_response
from foundation.errors import TooLarge

# These answer however long the queue is, on threads and connections kept for them.
URGENT_PATHS = ("/healthz", "/metrics")
URGENT_THREADS = 2

# Django warns that it reads each of WhiteNoise's files whole, and they are small.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")


def _refuse_if_huge(size: int) -> None:
    # A body just over a limit is read first, since most clients hear no reply while they send.
    if size > 2 * max(settings.MAX_ARCHIVE_BYTES, settings.MAX_JSON_BYTES):
        raise TooLarge("The body is far over every limit (PRECEDENT_MAX_ARCHIVE_BYTES).")


class QueueingHandler(ASGIHandler):
    """Django's own handler starts every request at once, so that under load they compete for
    connections and some starve; and it changes thread twice for each middleware."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        connections = settings.DATABASES["default"]["OPTIONS"]["pool"]["max_size"]
        self._ordinary, self._urgent = (
            sync_to_async(self._respond, thread_sensitive=False, executor=ThreadPoolExecutor(count))
            for count in (max(1, connections - URGENT_THREADS), URGENT_THREADS)
        )

    async def handle(self, scope: Any, receive: Any, send: Any) -> None:
        """Django spools a whole body to disk before any view can refuse it."""
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        received = 0

        async def counted() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _refuse_if_huge(received)
            return message

        try:
            _refuse_if_huge(declared)
            await super().handle(scope, receive if declared else counted, send)
        except TooLarge as problem:
            await self.send_response(problem_response(problem), send)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await (self._urgent if request.path in URGENT_PATHS else self._ordinary)(request)

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            close_old_connections()  # Django's own clean-up runs on another thread.
