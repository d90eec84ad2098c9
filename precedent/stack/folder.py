"""The data folder: where everything of one installation lives, and who is using it."""

import hashlib
import json
import os
import re
import secrets
import stat
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil
from filelock import FileLock

from precedent.stack.console import StackError

# A socket path holds about 100 bytes, and libpq reads a comma in it as a list of hosts.
FIT_FOR_SOCKETS = re.compile(r"[\w./-]{1,70}", re.ASCII)


def default_data_dir() -> Path:
    return Path(os.environ.get("PRECEDENT_DATA_DIR") or Path.home() / ".local/share/precedent")


@dataclass(frozen=True)
class ProcessMark:
    """Names one process for good: a process id alone is given out again."""

    pid: int
    started: float

    @classmethod
    def of(cls, pid: int) -> "ProcessMark":
        return cls(pid, psutil.Process(pid).create_time())

    def find(self) -> psutil.Process | None:
        try:
            process = psutil.Process(self.pid)
            same = abs(process.create_time() - self.started) < 2  # The clock may be adjusted.
            return process if same and process.status() != psutil.STATUS_ZOMBIE else None
        except psutil.Error:
            return None


@dataclass(frozen=True)
class RunningServer:
    """What `precedent up` tells other commands about itself."""

    pid: int
    started: float
    url: str
    database_ready: bool


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.postgres = self.path / "postgres"
        self.logs = self.path / "logs"
        self.backups = self.path / "backups"
        self.run = self.path / "run"
        self.secret_file = self.path / "secret_key"
        try:
            for folder in (self.path, self.logs, self.run):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StackError(f"Cannot use {path} as the data folder: {error.strerror}.") from error
        # Held by whoever runs this folder's servers. The system frees it when that process dies.
        self.lock = FileLock(self.run / "lock")

    def secret_key(self) -> str:
        with FileLock(self.run / "secret.lock"):
            if not self.secret_file.exists():
                write_private(self.secret_file, secrets.token_urlsafe(48))
        return self.secret_file.read_text().strip()

    def short_path(self) -> Path:
        """This folder under a name that fits in a socket address."""
        if FIT_FOR_SOCKETS.fullmatch(str(self.path)):
            return self.path
        links = Path(f"/tmp/precedent-{os.geteuid()}")  # TMPDIR itself may be too long.
        links.mkdir(mode=0o700, exist_ok=True)
        status = links.lstat()
        private = status.st_uid == os.geteuid() and not status.st_mode & 0o077
        if not (private and stat.S_ISDIR(status.st_mode)):
            raise StackError(f"{links} must be a folder that only you can open. Remove it.")
        link = links / hashlib.sha256(bytes(self.path)).hexdigest()[:16]
        if not link.is_symlink():
            link.symlink_to(self.path)
        return link

    def announce(self, url: str, *, database_ready: bool) -> None:
        mark = ProcessMark.of(os.getpid())
        server = RunningServer(mark.pid, mark.started, url, database_ready)
        write_private(self.run / "server.json", json.dumps(asdict(server)))

    def last_server(self) -> RunningServer | None:
        try:
            return RunningServer(**json.loads((self.run / "server.json").read_text()))
        except (OSError, ValueError, TypeError):
            return None

    def running_server(self) -> RunningServer | None:
        server = self.last_server()
        return server if server and ProcessMark(server.pid, server.started).find() else None


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, readable by its owner alone."""
    draft = path.with_name(f"{path.name}.new")
    draft.touch(mode=0o600)
    with draft.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
