"""The outbox. PostgreSQL knows what is owed; Celery only hurries it along."""

from collections.abc import Iterable
from enum import IntEnum

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from foundation.models import Job
from foundation.rows import insert_rows
from foundation.work.wakeup import wake_worker


class Priority(IntEnum):
    """Lower runs first, so that a new fact never waits behind an import."""

    EMBED = 10
    DELIVER = 15
    LINK = 20
    COMPARE = 25
    IMPORT = 30
    EMBED_BULK = 40
    LINK_BULK = 50
    COMPARE_BULK = 60


def enqueue(kind: str, subjects: Iterable[object], priority: int) -> None:
    enqueue_all((kind, subject, priority) for subject in subjects)


def enqueue_all(work: Iterable[tuple[str, object, int]]) -> None:
    jobs = [
        Job(kind=kind, subject=str(subject), priority=priority)
        for kind, subject, priority in work
        if kind in settings.WORK_HANDLERS
    ]
    if jobs:
        insert_rows(jobs)
        transaction.on_commit(wake_worker)


def pending_jobs() -> QuerySet[Job]:
    return Job.objects.filter(failed_at=None)
