"""The processes above this one, which tell whose command, hook or MCP server it is."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_SHELLS = frozenset({"sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "env", "timeout"})


class Process(NamedTuple):
    pid: int
    parent: int
    name: str


def ancestors() -> Iterator[Process]:
    """Nearest first. Empty where the system does not tell."""
    look_up = _from_proc if Path("/proc/self/stat").exists() else _from_ps().get
    pid = os.getppid()
    while pid > 1 and (process := look_up(pid)):
        yield process
        pid = process.parent


def caller_pid() -> int:
    """The program that ran this one, past any shell in between."""
    return next((process.pid for process in ancestors() if process.name not in _SHELLS), 0)


def _from_proc(pid: int) -> Process | None:
    try:
        stat = Path(f"/proc/{pid}/stat").read_text(errors="replace")
    except OSError:
        return None
    name, _, fields = stat.partition("(")[2].rpartition(")")
    return Process(pid, int(fields.split()[1]), name)


def _from_ps() -> dict[int, Process]:
    import subprocess

    try:
        listing = subprocess.run(
            ["ps", "-axo", "pid=,ppid=,comm="],
            capture_output=True,
            text=True,
            timeout=1,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return {}
    rows = (row for line in listing.splitlines() if len(row := line.split(None, 2)) == 3)
    return {
        int(pid): Process(int(pid), int(up), Path(name).name.lstrip("-")) for pid, up, name in rows
    }
