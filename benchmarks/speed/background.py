"""The worker's rate, search during an import, approximate against exact, and memory."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from uuid import uuid4

import psutil

from benchmarks.speed.bench import Bench, project_name
from benchmarks.speed.corpus import Story
from benchmarks.speed.figures import Caller, Figure, median_ms, p95_ms
from benchmarks.speed.latency import LIMIT, RECALL

POLL_SECONDS = 0.1
WARM_UP = ["warming up before the timed run", "connection refused by the database"] * 3


def embedding_rate(bench: Bench, size: int, stories: Sequence[Story]) -> Iterator[Figure]:
    """From the commit to an empty queue, in the project with the costliest index to keep up."""
    texts = bench.inside("bulk_load.queue_for_embedding", project_name(size), stories)
    start = time.perf_counter()
    while bench.inside("inside.jobs_owed"):
        time.sleep(POLL_SECONDS)
    rate = len(texts) / (time.perf_counter() - start)
    bare = subprocess.run(
        [sys.executable, "-m", "benchmarks.speed.bare_model", bench.inside("inside.model_name")],
        input=json.dumps(texts),
        capture_output=True,
        text=True,
        check=True,
    )
    name = f"Passages embedded a second at {size:,} facts, against the bare model"
    yield Figure(name, rate, float(bare.stdout), least=0.8)


def during_import(
    bench: Bench, size: int, queries: list[str], stories: Sequence[Story]
) -> Iterator[Figure]:
    """In a project of its own, since the import changes it. The import is abandoned afterwards."""
    caller = bench.caller(bench.load(size, f"import_{uuid4().hex[:8]}"))
    caller.ask(RECALL, WARM_UP, LIMIT)
    idle = caller.ask(RECALL, queries, LIMIT)
    rows = [{"title": s.title, "description": "\n\n".join(s.facts)} for s in stories if s.title]
    upload = {"file": ("incidents.jsonl", "\n".join(map(json.dumps, rows)))}
    bench.server.client(caller.key).post("/api/v1/imports/", files=upload).raise_for_status()
    busy, waits = [], []
    for place, query in enumerate(queries):
        busy += caller.ask(RECALL, [query], LIMIT)
        if place % 15 == 0:
            waits.append(_seconds_until_embedded(bench, caller, f"Urgent note {place}: {query}"))
    if not (owed := bench.inside("inside.jobs_owed")):
        raise SystemExit("The import ended before the measurement did: use a larger corpus.")
    bench.abandon_jobs()
    name = f"Recall while {len(rows):,} incidents are imported, against idle"
    yield Figure(f"{name}, median ms", median_ms(busy), median_ms(idle), most=3)
    yield Figure(f"{name}, p95 ms", p95_ms(busy), p95_ms(idle), most=3)
    name = f"A new fact is embedded ahead of {owed:,} waiting jobs: longest ms, against median"
    yield Figure(name, max(waits) * 1000, median_ms(waits))


def _seconds_until_embedded(bench: Bench, caller: Caller, text: str) -> float:
    start = time.perf_counter()
    fact = caller.post("/add", {"text": text[:200], "kind": "note"})[1]["results"][0]
    while not bench.inside("inside.is_embedded", fact["id"]):
        time.sleep(POLL_SECONDS / 4)
    return time.perf_counter() - start


def against_exact(
    bench: Bench, sizes: Sequence[int], queries: list[str], service: str
) -> Iterator[Figure]:
    large = max(sizes)
    for size in sizes:
        kept = bench.inside("inside.kept_of_nearest", project_name(size), queries)
        yield Figure(f"% kept of the ten nearest vectors at {size:,} facts", kept, 100, least=0.98)
    for label, filters in (
        ("unfiltered", {}),
        ("one kind", {"kind": ["fix"]}),
        ("one small service", {"service": service}),
    ):
        kept = bench.inside("inside.kept_of_results", project_name(large), queries[::3], filters)
        name = f"% kept of the ten best facts at {large:,}, {label}"
        yield Figure(name, kept, 100, least=0.98)


def memory_used(bench: Bench) -> Iterator[Figure]:
    """Proportional set size, so that pages shared by PostgreSQL's processes count once."""
    assert bench.server.process
    supervisor = psutil.Process(bench.server.process.pid)
    total = 0
    for process in [supervisor, *supervisor.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    yield Figure("Memory of the whole stack, MB, against the budget", total / 1e6, 2500, most=1)
