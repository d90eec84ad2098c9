"""Whether background work is being done. The worker and the scheduler each keep a key alive."""

from typing import Literal

from foundation import broker

Process = Literal["worker", "scheduler"]

_HEARTBEAT = "precedent:heartbeat:{}"
_HEARTBEAT_SECONDS = 10


def beat_heart(process: Process) -> None:
    broker.ask(lambda redis: redis.set(_HEARTBEAT.format(process), 1, ex=_HEARTBEAT_SECONDS))


def work_problems() -> dict[str, str]:
    """For the broker, the worker and the scheduler: what is wrong with it, or ""."""
    keys = [_HEARTBEAT.format("worker"), _HEARTBEAT.format("scheduler")]
    beating = broker.ask(lambda redis: redis.mget(keys))
    meanwhile = "new facts are found by keyword only until it is back."
    if beating is None:
        return {"broker": f"The broker is down: {meanwhile}"}
    worker, scheduler = beating
    return {
        "broker": "",
        "worker": "" if worker else f"The worker is not running: {meanwhile}",
        "scheduler": "" if scheduler else "The scheduler is not running: retries and audits wait.",
    }


def degraded_parts() -> list[str]:
    """Why background work is not being done, if it is not."""
    return [problem for problem in work_problems().values() if problem]
