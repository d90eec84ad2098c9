"""One fault under traffic, with everything that must hold during and after it."""

import time
from collections import Counter
from dataclasses import dataclass

from benchmarks.faults import inside
from benchmarks.faults.traffic import Traffic
from tests.live import wait_for

# 503 is the one honest failure; a 500 is a fault of our own.
ALLOWED_REPLIES = {200, 201, 503, "no reply"}


@dataclass(frozen=True)
class Outcome:
    acknowledged: int
    replies: Counter
    seconds_to_report: float | None
    seconds_to_recover: float


def run_trial(server, fault, hold_seconds=0):
    project = server.new_project()
    failed_before = server.call(inside.failed_subjects)
    with Traffic(server, project.key) as traffic:
        _wait_for_more(traffic)
        with fault.cause(server, project):
            began = time.monotonic()
            reported = None
            if fault.part:
                wait_for(lambda: _reports(server.health(), fault.part), f"news of the {fault.part}")
                reported = time.monotonic() - began
            while time.monotonic() - began < hold_seconds:
                health = server.health()
                assert not fault.part or _reports(health, fault.part), f"Health said {health}"
                time.sleep(0.5)
            for kind in fault.keeps:
                _wait_for_more(traffic, kind)
        ended = time.monotonic()
        wait_for(lambda: server.health().get("status") == "ok", "health to be ok again")
        recovered = time.monotonic() - ended
        _wait_for_more(traffic)
    server.settle()

    incidents, facts = server.call(inside.stored_writes, project.slug)
    assert not [name for name in traffic.acknowledged if name not in incidents], "Writes were lost"
    assert set(incidents.values()) == {1}, "A write was stored twice"
    assert facts == incidents, "An incident was half stored"
    assert not traffic.not_found, f"Search missed {len(traffic.not_found)} acknowledged writes"
    assert set(traffic.replies) <= ALLOWED_REPLIES, traffic.replies
    assert not server.call(inside.count_without_vector, project.slug), "Embedding was skipped"
    failed = server.call(inside.failed_subjects)
    assert Counter(failed) == Counter([*failed_before, *fault.failed_jobs]), failed
    return Outcome(len(traffic.acknowledged), traffic.replies, reported, recovered)


def _reports(health, part):
    if part == "web":
        return not health
    return bool(health) and health["status"] != "ok" and health["parts"].get(part) is False


def _wait_for_more(traffic, kind="writes"):
    succeeded = traffic.acknowledged if kind == "writes" else traffic.answered
    wanted = len(succeeded) + 5
    wait_for(lambda: len(succeeded) >= wanted, f"{kind} to succeed", timeout=60)
