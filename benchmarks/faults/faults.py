"""Each fault is a context manager: the fault holds inside it, and its cause is gone after it."""

import errno
import os
import signal
from collections.abc import Callable
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import redis

from benchmarks.faults import inside
from precedent.stack import valkey
from tests.live import wait_for

LARGEST_DISK_TO_FILL = 1024**3


@dataclass(frozen=True)
class Fault:
    cause: Callable[..., AbstractContextManager]
    # The part that /healthz must report as failing; "web" means that it must not answer.
    part: str | None = None
    # What must keep working while the fault lasts.
    keeps: tuple[str, ...] = ("writes", "reads")
    failed_jobs: tuple[str, ...] = ()


@contextmanager
def signalled(child, number, server, project):
    """The supervisor is paused meanwhile, or it would mend the fault before health is asked."""
    pid = server.pid_of(child)
    server.process.send_signal(signal.SIGSTOP)
    try:
        os.kill(pid, number)
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


@contextmanager
def flushed_broker(server, project):
    with redis.from_url(valkey.broker_url(server.folder)) as broker:
        broker.flushall()
    yield


@contextmanager
def removed_models(server, project):
    """The server must have a cache folder of its own, and no way to download the models."""
    models = Path(server.environment["PRECEDENT_CACHE_DIR"]) / "models"
    exports = [path for path in models.iterdir() if path.is_dir()]
    for export in exports:
        export.rename(f"{export}.removed")
    try:
        for child in ("worker", "web server"):  # They have the models in memory.
            os.kill(server.pid_of(child), signal.SIGKILL)
        yield
    finally:
        for export in exports:
            Path(f"{export}.removed").rename(export)


def is_small_disk(path):
    disk = os.statvfs(path)
    return disk.f_blocks * disk.f_frsize <= LARGEST_DISK_TO_FILL


@contextmanager
def full_disk(server, project):
    assert is_small_disk(server.folder.path), "Only a small filesystem of its own is filled."
    filler = server.folder.path / "filler"
    try:
        with filler.open("wb", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(64 * 1024))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
        yield
    finally:
        filler.unlink()


@contextmanager
def bad_job(server, project):
    server.call(inside.plant_bad_job, project.slug)
    wait_for(lambda: server.call(inside.failed_subjects), "the bad job to be given up")
    yield


FAULTS = {
    "kill-worker": Fault(partial(signalled, "worker", signal.SIGKILL), "worker"),
    "kill-scheduler": Fault(partial(signalled, "scheduler", signal.SIGKILL), "scheduler"),
    "kill-web": Fault(partial(signalled, "web server", signal.SIGKILL), "web", keeps=()),
    "kill-database": Fault(partial(signalled, "database", signal.SIGKILL), "database", keeps=()),
    "stop-broker": Fault(partial(signalled, "broker", signal.SIGTERM), "broker"),
    "flush-broker": Fault(flushed_broker),
    "remove-model": Fault(removed_models, "model"),
    "fill-disk": Fault(full_disk, "disk", keeps=("reads",)),
    "bad-job": Fault(bad_job, failed_jobs=("not a passage",)),
}
