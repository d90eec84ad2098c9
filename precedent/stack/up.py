"""`precedent up`: the whole product in the foreground."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import NoReturn

from precedent import environment
from precedent.stack import backends, roles
from precedent.stack.address import Address, checked_public_url
from precedent.stack.console import StackError, say
from precedent.stack.folder import DataFolder
from precedent.stack.supervisor import Service, Supervisor, dying_with_parent

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def up(
    folder: DataFolder, address: Address, public_url: str | None, demo: bool, web_processes: int = 1
) -> None:
    url = checked_public_url(
        public_url or environment.text("PRECEDENT_PUBLIC_URL") or address.default_url()
    )
    hosts = [*environment.names("PRECEDENT_ALLOWED_HOSTS"), *address.host_names()]
    os.environ.update(PRECEDENT_PUBLIC_URL=url, PRECEDENT_ALLOWED_HOSTS=",".join(hosts))
    if sys.stderr.isatty():
        # A line for each request would scroll the set-up link out of sight.
        os.environ.setdefault("PRECEDENT_LOG_LEVEL", "warning")
    for number in STOP_SIGNALS:
        under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, _interrupt)

    with suppress(KeyboardInterrupt), backends.running_alone(folder) as supervisor:
        address.require_free()
        folder.announce(url, database_ready=False)
        say(f"Starting Precedent with its data in {folder.path}")
        backends.export_settings(folder)
        backends.start_database(folder, supervisor)
        backends.start_broker(folder, supervisor)
        folder.announce(url, database_ready=True)
        setup_path = _prepare(demo)
        address.require_free()  # Again: the first download can take minutes.
        supervisor.start(
            Service("scheduler", roles.SCHEDULER, stop_signal=signal.SIGKILL),
            # Searches come first when the cores are busy with an import.
            Service("worker", roles.WORKER, niceness=5, stop_seconds=5),
            Service("web server", roles.web(address, web_processes), is_ready=address.answers),
        )
        print(f"Precedent is running at {url} (Ctrl-C stops it)", flush=True)
        if setup_path:
            print(
                f"Create the first account with this one-time link:\n  {url}{setup_path}",
                flush=True,
            )
        _watch(supervisor)
    say("Precedent has stopped.")


def _prepare(demo: bool) -> str:
    """Run in a process of its own, so that the supervisor never holds Django or a model."""
    finished = subprocess.run(
        [*roles.PYTHON, "precedent.stack.prepare", *(["--demo"] if demo else [])],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=dying_with_parent(signal.SIGKILL),
    )
    if finished.returncode:
        raise StackError("Precedent did not start.")
    return finished.stdout.strip()


def _watch(supervisor: Supervisor) -> NoReturn:
    while True:
        time.sleep(0.25)
        supervisor.revive()


def _interrupt(*_: object) -> NoReturn:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # A second signal must not cut the shutdown short.
    raise KeyboardInterrupt
