"""A backup is one zip file: a manifest, a pg_dump archive, and the secret key."""

import os
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Literal

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from pydantic import BaseModel, ValidationError

from precedent import environment
from precedent.maintenance.releases import Migration, refuse_newer
from precedent.stack.console import StackError, say
from precedent.stack.folder import DataFolder, write_private
from precedent.stack.programs import program
from precedent_client import __version__

MANIFEST, DUMP, SECRET = "manifest.json", "database.dump", "secret_key"
UPGRADE_BACKUPS_KEPT = 5


class Manifest(BaseModel):
    format: Literal[1]
    release: str
    made_at: datetime
    migrations: list[Migration]


def write_backup(folder: DataFolder, target: Path | None = None, label: str = "backup") -> Path:
    """Safe while the server runs: pg_dump reads one consistent snapshot."""
    now = datetime.now(UTC)
    if target is None:
        target = folder.backups
        target.mkdir(mode=0o700, exist_ok=True)
    if target.is_dir():
        target /= f"precedent-{label}-{now:%Y%m%d-%H%M%S-%f}.zip"
    if target.exists():
        raise StackError(f"{target} exists already. Choose another name.")
    if not target.parent.is_dir():
        raise StackError(f"There is no folder {target.parent} to write the backup in.")
    applied = sorted(MigrationRecorder(connection).applied_migrations())
    manifest = Manifest(format=1, release=__version__, made_at=now, migrations=applied)
    # Written under another name first, so that a file with this name is always whole.
    with tempfile.NamedTemporaryFile(dir=target.parent, prefix=".unfinished-") as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json())
            archive.writestr(SECRET, settings.SECRET_KEY)
            with (
                archive.open(DUMP, "w", force_zip64=True) as dump,
                _client("pg_dump", "--format=custom", "--compress=1") as output,
            ):
                shutil.copyfileobj(output, dump)
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).rename(target)
        Path(draft.name).touch()  # For the context manager to remove.
    return target


def back_up_before_upgrade(folder: DataFolder) -> Path:
    path = write_backup(folder, label="before-upgrade")
    for old in sorted(folder.backups.glob("precedent-before-upgrade-*"))[:-UPGRADE_BACKUPS_KEPT]:
        old.unlink()
    return path


@dataclass(frozen=True)
class Backup:
    manifest: Manifest
    dump: Path
    secret_key: str

    def restore(self, folder: DataFolder) -> None:
        refuse_newer(self.manifest.migrations, f"This backup (release {self.manifest.release})")
        if connection.introspection.table_names():
            raise StackError(
                "The database is not empty, and a restore never overwrites. "
                "Give a new --data-dir, or a DATABASE_URL of an empty database."
            )
        flags = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
        with _client("pg_restore", *flags, str(self.dump)) as output:
            output.read()
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
        if folder.secret_file.exists() and folder.secret_key() == settings.SECRET_KEY:
            write_private(folder.secret_file, self.secret_key)
        elif self.secret_key != settings.SECRET_KEY:
            say(
                f"Set PRECEDENT_SECRET_KEY to the backup's (its file {SECRET}), "
                "or saved alert secrets and destinations cannot be read."
            )


@contextmanager
def open_backup(path: Path, scratch: Path) -> Iterator[Backup]:
    """Check and unpack a backup, before anything is changed."""
    with tempfile.TemporaryDirectory(dir=scratch) as unpacked:
        try:
            with zipfile.ZipFile(path) as archive:
                manifest = Manifest.model_validate_json(archive.read(MANIFEST))
                secret = archive.read(SECRET).decode()
                dump = Path(archive.extract(DUMP, unpacked))
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValidationError) as error:
            raise StackError(
                f"{path} is damaged, or is not a backup that this release of Precedent can read."
            ) from error
        yield Backup(manifest, dump, secret)


@contextmanager
def _client(name: str, *arguments: str) -> Iterator[IO[bytes]]:
    """Run a PostgreSQL client program on the database, and yield its output."""
    address = conninfo_to_dict(environment.text("DATABASE_URL"))
    # In the environment, since any user can read a command line.
    password = {"PGPASSWORD": str(address.pop("password"))} if "password" in address else {}
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(
            [
                _executable(name),
                "--no-password",
                f"--dbname={make_conninfo('', **address)}",
                *arguments,
            ],
            stdout=subprocess.PIPE,
            stderr=errors,
            env={**os.environ, **password},
        ) as process:
            assert process.stdout
            yield process.stdout
        if process.returncode:
            errors.seek(0)
            raise StackError(f"{name} failed: {errors.read().strip()}")


def _executable(name: str) -> str | Path:
    """The system's program if it is of the server's own major version; otherwise the stack's."""
    if found := shutil.which(name):
        major = connection.pg_version // 10_000  # type: ignore[attr-defined]
        version = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
        if f"(PostgreSQL) {major}." in version:
            return found
    return program(name)
