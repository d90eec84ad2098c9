"""Starts mem0 on a database of its own, in the same PostgreSQL as Precedent's."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import psycopg

from benchmarks.speed.corpus import Story, stories_of_size, vectors_for
from precedent.stack import postgres
from precedent.stack.folder import DataFolder

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DATABASE = "mem0"


class Mem0:
    def __init__(self, python: str, folder: DataFolder, cache: Path) -> None:
        with psycopg.connect(postgres.database_url(folder), autocommit=True) as connection:
            found = connection.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE])
            if not found.rowcount:
                connection.execute(f"CREATE DATABASE {DATABASE}")
        self._cache = cache
        home = folder.path / "mem0"
        home.mkdir(exist_ok=True)
        script = Path(__file__).with_name("mem0_peer.py")
        self._process = subprocess.Popen(
            [python, "-P", script, postgres.database_url(folder, DATABASE), home, MODEL],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={
                **os.environ,
                "MEM0_TELEMETRY": "False",
                "MEM0_DIR": str(home),
                "HF_HUB_DISABLE_TELEMETRY": "1",
                "HF_HUB_DISABLE_PROGRESS_BARS": "1",
            },
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def ask(self, method: str, *arguments: object) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise SystemExit("mem0 stopped; its messages are above.")
        return json.loads(reply)

    def load(self, name: str, stories: Sequence[Story], size: int) -> None:
        if self.ask("holds", name):
            return
        texts = [fact for story in stories_of_size(stories, size) for fact in story.facts]
        vectors_file = self._cache / "for-mem0.npy"
        np.save(vectors_file, vectors_for(texts, MODEL, self._cache))
        self.ask("load", name, texts, str(vectors_file))
        vectors_file.unlink()
