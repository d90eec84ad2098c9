"""Recall, search and add, side by side with mem0."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from benchmarks.speed.bench import Bench, project_name
from benchmarks.speed.figures import Figure, median_ms, p95_ms
from benchmarks.speed.peer import Mem0

RECALL, SEARCH = "/api/v1/recall/", "/search"
LIMIT = 5
# The systems and sizes take turns in blocks, so that a slow minute weighs on all alike.
BLOCK = 10
# torch's threads spin for a moment after mem0's last call.
PAUSE_SECONDS = 0.2


def time_searches(
    bench: Bench, mem0: Mem0, sizes: Sequence[int], queries: list[str], others: list[str]
) -> Iterator[Figure]:
    """`others` are asked first and not timed, so that PostgreSQL has read both systems' indexes."""
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    for block in [others, *_blocks(queries)]:
        for size in sizes:
            name = project_name(size)
            taken = {path: bench.caller(name).ask(path, block, LIMIT) for path in (RECALL, SEARCH)}
            taken["mem0"] = mem0.ask("search", name, block, LIMIT)
            time.sleep(PAUSE_SECONDS)
            for system, seconds in taken.items():
                times[system, size] += [] if block is others else seconds
    for path, title in ((RECALL, "Recall"), (SEARCH, "`/search`")):
        for size in sizes:
            ours, theirs = times[path, size], times["mem0", size]
            for label, measure in (("median", median_ms), ("p95", p95_ms)):
                name = f"{title} at {size:,} facts, {label} ms, against mem0"
                yield Figure(name, measure(ours), measure(theirs), most=0.7)
    if {10_000, 100_000} <= set(sizes):
        large, medium = (median_ms(times[RECALL, size]) for size in (100_000, 10_000))
        yield Figure("Recall at 100,000 against 10,000 facts, median ms", large, medium, most=2)


def time_filters(bench: Bench, size: int, queries: list[str], service: str) -> Iterator[Figure]:
    caller = bench.caller(project_name(size))

    def median_with(**filters: str) -> float:
        bodies = [{"query": query, "limit": LIMIT, **filters} for query in queries[::5]]
        return median_ms([caller.post(RECALL, body)[0] for body in bodies])

    plain = median_with()
    for label, filtered in (
        ("one kind", median_with(kind="fix")),
        ("one small service", median_with(service=service)),
        ("`as_of`", median_with(as_of=datetime.now(UTC).isoformat())),
    ):
        yield Figure(f"Recall at {size:,}, {label}, median ms, against unfiltered", filtered, plain)


def time_adds(bench: Bench, mem0: Mem0, sizes: Sequence[int], texts: list[str]) -> Iterator[Figure]:
    """Our worker embeds and compares each new fact meanwhile, on the same cores."""
    for size in sizes:
        name = project_name(size)
        ours, theirs = [], []
        for block in _blocks(texts):
            theirs += mem0.ask("add", name, block)
            time.sleep(PAUSE_SECONDS)
            ours += [bench.caller(name).post("/add", {"text": text})[0] for text in block]
            bench.server.settle()
        title = f"`/add` at {size:,} facts, median ms, against mem0"
        yield Figure(title, median_ms(ours), median_ms(theirs), most=0.5)


def _blocks(texts: list[str]) -> list[list[str]]:
    return [texts[start : start + BLOCK] for start in range(0, len(texts), BLOCK)]
