"""The outbox. PostgreSQL knows what is owed; Celery only hurries it along."""

from collections.abc import Iterable
from datetime import timedelta
from enum import IntEnum

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from foundation.models import Job
from foundation.rows import insert_rows
from foundation.work.wakeup import wake_worker


class Priority(IntEnum):
    """Within a project, lower runs first, so that a new fact never waits behind an import."""

    EMBED = 10
    DELIVER = 15
    LINK = 20
    SUMMARISE = 22
    COMPARE = 25
    IMPORT = 30
    EMBED_BULK = 40
    LINK_BULK = 50
    SUMMARISE_BULK = 55
    PLACE = 56
    JUDGE_INCIDENTS = 57
    REGROUP = 58
    COMPARE_BULK = 60


class UnknownJobKind(LookupError):
    def __init__(self, kind: str) -> None:
        super().__init__(f"No job kind {kind!r} is listed in WORK_HANDLERS.")


def enqueue(kind: str, subjects: Iterable[object], priority: int, owner: object = "") -> None:
    """`owner` is the id of the project that the work is for."""
    _require_known(kind)
    enqueue_all(((kind, subject, priority) for subject in subjects), owner)


def enqueue_all(work: Iterable[tuple[str, object, int]], owner: object) -> None:
    jobs = [
        Job(kind=kind, subject=str(each), priority=priority, owner=str(owner))
        for kind, each, priority in work
    ]
    for kind in {job.kind for job in jobs}:
        _require_known(kind)
    if jobs:
        insert_rows(jobs)
        transaction.on_commit(wake_worker)


def enqueue_once_quiet(
    kind: str, subject: object, priority: int, quiet: timedelta, owner: object = ""
) -> None:
    """One job for a burst of calls, due when none has come for this long."""
    _require_known(kind)
    this = {"kind": kind, "subject": str(subject)}
    pending_jobs().filter(**this, attempts=0).delete()
    Job.objects.create(**this, priority=priority, owner=str(owner), due_at=timezone.now() + quiet)


def _require_known(kind: str) -> None:
    if kind not in settings.WORK_HANDLERS:
        raise UnknownJobKind(kind)


def pending_jobs() -> QuerySet[Job]:
    return Job.objects.filter(failed_at=None)


def is_backlog() -> Q:
    """Owed, and waiting for this server. A receiver that is down for hours is not our backlog."""
    return Q(failed_at=None) & ~_waits_for_others() & ~is_paused()


def _waits_for_others() -> Q:
    return Q(kind__in=list(settings.WORK_RETRY_POLICIES), attempts__gt=0) & ~Q(error="")


def pausing_jobs() -> QuerySet[Job]:
    """Jobs of a pausing kind whose server failed them. Their next try tells whether it is back."""
    return pending_jobs().filter(_waits_for_others(), kind__in=settings.WORK_PAUSING_KINDS)


def is_paused() -> Q:
    return Q(kind__in=pausing_jobs().values("kind")) & ~_waits_for_others()
