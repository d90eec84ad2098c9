"""mem0 in a process of its own, timed in process: no HTTP, no authentication, no LLM.

Run by `peer.py` with the Python that has mem0, so it imports nothing of Precedent's. Each line
of input is a JSON list, a method of `Peer` and its arguments; each line of output is a result.
"""

import hashlib
import json
import sys
import time
import uuid
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import psycopg
from mem0 import Memory
from mem0.utils.lemmatization import lemmatize_for_bm25
from mem0.utils.spacy_models import get_nlp_full

SCOPE = {"user_id": "team"}


class Peer:
    def __init__(self, database_url: str, folder: str, model: str) -> None:
        if get_nlp_full() is None:
            sys.exit("mem0's hybrid search needs spaCy and its en_core_web_sm model.")
        self.database_url, self.folder, self.model = database_url, Path(folder), model
        self.memories: dict[str, Memory] = {}
        self.lemmas: dict[str, str] = {}

    def version(self) -> str:
        return version("mem0ai")

    def holds(self, name: str) -> bool:
        with psycopg.connect(self.database_url) as connection:
            found = connection.execute("SELECT 1 WHERE to_regclass(%s) IS NOT NULL", [name])
            return bool(found.fetchall() and connection.execute(f"TABLE {name} LIMIT 1").fetchall())

    def load(self, name: str, texts: list[str], vectors_file: str) -> None:
        """The rows that `add(infer=False)` writes, with the indexes built afterwards."""
        store = self._memory(name).vector_store
        store.create_col()
        now = datetime.now(UTC).isoformat()
        with psycopg.connect(self.database_url) as connection:
            connection.execute(f"DROP INDEX {name}_hnsw_idx, {name}_text_lemmatized_idx")
            with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for text, vector in zip(texts, np.load(vectors_file), strict=True):
                    payload = {
                        **SCOPE,
                        "role": "user",
                        "data": text,
                        "hash": hashlib.md5(text.encode()).hexdigest(),
                        "created_at": now,
                        "updated_at": now,
                        "text_lemmatized": self._lemmatised(text),
                    }
                    copy.write_row([uuid.uuid4(), str(vector.tolist()), json.dumps(payload)])
        store.create_col()
        with psycopg.connect(self.database_url, autocommit=True) as connection:
            connection.execute(f"VACUUM ANALYZE {name}")

    def search(self, name: str, queries: list[str], limit: int) -> list[float]:
        memory = self._memory(name)
        return [_timed(memory.search, query, filters=SCOPE, top_k=limit) for query in queries]

    def add(self, name: str, texts: list[str]) -> list[float]:
        memory = self._memory(name)
        return [_timed(memory.add, text, infer=False, **SCOPE) for text in texts]

    def _lemmatised(self, text: str) -> str:
        # A copy differs from its original by the last word, so spaCy need not read it again.
        start, _, last = text.rpartition(" ")
        if start in self.lemmas:
            return f"{self.lemmas[start]} {last}"
        if text not in self.lemmas:
            self.lemmas[text] = lemmatize_for_bm25(text)
        return self.lemmas[text]

    def _memory(self, name: str) -> Memory:
        if name not in self.memories:
            store = {
                "connection_string": self.database_url,
                "collection_name": name,
                "embedding_model_dims": 384,
            }
            self.memories[name] = Memory.from_config(
                {
                    "vector_store": {"provider": "pgvector", "config": store},
                    "embedder": {"provider": "huggingface", "config": {"model": self.model}},
                    # mem0 insists on an LLM client. Nothing here calls it.
                    "llm": {"provider": "openai", "config": {"api_key": "unused"}},
                    "history_db_path": str(self.folder / f"{name}.sqlite"),
                }
            )
        return self.memories[name]


def _timed(function: Any, *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    reply = function(*arguments, **options)
    seconds = time.perf_counter() - start
    assert "results" in reply, reply
    return seconds


if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr
    peer = Peer(*sys.argv[1:])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(peer, method)(*arguments)), file=replies, flush=True)
