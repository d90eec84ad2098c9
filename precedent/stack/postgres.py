"""The local PostgreSQL: one cluster in the data folder, reached through a private socket."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psutil
import psycopg

from precedent.stack.console import StackError
from precedent.stack.folder import DataFolder
from precedent.stack.programs import POSTGRES_MAJOR, program, programs_dir
from precedent.stack.supervisor import Service

ROLE = DATABASE = "precedent"
PORT = 5432  # Only names the socket file.
SETTINGS = {
    "listen_addresses": "",
    "port": str(PORT),
    "unix_socket_directories": ".",
    "shared_buffers": "512MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "256MB",
    "random_page_cost": "1.1",
    "timezone": "UTC",
    # Compiling and parallel plans cost short queries more than they save, and parallel index
    # builds overflow a container's small /dev/shm.
    "jit": "off",
    "max_parallel_workers_per_gather": "0",
    "max_parallel_maintenance_workers": "0",
    # Statements and their errors quote stored text, which must stay out of logs.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def database_url(folder: DataFolder, database: str = DATABASE) -> str:
    sockets = folder.short_path() / folder.postgres.name
    return f"postgresql://{ROLE}@/{database}?host={sockets}&port={PORT}"


def service(folder: DataFolder, overrides: Mapping[str, str] | None = None) -> Service:
    """The server for this folder, whose cluster is made if there is none."""
    cluster = folder.postgres
    if not cluster.exists():
        create_cluster(cluster)
    major = (cluster / "PG_VERSION").read_text().strip()
    if major != str(POSTGRES_MAJOR):
        raise StackError(
            f"{cluster} was made by PostgreSQL {major}, and this release runs {POSTGRES_MAJOR}. "
            "Back it up with the release that made it, and restore into an empty data folder."
        )
    path, options = _run_in(cluster)
    settings = {**SETTINGS, **(overrides or {})}
    return Service(
        "database",
        [program("postgres"), "-D", path, *(f"--{key}={value}" for key, value in settings.items())],
        options,
        log=folder.logs / "postgres.log",
        before_start=lambda: _clear_stale_locks(cluster),
        is_ready=lambda: _answers(folder),
        # SIGINT is PostgreSQL's fast, clean shutdown; SIGTERM would wait for every client.
        stop_signal=signal.SIGINT,
        orphan_signal=signal.SIGINT,
        stop_seconds=60,
    )


def create_cluster(cluster: Path) -> None:
    draft = cluster.with_name(f"{cluster.name}.new")  # So that half a cluster is never started.
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    path, options = _run_in(draft)
    locale = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"
    command = [
        *(str(program("initdb")), "-D", path, f"--username={ROLE}", "--encoding=UTF8"),
        # The socket lies in a folder that only its owner can open.
        *("--auth-local=trust", "--auth-host=reject"),
        # The built-in collation keeps indexes valid when the system's C library changes.
        *(f"--locale={locale}", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"),
    ]
    try:
        subprocess.run(command, check=True, capture_output=True, text=True, **options)
    except PermissionError as error:
        raise StackError(
            f"PostgreSQL's user cannot run programs in {programs_dir()}. "
            "Set PRECEDENT_PROGRAMS_DIR to a folder that every user can read."
        ) from error
    except subprocess.CalledProcessError as error:
        raise StackError(f"Could not create the database:\n{error.stderr.strip()}") from error
    draft.rename(cluster)


def create_database(folder: DataFolder) -> None:
    with psycopg.connect(database_url(folder, "postgres"), autocommit=True) as connection:
        found = connection.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE])
        if not found.rowcount:
            connection.execute(f"CREATE DATABASE {DATABASE}")


def _run_in(cluster: Path) -> tuple[str, dict[str, Any]]:
    """The cluster's path as PostgreSQL should be told it, and the Popen options to run it with."""
    options: dict[str, Any] = {"cwd": cluster, "env": {"PATH": os.defpath, "LC_ALL": "C"}}
    if os.geteuid() != 0:
        return str(cluster), options
    # PostgreSQL refuses to run as root.
    if cluster.stat().st_uid == 0:
        nobody = pwd.getpwnam("nobody")
        for path in [*cluster.rglob("*"), cluster]:
            os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
    owner = cluster.stat()
    options |= {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
    # The child enters the cluster before it gives up root. Naming the cluster as its working
    # directory means that the folders above, such as /root, can stay closed to that user.
    return "/proc/self/cwd" if sys.platform == "linux" else str(cluster), options


def _clear_stale_locks(cluster: Path) -> None:
    """PostgreSQL takes any process with the recorded id, a zombie too, for a running server."""
    for lock in (cluster / "postmaster.pid", cluster / f".s.PGSQL.{PORT}.lock"):
        try:
            holder = psutil.Process(int(lock.read_text().partition("\n")[0]))
            if holder.name() == "postgres" and Path(holder.cwd()) == cluster:
                continue
        except psutil.AccessDenied:
            if holder.status() != psutil.STATUS_ZOMBIE:
                continue
        except (FileNotFoundError, ValueError, psutil.NoSuchProcess):
            pass
        lock.unlink(missing_ok=True)


def _answers(folder: DataFolder) -> bool:
    try:
        psycopg.connect(database_url(folder, "postgres"), connect_timeout=5).close()
    except psycopg.OperationalError:
        return False
    return True
