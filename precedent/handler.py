"""Runs Django's views on a fixed set of threads, first come first served."""

import warnings
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.conf import settings
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, get_script_prefix
from django.core.signals import request_started
from django.db import close_old_connections
from django.http import HttpResponseBase
from django.urls import set_script_prefix

from foundation.admission import SCOPE_KEY, MustWait, Seat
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


async def _in_its_turn(
    respond: Callable[[Any, IO[bytes]], Awaitable[HttpResponseBase]], scope: Any, body: IO[bytes]
) -> HttpResponseBase:
    scope[SCOPE_KEY] = seat = Seat()
    try:
        try:
            return await respond(scope, body)
        except MustWait as busy:
            await seat.wait(busy.project)
        body.seek(0)
        return await respond(scope, body)
    finally:
        seat.leave()


class QueueingHandler(ASGIHandler):
    """Django's own handler starts every request at once, so that under load they compete for
    connections and some starve; and it starts a thread for each request's signals, and changes
    thread twice for each middleware."""

    chunk_size = 2**20  # So that a recall's reply goes out in one piece.

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        connections = settings.DATABASES["default"]["OPTIONS"]["pool"]["max_size"]
        self._ordinary, self._urgent = (
            sync_to_async(self._respond, thread_sensitive=False, executor=ThreadPoolExecutor(count))
            for count in (max(1, connections - URGENT_THREADS), URGENT_THREADS)
        )

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self._read_within_limit(scope, receive)
        except RequestAborted:
            return None
        except TooLarge as problem:
            return await self.send_response(problem_response(problem), send)
        with body:
            respond = self._urgent if scope["path"] in URGENT_PATHS else self._ordinary
            response = await _in_its_turn(respond, scope, body)
        if not response.streaming:
            return await self.send_response(response, send)
        async with ThreadSensitiveContext():
            try:
                await self.send_response(response, send)
            finally:
                await sync_to_async(response.close)()

    async def _read_within_limit(self, scope: Any, receive: Any) -> IO[bytes]:
        """Django spools a whole body to disk before any view can refuse it."""
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        received = 0

        async def counted() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _refuse_if_huge(received)
            return message

        _refuse_if_huge(declared)
        return await self.read_body(receive if declared else counted)

    def _respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        set_script_prefix(get_script_prefix(scope))
        request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        try:
            response = self.get_response(request) if request else refusal
        finally:
            close_old_connections()  # A streaming response is closed on another thread.
        assert response is not None
        if not response.streaming:
            response.close()
        return response
