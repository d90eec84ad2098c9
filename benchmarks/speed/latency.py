"""Recall, search and add, side by side with mem0."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from benchmarks.speed.bench import Bench, project_name
from benchmarks.speed.figures import Figure, median_ms, p95_ms
from benchmarks.speed.peer import Mem0

RECALL, SEARCH = "/api/v1/recall/", "/search"
LIMIT = 5
# Each with its route, its view and the most that it may take of mem0's time.
WAYS = {
    "Brief recall": (RECALL, "brief", 0.5),
    "Full recall": (RECALL, "full", 0.7),
    "`/search`": (SEARCH, "full", 0.7),
}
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
            name, taken = project_name(size), {}
            # Whichever goes second finds PostgreSQL's pages warm, so they take turns at that too.
            for title in random.sample(list(WAYS), len(WAYS)):
                path, view, _ = WAYS[title]
                taken[title] = bench.caller(name).ask(path, block, LIMIT, view=view)
            taken["mem0"] = mem0.ask("search", name, block, LIMIT)
            time.sleep(PAUSE_SECONDS)
            for system, seconds in taken.items():
                times[system, size] += [] if block is others else seconds
    for title, (_, _, most) in WAYS.items():
        for size in sizes:
            ours, theirs = times[title, size], times["mem0", size]
            for label, measure in (("median", median_ms), ("p95", p95_ms)):
                name = f"{title} at {size:,} facts, {label} ms, against mem0"
                yield Figure(name, measure(ours), measure(theirs), most=most)
    if {10_000, 100_000} <= set(sizes):
        large, medium = (median_ms(times["Full recall", size]) for size in (100_000, 10_000))
        yield Figure("Recall at 100,000 against 10,000 facts, median ms", large, medium, most=2)


def time_filters(bench: Bench, size: int, queries: list[str], service: str) -> Iterator[Figure]:
    caller = bench.caller(project_name(size))
    moment = datetime.now(UTC).isoformat()
    caller.post("/add", {"text": f"A note made after {moment}, so that it is past", "kind": "note"})
    bench.server.settle()
    filters: dict[str, dict[str, str]] = {
        "": {},
        "one kind": {"kind": "fix"},
        "one small service": {"service": service},
        "one year": {"after": "2021-01-01", "before": "2022-01-01"},
        "`as_of`": {"as_of": moment},
    }
    times = defaultdict(list)
    for block in _blocks(queries[::2]):
        for label in random.sample(list(filters), len(filters)):
            times[label] += caller.ask(RECALL, block, LIMIT, **filters[label])
    plain = median_ms(times.pop(""))
    for label, seconds in sorted(times.items()):
        name = f"Recall at {size:,}, {label}, median ms, against unfiltered"
        yield Figure(name, median_ms(seconds), plain, most=1.5)


def time_largest(bench: Bench, size: int, against: int, queries: list[str]) -> Iterator[Figure]:
    """Without mem0. Call it before anything else has searched these projects."""
    callers = [bench.caller(project_name(each)) for each in (size, against)]
    large, small = (caller.ask(RECALL, queries[:1], LIMIT)[0] for caller in callers)
    yield Figure(f"First search at {size:,} against {against:,} facts, s", large, small)
    times: list[list[float]] = [[], []]
    for block in _blocks(queries[1:]):
        for seconds, caller in zip(times, callers, strict=True):
            seconds += caller.ask(RECALL, block, LIMIT)
    name = f"Recall at {size:,} against {against:,} facts, median ms"
    yield Figure(name, *map(median_ms, times), most=2)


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
