"""Runs owed jobs, a batch at a time. A handler takes a list of subjects and may run twice."""

import logging
import threading
import time
from datetime import timedelta

from django.conf import settings
from django.db import OperationalError, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from foundation.errors import Unavailable
from foundation.models import Job
from foundation.outages import is_outage
from foundation.work.queue import is_paused, pending_jobs
from foundation.work.retries import FailedTry, Setback, policy_of
from foundation.work.turns import Line, Turns, waiting_lines
from precedent_client.redaction import redact

logger = logging.getLogger(__name__)

# How long a claimed job stays hidden, and so how soon a killed worker's jobs are taken again.
# A living worker renews it, so a job may take longer.
LEASE = timedelta(seconds=20)
POSTPONEMENT = timedelta(seconds=3)

MAIN = "main"

_turns = Turns()
_running: set[int] = set()
# So that a late renewal cannot overwrite the time of a job's next try.
_renewal = threading.Lock()


def lane_of(kind: str) -> str:
    return next((lane for lane, (_, kinds) in settings.WORK_LANES.items() if kind in kinds), MAIN)


def run_next_batch(lane: str = MAIN, owner: str | None = None) -> bool:
    """Run one batch of the lane, for any project unless one is named; False when nothing is due."""
    lines = [
        line
        for line in waiting_lines()
        if lane_of(line.kind) == lane and owner in (None, line.owner)
    ]
    turns = _turns if lane == MAIN else Turns()
    for line in turns.in_order(lines):
        if jobs := _claim(line):
            began = time.monotonic()
            _see_through(jobs)
            turns.served(line, time.monotonic() - began)
            return True
    return False


def _see_through(jobs: list[Job]) -> None:
    claimed = Job.objects.filter(pk__in=[job.pk for job in jobs])
    kind, tried = jobs[0].kind, jobs[0].attempts
    if kind not in settings.WORK_HANDLERS:
        logger.error("A job is of the unknown kind %s", kind)
        claimed.update(failed_at=timezone.now(), error="This release has no such kind of job.")
        return
    if tried > len(policy_of(kind).waits):
        _record_failure(jobs, "The worker died while running this job.")
        return
    try:
        _run(jobs)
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


def renew_lease() -> None:
    """Called from another thread, while this process runs a batch."""
    with _renewal:
        if held := list(_running):
            # Skipping locked rows: the handler's transaction may be deleting or changing them.
            with transaction.atomic():
                free = Job.objects.filter(pk__in=held).select_for_update(skip_locked=True)
                Job.objects.filter(pk__in=free).update(due_at=timezone.now() + LEASE)


def _run(jobs: list[Job]) -> None:
    ids = {job.pk for job in jobs}
    _running.update(ids)
    try:
        handler = import_string(settings.WORK_HANDLERS[jobs[0].kind][0])
        handler(list(dict.fromkeys(job.subject for job in jobs)))
    except OperationalError as error:
        if not is_outage(error):
            raise
        raise Unavailable("The database was unavailable or full.") from error
    finally:
        with _renewal:
            _running.difference_update(ids)


@transaction.atomic
def _claim(line: Line) -> list[Job]:
    now = timezone.now()
    due = (
        pending_jobs().filter(**line._asdict(), due_at__lte=now).select_for_update(skip_locked=True)
    )
    if line.kind in settings.WORK_PAUSING_KINDS:
        due = due.filter(~is_paused())
    first = due.order_by("id").first()
    if first is None:
        return []
    jobs = [first]
    # A job that was tried before runs alone, so that one bad item cannot sink its batch again.
    if first.attempts == 0 and first.kind in settings.WORK_HANDLERS:
        jobs = list(due.filter(attempts=0).order_by("id")[: settings.WORK_HANDLERS[first.kind][1]])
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
