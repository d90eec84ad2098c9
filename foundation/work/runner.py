"""Runs owed jobs, most urgent first. A handler takes a list of subjects and may run twice."""

import logging
import threading
from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.db import OperationalError, transaction
from django.db.models import F, Q
from django.utils import timezone
from django.utils.module_loading import import_string

from foundation.errors import Unavailable
from foundation.models import Job
from foundation.outages import is_outage
from foundation.work.queue import is_paused, pending_jobs
from foundation.work.retries import FailedTry, Setback, policy_of
from precedent_client.redaction import redact

logger = logging.getLogger(__name__)

# How long a claimed job stays hidden, and so how soon a killed worker's jobs are taken again.
# A living worker renews it, so a job may take longer.
LEASE = timedelta(seconds=20)
POSTPONEMENT = timedelta(seconds=3)

Lane = Literal["main", "side"]

_running: dict[Lane, list[Job]] = {"main": [], "side": []}
# So that a late renewal cannot overwrite the time of a job's next try.
_renewal = threading.Lock()


def run_next_batch(lane: Lane = "main") -> bool:
    """Run one batch; False when nothing is due."""
    jobs = _claim(lane)
    if not jobs:
        return False
    claimed = Job.objects.filter(pk__in=[job.pk for job in jobs])
    kind, tried = jobs[0].kind, jobs[0].attempts
    if kind not in settings.WORK_HANDLERS:
        logger.error("A job is of the unknown kind %s", kind)
        claimed.update(failed_at=timezone.now(), error="This release has no such kind of job.")
        return True
    if tried > len(policy_of(kind).waits):
        _record_failure(jobs, "The worker died while running this job.")
        return True
    try:
        _run(jobs, lane)
    except Unavailable as reason:
        # Something that the job needs is down or not ready, which is no fault of the job's.
        claimed.update(
            attempts=F("attempts") - 1, due_at=timezone.now() + POSTPONEMENT, error=reason.detail
        )
    except Setback as setback:
        _record_failure(jobs, str(setback), setback)
    except Exception as error:
        logger.exception("A %s job failed", kind)
        _record_failure(jobs, f"{type(error).__name__}: {error}")
    else:
        claimed.delete()
    return True


def renew_lease() -> None:
    """Called from another thread, while this process runs a batch."""
    with _renewal:
        if held := [job.pk for jobs in _running.values() for job in jobs]:
            # Skipping locked rows: the handler's transaction may be deleting or changing them.
            with transaction.atomic():
                free = Job.objects.filter(pk__in=held).select_for_update(skip_locked=True)
                Job.objects.filter(pk__in=free).update(due_at=timezone.now() + LEASE)


def _run(jobs: list[Job], lane: Lane) -> None:
    _running[lane] = jobs
    try:
        handler = import_string(settings.WORK_HANDLERS[jobs[0].kind][0])
        handler(list(dict.fromkeys(job.subject for job in jobs)))
    except OperationalError as error:
        if not is_outage(error):
            raise
        raise Unavailable("The database was unavailable or full.") from error
    finally:
        with _renewal:
            _running[lane] = []


@transaction.atomic
def _claim(lane: Lane) -> list[Job]:
    now = timezone.now()
    due = pending_jobs().filter(due_at__lte=now).select_for_update(skip_locked=True)
    aside = Q(kind__in=settings.WORK_SIDE_LANE)
    due = due.filter(aside & ~is_paused() if lane == "side" else ~aside)
    first = due.order_by("priority", "id").first()
    if first is None:
        return []
    jobs = [first]
    # A job that was tried before runs alone, so that one bad item cannot sink its batch again.
    if first.attempts == 0 and first.kind in settings.WORK_HANDLERS:
        alike = due.filter(kind=first.kind, priority=first.priority, attempts=0)
        jobs = list(alike.order_by("id")[: settings.WORK_HANDLERS[first.kind][1]])
    Job.objects.filter(pk__in=[job.pk for job in jobs]).update(
        attempts=F("attempts") + 1, due_at=now + LEASE
    )
    return jobs


@transaction.atomic
def _record_failure(jobs: list[Job], error: str, setback: Setback | None = None) -> None:
    policy, now = policy_of(jobs[0].kind), timezone.now()
    wait = policy.wait_after(jobs[0].attempts + 1, setback)
    next_try = None if wait is None else now + wait
    failed = Job.objects.filter(pk__in=[job.pk for job in jobs])
    failed.update(
        error=redact(error).text[:500].replace("\0", ""),
        due_at=next_try or now,
        failed_at=None if next_try else now,
    )
    if policy.record:
        for job in jobs:
            policy.record(FailedTry(job.subject, setback, next_try))
        if not next_try:
            failed.delete()
