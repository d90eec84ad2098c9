from datetime import timedelta
from threading import Event, Thread

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from django.utils.module_loading import import_string

from foundation.models import Job
from foundation.work import runner
from foundation.work.queue import UnknownJobKind, enqueue, enqueue_all
from foundation.work.retries import RetryPolicy, policy_of


def test_every_kind_has_its_handler_and_every_policy_its_kind(settings):
    assert all(callable(import_string(path)) for path, _ in settings.WORK_HANDLERS.values())
    for kind in settings.WORK_RETRY_POLICIES:
        assert kind in settings.WORK_HANDLERS
        assert isinstance(policy_of(kind), RetryPolicy)


def test_an_unknown_kind_cannot_be_queued(db):
    with pytest.raises(UnknownJobKind, match="embedd"):
        enqueue("embedd", [], 10)
    with pytest.raises(UnknownJobKind, match="embedd"):
        enqueue_all([("embed", 1, 10), ("embedd", 1, 10)], "")
    assert not Job.objects.exists()


def test_a_stored_job_of_an_unknown_kind_fails_at_once_and_says_why(admin):
    Job.objects.create(kind="forgotten", subject="1", priority=10)
    runner.run_next_batch()
    [failed] = admin.get("/api/v1/status/failed/")["results"]
    assert failed["kind"] == "forgotten"
    assert failed["error"] == "This release has no such kind of job."


def break_down(subjects):
    raise ValueError("a bug")


def test_a_job_is_given_up_after_five_tries(db, settings):
    settings.WORK_HANDLERS = {"probe": (f"{__name__}.break_down", 1)}
    enqueue("probe", [1], 10)
    while runner.run_next_batch():
        Job.objects.update(due_at=timezone.now())
    job = Job.objects.exclude(failed_at=None).get()
    assert (job.attempts, job.error) == (5, "ValueError: a bug")


def meet_an_outage(subjects):
    raise OperationalError("the connection is lost")


def outlast_the_lease(subjects):
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    runner.renew_lease()
    assert Job.objects.get().due_at > timezone.now()


def test_an_outage_does_not_use_up_a_jobs_attempts(db, settings):
    settings.WORK_HANDLERS = {"probe": (f"{__name__}.meet_an_outage", 1)}
    enqueue("probe", [1], 10)
    runner.run_next_batch()
    assert list(Job.objects.values_list("attempts", "failed_at")) == [(0, None)]


def test_a_long_job_keeps_its_lease(db, settings):
    settings.WORK_HANDLERS = {"probe": (f"{__name__}.outlast_the_lease", 1)}
    enqueue("probe", [1], 10)
    runner.run_next_batch()
    assert not list(Job.objects.values_list("error"))


begun, answered = Event(), Event()


def wait_for_a_server(subjects):
    begun.set()
    assert answered.wait(30)


def run_side_lane():
    runner.run_next_batch("side")
    connection.close()


def test_other_jobs_run_while_the_side_lane_waits(transactional_db, settings):
    settings.WORK_HANDLERS = {
        "slow": (f"{__name__}.wait_for_a_server", 1),
        "quick": ("builtins.len", 1),
    }
    settings.WORK_LANES = {"side": (1, ["slow"])}
    enqueue_all([("slow", 1, 10), ("slow", 2, 10), ("quick", 1, 20)], "")
    lane = Thread(target=run_side_lane)
    lane.start()
    try:
        assert begun.wait(30)
        assert runner.run_next_batch() and not runner.run_next_batch()
        Job.objects.update(due_at=timezone.now())
        runner.renew_lease()
        assert Job.objects.get(due_at__gt=timezone.now()).subject == "1"
    finally:
        answered.set()
        lane.join()
    assert list(Job.objects.values_list("kind", "subject")) == [("slow", "2")]
