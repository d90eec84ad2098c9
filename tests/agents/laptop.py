"""A user's machine in a temporary folder: an empty home, a repository and the installed command."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

PATH = os.pathsep.join([os.environ["PATH"], sysconfig.get_path("scripts")])
PRECEDENT = shutil.which("precedent", path=sysconfig.get_path("scripts")) or shutil.which(
    "precedent"
)
LOCKFILE_ERROR = (
    "ERR_PNPM_OUTDATED_LOCKFILE Cannot install with frozen-lockfile because pnpm-lock.yaml is "
    "not up to date with package.json"
)


class Laptop:
    def __init__(self, folder: Path):
        self.folder = folder
        self.home = folder / "home"
        self.repository = folder / "shop"
        self.home.mkdir()
        (self.repository / ".git").mkdir(parents=True)
        # Nothing is inherited that could lead to real configuration or mark the caller as an agent.
        self.env = {"HOME": str(self.home), "PATH": PATH, "LANG": "C.UTF-8", "TZ": "UTC"}
        if "PYTHONPATH" in os.environ:
            self.env["PYTHONPATH"] = os.environ["PYTHONPATH"]

    def use(self, url, key):
        self.env |= {"PRECEDENT_URL": url, "PRECEDENT_API_KEY": key}

    def run(self, *arguments, stdin="", cwd=None, expect=0, timeout=60, **env):
        done = subprocess.run(
            [PRECEDENT, *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=cwd or self.repository,
            env=self.env | env,
            timeout=timeout,
            check=False,
        )
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def write(self, files):
        for name, content in files.items():
            path = self.repository / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.repository / name).read_text()

    def files(self):
        """Every file but the client's own state."""
        paths = (
            path for path in self.folder.rglob("*") if path.is_file() and ".local" not in path.parts
        )
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}
