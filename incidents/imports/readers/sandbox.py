"""Run the readers in a process of their own, where a bad file can use up only its allowance."""

import contextlib
import json
import logging
import os
import resource
import shutil
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import IO

from incidents.imports.readers.limits import Limits
from incidents.imports.readers.records import Event

# The backstop for native code, which the timer of each file cannot interrupt.
_FILES_WORTH_OF_TIME = 20


def read_in_sandbox(uploads: Sequence[tuple[str, IO[bytes]]], limits: Limits) -> Iterator[Event]:
    """For each name and file, {"upload": name} and then the events of `uploads.read_upload`."""
    while uploads:
        begun = 0
        with _start(limits) as process:
            assert process.stdin and process.stdout
            feeder = threading.Thread(target=_feed, args=[process.stdin, uploads])
            feeder.start()
            try:
                for line in process.stdout:
                    if line.endswith(b"\n"):
                        begun += "upload" in (event := json.loads(line))
                        yield event
                if not process.wait():
                    return
            finally:
                process.kill()
                feeder.join()
        if not begun:
            raise RuntimeError("The process that reads uploads did not start.")
        yield {"refused": "Reading the file needs more memory or time than is allowed."}
        uploads = uploads[begun:]


def _start(limits: Limits) -> "subprocess.Popen[bytes]":
    inherited = {key: os.environ[key] for key in ("LD_LIBRARY_PATH",) if key in os.environ}
    path = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, json.dumps(asdict(limits))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # A parser's complaints may quote the file, which has not been redacted yet.
        stderr=subprocess.DEVNULL,
        env={**inherited, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
    )


def _feed(pipe: IO[bytes], uploads: Sequence[tuple[str, IO[bytes]]]) -> None:
    with contextlib.suppress(BrokenPipeError), pipe:
        for name, file in uploads:
            pipe.write(json.dumps([name, file.seek(0, os.SEEK_END)]).encode() + b"\n")
            file.seek(0)
            shutil.copyfileobj(file, pipe)


def _serve() -> None:
    from incidents.imports.readers.uploads import read_upload, shown_name

    limits = Limits(**json.loads(sys.argv[1]))
    seconds = limits.seconds_per_file * _FILES_WORTH_OF_TIME
    caps = {resource.RLIMIT_DATA: limits.memory_bytes, resource.RLIMIT_CPU: seconds}
    for kind, most in (caps | {resource.RLIMIT_CORE: 0}).items():
        with contextlib.suppress(ValueError, OSError):  # a lower limit is already in force
            resource.setrlimit(kind, (most, most))
    os.nice(10)
    logging.disable()
    warnings.simplefilter("ignore")
    while header := sys.stdin.buffer.readline():
        name, size = json.loads(header)
        print(json.dumps({"upload": shown_name(name)}), flush=True)
        for event in read_upload(sys.stdin.buffer.read(size), name, limits, timed=True):
            print(json.dumps(event))


if __name__ == "__main__":
    _serve()
