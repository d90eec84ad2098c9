"""When a job that failed is tried again."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils.module_loading import import_string


class Setback(Exception):
    """A failure that the handler foresaw. `wait` is how many seconds the other side asked for."""

    def __init__(self, reason: str, *, retry: bool, wait: int = 0) -> None:
        super().__init__(reason)
        self.retry, self.wait = retry, wait


def may_pass(http_status: int) -> bool:
    return http_status in (408, 429) or http_status >= 500


def seconds_asked(retry_after: str) -> int:
    return int(retry_after) if re.fullmatch(r"[0-9]{1,6}", retry_after) else 0


@dataclass(frozen=True)
class FailedTry:
    subject: str
    # None if the handler raised something unforeseen, or the worker died.
    setback: Setback | None
    # None once the job is given up.
    next_try: datetime | None


@dataclass(frozen=True)
class RetryPolicy:
    # The seconds before each further try.
    waits: tuple[int, ...]
    # For a kind with a log of its own. What it gives up is shown there, not on the status page.
    record: Callable[[FailedTry], None] | None = None

    def wait_after(self, tries: int, setback: Setback | None) -> timedelta | None:
        if tries > len(self.waits) or (setback and not setback.retry):
            return None
        asked = min(setback.wait, max(self.waits)) if setback else 0
        return timedelta(seconds=max(self.waits[tries - 1], asked))


_USUAL = RetryPolicy(waits=(0, 2, 6, 14))


def policy_of(kind: str) -> RetryPolicy:
    path = settings.WORK_RETRY_POLICIES.get(kind)
    policy: RetryPolicy = import_string(path) if path else _USUAL
    return policy
