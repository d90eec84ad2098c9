"""Starts child processes, restarts those that die, and leaves none behind."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import psutil

from precedent.stack.console import StackError, say
from precedent.stack.folder import DataFolder, ProcessMark, write_private

PR_SET_PDEATHSIG = 1
START_SECONDS = 300
STEADY_SECONDS = 30
LONGEST_PAUSE_SECONDS = 15


@dataclass(frozen=True)
class Service:
    name: str
    command: Sequence[str | Path]
    # Further arguments of Popen: cwd, env, user.
    options: Mapping[str, Any] = field(default_factory=dict)
    log: Path | None = None
    before_start: Callable[[], None] = lambda: None
    is_ready: Callable[[], bool] = lambda: True
    stop_signal: signal.Signals = signal.SIGTERM
    # Sent when the supervisor itself was killed.
    orphan_signal: signal.Signals = signal.SIGKILL
    stop_seconds: float = 10
    niceness: int = 0


def dying_with_parent(death: signal.Signals) -> Callable[[], object] | None:
    """A `preexec_fn` that has Linux signal the child when this process dies, however it dies."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(PR_SET_PDEATHSIG, int(death))


class Child:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.pause = 0.0
        self.restart_at: float | None = None
        self.spawn()

    def spawn(self) -> None:
        service = self.service
        service.before_start()
        with ExitStack() as files:
            log = files.enter_context(service.log.open("ab")) if service.log else None
            self.process = subprocess.Popen(
                service.command,
                stdin=subprocess.DEVNULL,
                stdout=log or sys.stderr,
                stderr=log,
                # Ctrl-C reaches the supervisor alone, which then stops the database last.
                process_group=0,
                preexec_fn=dying_with_parent(service.orphan_signal),
                **service.options,
            )
        if service.niceness:
            lowered = os.getpriority(os.PRIO_PROCESS, 0) + service.niceness
            os.setpriority(os.PRIO_PROCESS, self.process.pid, lowered)
        self.mark = ProcessMark.of(self.process.pid)
        self.spawned_at = time.monotonic()
        self.restart_at = None

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self.service.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise StackError(f"The {self.service.name} did not start.{self._last_words()}")
            time.sleep(0.05)

    def revive(self) -> bool:
        """Restart the process if it has died, more slowly each time that it dies young."""
        if self.process.poll() is None:
            return False
        now = time.monotonic()
        if self.restart_at is None:
            steady = now - self.spawned_at > STEADY_SECONDS
            self.pause = 0.5 if steady else min(max(0.5, self.pause * 2), LONGEST_PAUSE_SECONDS)
            self.restart_at = now + self.pause
            say(f"The {self.service.name} stopped ({self._cause()}); starting it again.")
        if now < self.restart_at:
            return False
        self.restart_at = now + LONGEST_PAUSE_SECONDS  # In case it cannot even be spawned.
        self.spawn()
        return True

    def stop(self) -> None:
        self.process.send_signal(self.service.stop_signal)
        try:
            self.process.wait(self.service.stop_seconds)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def _cause(self) -> str:
        code = self.process.returncode
        return f"signal {-code}" if code < 0 else f"exit code {code}"

    def _last_words(self) -> str:
        if not self.service.log:
            return " Its messages are above."
        lines = self.service.log.read_text(errors="replace").splitlines()[-8:]
        return f" The end of {self.service.log}:\n" + "\n".join(lines)


class Supervisor:
    """A context manager for the holder of the folder's lock. Stops its children in reverse."""

    def __init__(self, folder: DataFolder) -> None:
        self.children: list[Child] = []
        self.record = folder.run / "children.json"

    def __enter__(self) -> Self:
        if self.record.exists():
            say("The last run did not stop cleanly; recovering.")
            self._stop_orphans()
        return self

    def __exit__(self, *_: object) -> None:
        for child in reversed(self.children):
            child.stop()
        self.record.unlink(missing_ok=True)

    def start(self, *services: Service) -> None:
        """Start the services side by side, and return when all are ready."""
        first = len(self.children)
        for service in services:
            self.children.append(Child(service))
            self._write_record()
        for child in self.children[first:]:
            child.wait_until_ready()

    def revive(self) -> None:
        for child in self.children:
            # A full disk must not end the supervisor: it tries again when there is room.
            with suppress(OSError):
                if child.revive():
                    self._write_record()

    def _write_record(self) -> None:
        record = {
            child.service.name: [child.mark.pid, child.mark.started, child.service.orphan_signal]
            for child in self.children
        }
        write_private(self.record, json.dumps(record))

    def _stop_orphans(self) -> None:
        for pid, started, death in reversed(json.loads(self.record.read_text()).values()):
            mark = ProcessMark(pid, started)
            if orphan := mark.find():
                with suppress(psutil.NoSuchProcess):
                    orphan.send_signal(death)
            deadline = time.monotonic() + START_SECONDS
            while mark.find() and time.monotonic() < deadline:
                time.sleep(0.05)
        self.record.unlink()
