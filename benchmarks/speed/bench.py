"""A running server with the benchmark's projects in it."""

import importlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.speed.figures import Caller
from tests.live import LiveServer


class Bench:
    def __init__(self, server: LiveServer, corpus: Sequence[Path], cache: Path) -> None:
        self.server, self.corpus, self.cache = server, corpus, cache
        self._callers: dict[str, Caller] = {}

    def inside(self, function: str, *arguments: object) -> Any:
        """Call `module.function` of this package in a process that has Django set up."""
        return self.server.call(_call, function, *arguments)

    def load(self, size: int, name: str = "") -> str:
        """The name of a project with `size` facts, which is filled unless it has been."""
        name = name or project_name(size)
        self.inside("bulk_load.load_project", name, size, self.corpus, self.cache)
        return name

    def abandon_jobs(self) -> None:
        """A job that is running may leave more behind."""
        while self.inside("inside.jobs_owed"):
            self.inside("inside.drop_jobs")
            time.sleep(2)

    def caller(self, name: str) -> Caller:
        if name not in self._callers:
            self._callers[name] = Caller(self.server.port, self.inside("bulk_load.new_key", name))
        return self._callers[name]


def project_name(size: int) -> str:
    return f"facts_{size}"


def _call(function: str, *arguments: object) -> Any:
    # Named and not passed, because these modules cannot be imported before Django is set up.
    module, name = function.split(".")
    return getattr(importlib.import_module(f"{__package__}.{module}"), name)(*arguments)
