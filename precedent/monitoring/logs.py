"""One JSON object a line, with the request's id and without stored text or secrets."""

import json
import logging
import traceback
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import psycopg
import redis
from django.conf import settings
from django.db import OperationalError

from precedent_client.redaction import redact

# Failures of the surroundings. Any other exception's message may quote a fact or a query.
QUOTABLE = (psycopg.OperationalError, OperationalError, redis.ConnectionError, ImportError)
LONGEST_MESSAGE = 1000


@dataclass(frozen=True)
class CurrentRequest:
    id: str
    path: str
    route: str


current_request: ContextVar[CurrentRequest | None] = ContextVar("current_request", default=None)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        request = current_request.get()
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
        }
        if request:
            entry["request_id"] = request.id
        if fields := getattr(record, "fields", None):
            entry |= {"message": record.msg, **fields}
        else:
            entry["message"] = _message(record, request)
        if record.exc_info and record.exc_info[1]:
            entry["errors"] = _chain(record.exc_info[1])
        return json.dumps(entry, default=str)


def _message(record: logging.LogRecord, request: CurrentRequest | None) -> str:
    if record.name == "celery.app.trace" and record.exc_info:
        return "A task failed"  # Celery's own wording quotes the exception.
    message = record.getMessage()
    if request and len(request.path) > 1:
        # A path can hold a one-time token, or a name that someone typed.
        message = message.replace(request.path, request.route)
    return redact(message).text[:LONGEST_MESSAGE]


def _chain(error: BaseException) -> list[dict[str, Any]]:
    """The exception, then its causes."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return [_describe(link) for link in chain]


def _describe(error: BaseException) -> dict[str, Any]:
    described: dict[str, Any] = {"type": f"{type(error).__module__}.{type(error).__qualname__}"}
    if settings.DEBUG or isinstance(error, QUOTABLE):
        described["message"] = redact(str(error).partition("\n")[0]).text
    elif isinstance(error, psycopg.Error):
        described["sqlstate"] = error.sqlstate
    elif isinstance(error, OSError):
        described["message"] = error.strerror
    described["stack"] = [
        f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return described
