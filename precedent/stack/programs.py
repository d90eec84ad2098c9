"""PostgreSQL, pgvector and Valkey, installed once from conda-forge into a cache folder."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from precedent.stack.console import StackError, say

POSTGRES_MAJOR = 18
VALKEY_MAJOR = 9
PACKAGES = [f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8", f"valkey-server {VALKEY_MAJOR}.*"]


def programs_dir() -> Path:
    if chosen := os.environ.get("PRECEDENT_PROGRAMS_DIR"):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        # PostgreSQL then runs as another user, who cannot look into root's home.
        return Path("/var/cache/precedent")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "precedent"


def program(name: str) -> Path:
    """The path of one of the stack's programs, installing them all on first use."""
    prefix = programs_dir() / f"postgresql{POSTGRES_MAJOR}-valkey{VALKEY_MAJOR}"
    complete = prefix / "installed"
    if not complete.exists():
        umask = os.umask(0o022)
        try:
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(prefix.parent / "install.lock"):
                if not complete.exists():
                    _install(prefix)
                    complete.touch()
        except OSError as error:
            raise StackError(
                f"Cannot install into {prefix.parent}: {error.strerror}. "
                "Set PRECEDENT_PROGRAMS_DIR to another folder."
            ) from error
        finally:
            os.umask(umask)
    return prefix / "bin" / name


def _install(prefix: Path) -> None:
    import rattler  # Slow to load, and needed once.

    downloads = prefix.parent / "downloads"
    channel = os.environ.get("PRECEDENT_CONDA_CHANNEL") or "conda-forge"
    bars = sys.stderr.isatty()

    async def solve_and_install() -> None:
        records = await rattler.solve(
            [channel],
            PACKAGES,
            gateway=rattler.Gateway(cache_dir=downloads / "index", show_progress=bars),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) / 1e6
        say(f"Downloading {len(records)} packages ({megabytes:.0f} MB) into {prefix}")
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=bars)

    say("Fetching PostgreSQL, pgvector and Valkey (first run only)")
    shutil.rmtree(prefix, ignore_errors=True)  # What an interrupted install left.
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's exceptions have no common base class.
        raise StackError(
            f"Could not fetch PostgreSQL and Valkey: {error}\n"
            "The first run needs the network. To use servers of your own instead, "
            "set DATABASE_URL and REDIS_URL."
        ) from error
    shutil.rmtree(downloads, ignore_errors=True)
