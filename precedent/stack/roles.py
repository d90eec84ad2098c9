"""The commands of Precedent's own processes, the same under `precedent up` and in containers."""

import sys
from pathlib import Path

from precedent.stack.address import Address

# -P: a folder called `memory` or `accounts` in the current directory must not shadow ours.
PYTHON = [sys.executable, "-P", "-m"]
CELERY = [*PYTHON, "celery", "--quiet", "--app=precedent.celery"]

WORKER = [
    # One process, so that each model is loaded once.
    *(*CELERY, "worker", "--pool=solo"),
    *("--without-gossip", "--without-mingle", "--without-heartbeat"),
]
# Due times live in the database, so there is no schedule file for a crash to corrupt.
SCHEDULER = [*CELERY, "beat", "--scheduler=celery.beat:Scheduler"]
# Each has a pool of 12 connections, and PostgreSQL allows 100 by default.
MOST_WEB_PROCESSES = 6


def web(address: Address, processes: int = 1) -> list[str]:
    return [
        *(*PYTHON, "uvicorn", "precedent.asgi:application"),
        f"--app-dir={Path(__file__).parents[2]}",  # By default, the current directory.
        *(f"--host={address.host}", f"--port={address.port}"),
        # The application logs requests and decides which proxies to believe.
        *("--no-access-log", "--no-proxy-headers", "--no-server-header", "--log-level=warning"),
        f"--workers={processes}",
        # A process answers no ping until it has loaded its models.
        "--timeout-worker-healthcheck=120",
        *("--ws=none", "--timeout-keep-alive=75", "--timeout-graceful-shutdown=5"),
    ]
