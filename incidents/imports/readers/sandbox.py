"""Run the readers in a process of their own, where a hostile file can exhaust only its allowance."""

import contextlib
import json
import logging
import os
import resource
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator
from dataclasses import asdict
from typing import IO, Any

from incidents.imports.readers.limits import Limits

# The backstop for native code, which the timer of each file cannot interrupt.
_FILES_WORTH_OF_TIME = 20


def read_in_sandbox(upload: IO[bytes], name: str, limits: Limits) -> Iterator[dict[str, Any]]:
    """The events of `uploads.read_upload`."""
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # A parser's complaints may quote the file, which has not been redacted yet.
        stderr=subprocess.DEVNULL,
        env=environment | {key: os.environ[key] for key in ("LD_LIBRARY_PATH",) if key in os.environ},
    ) as process:
        assert process.stdin and process.stdout
        try:
            with contextlib.suppress(BrokenPipeError), process.stdin:
                process.stdin.write(json.dumps([name, asdict(limits)]).encode() + b"\n")
                shutil.copyfileobj(upload, process.stdin)
            yield from (json.loads(line) for line in process.stdout if line.endswith(b"\n"))
            if process.wait():
                yield {"refused": "Reading the file needs more memory or time than is allowed."}
        finally:
            process.kill()


def _serve() -> None:
    from incidents.imports.readers.uploads import read_upload

    name, settings = json.loads(sys.stdin.buffer.readline())
    limits = Limits(**settings)
    seconds = limits.seconds_per_file * _FILES_WORTH_OF_TIME
    caps = {resource.RLIMIT_DATA: limits.memory_bytes, resource.RLIMIT_CPU: seconds}
    for kind, most in (caps | {resource.RLIMIT_CORE: 0}).items():
        with contextlib.suppress(ValueError, OSError):  # a lower limit is already in force
            resource.setrlimit(kind, (most, most))
    os.nice(10)
    logging.disable()
    warnings.simplefilter("ignore")
    for event in read_upload(sys.stdin.buffer.read(), name, limits, timed=True):
        sys.stdout.write(json.dumps(event) + "\n")


if __name__ == "__main__":
    _serve()
