import time
from collections import Counter
from uuid import UUID

from django.conf import settings
from redis import Redis

from foundation import broker
from foundation.errors import RateLimited

# While Redis is down each process counts for itself: minute -> requests per key.
_local_counts: dict[int, Counter[UUID]] = {}


def count_request(key_id: UUID) -> None:
    minute, second = divmod(int(time.time()), 60)
    name = f"precedent:requests:{key_id}:{minute}"
    used = broker.ask(lambda redis: _count_shared(redis, name)) or _count_locally(key_id, minute)
    if used > settings.REQUESTS_PER_MINUTE:
        raise RateLimited(
            f"This key is over its limit of {settings.REQUESTS_PER_MINUTE:,} requests a minute "
            "(PRECEDENT_REQUESTS_PER_MINUTE).",
            retry_after=60 - second,
        )


def _count_shared(redis: Redis, name: str) -> int:
    commands = redis.pipeline(transaction=False)
    commands.incr(name)
    commands.expire(name, 120)
    return int(commands.execute()[0])


def _count_locally(key_id: UUID, minute: int) -> int:
    if minute not in _local_counts:
        _local_counts.clear()
    counts = _local_counts.setdefault(minute, Counter())
    counts[key_id] += 1
    return counts[key_id]
