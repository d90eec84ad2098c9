"""Redis, for what can be lost: rate counts, the worker's heartbeat and wake-up calls."""

import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

T = TypeVar("T")

_SECONDS_BETWEEN_TRIES = 2.0
_failed_at = -_SECONDS_BETWEEN_TRIES


@cache
def _client(url: str) -> redis.Redis:
    return redis.Redis.from_url(
        url, socket_timeout=0.5, socket_connect_timeout=0.5, retry=Retry(NoBackoff(), 1)
    )


def ask(command: Callable[[redis.Redis], T]) -> T | None:
    """The command's result, or None while Redis is down. An outage slows few requests."""
    global _failed_at
    if time.monotonic() - _failed_at < _SECONDS_BETWEEN_TRIES:
        return None
    try:
        return command(_client(settings.REDIS_URL))
    except redis.RedisError:
        _failed_at = time.monotonic()
        return None
