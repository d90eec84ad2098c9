"""Many clients at once on a large project: no request may fail, and memory must stay flat."""

import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from statistics import mean
from urllib.parse import urlencode

import psutil

from benchmarks.speed.figures import Caller, median_ms, p95_ms

SHARES = {"recall": 55, "search": 20, "add": 10, "list": 10, "incidents": 5}
# From the run's second fifth, when caches are warm, to its last.
MOST_GROWTH = 1.10
SAMPLES = 20
LEAST_PER_SECOND = 40


def send(api, kind, story, chance):
    query = {"query": chance.choice([story.title or story.facts[0], *story.facts[:2]]), "limit": 5}
    match kind:
        case "recall":
            return api.send("POST", "/api/v1/recall/", query)
        case "search":
            return api.send("POST", "/search", query)
        case "add":
            text = f"{chance.choice(story.facts)} Seen on host web-{chance.randrange(10**6)}."
            return api.send(
                "POST", "/add", {"text": text, "kind": "note", "service": story.service}
            )
        case "list":
            return api.send("GET", "/list?" + urlencode({"limit": 20, "service": story.service}))
    return api.send("GET", "/api/v1/incidents/?limit=20")


def run_client(api, stories, deadline):
    """Requests back to back, with no pause. Returns (kind, status, seconds) for each."""
    chance = random.Random()
    done = []
    while (began := time.monotonic()) < deadline:
        [kind] = chance.choices(list(SHARES), list(SHARES.values()))
        try:
            status = send(api, kind, chance.choice(stories), chance)[0]
        except (OSError, HTTPException) as error:
            status = type(error).__name__
        done.append((kind, status, time.monotonic() - began))
    return done


def megabytes_by_part(server):
    used = {}
    for part in ("web server", "worker", "scheduler", "broker", "database"):
        parent = psutil.Process(server.pid_of(part))
        used[part] = 0
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                # Proportional, so that PostgreSQL's shared buffers are counted once.
                used[part] += process.memory_full_info().pss / 1e6
    return {**used, "all": sum(used.values())}


def report_requests(done, seconds):
    """Returns whether every request succeeded."""
    times = defaultdict(list)
    for kind, _, taken in done:
        times[kind].append(taken)
    print("| Request | Count | Median ms | p95 ms |\n|---|--:|--:|--:|")
    for kind, taken in sorted(times.items()):
        print(f"| {kind} | {len(taken):,} | {median_ms(taken):.0f} | {p95_ms(taken):.0f} |")
    statuses = Counter(status for _, status, _ in done)
    print(f"\n{len(done) / seconds:.0f} requests a second; replies: {dict(statuses)}\n")
    return set(statuses) <= {200, 201}


def report_memory(samples):
    """Returns whether it stayed flat."""
    fifth = len(samples) // 5
    print("| Memory, MB | Second fifth | Last fifth | Peak |\n|---|--:|--:|--:|")
    growth = {}
    for part in samples[0]:
        series = [sample[part] for sample in samples]
        early, late = mean(series[fifth : 2 * fifth]), mean(series[-fifth:])
        growth[part] = late / early
        print(f"| {part} | {early:.0f} | {late:.0f} | {max(series):.0f} |")
    return max(growth["web server"], growth["all"]) <= MOST_GROWTH


def run_crowd(bench, stories, args):
    """Returns whether all targets were met."""
    server = bench.server
    project = bench.load(args.facts, args.project)
    server.settle(timeout=3600)
    keys = [bench.inside("bulk_load.new_key", project) for _ in range(args.clients)]
    callers = [Caller(server.port, key) for key in keys]
    web_server = server.pid_of("web server")
    deadline = time.monotonic() + args.seconds
    with ThreadPoolExecutor(args.clients) as pool:
        running = [pool.submit(run_client, api, stories, deadline) for api in callers]
        samples = []
        for left in reversed(range(SAMPLES)):
            time.sleep(max(0, deadline - left * args.seconds / SAMPLES - time.monotonic()))
            samples.append(megabytes_by_part(server))
    done = [request for client in running for request in client.result()]
    succeeded, flat = report_requests(done, args.seconds), report_memory(samples)
    succeeded &= server.pid_of("web server") == web_server
    print(f"\nJobs pending at the end: {server.health()['pending']}")
    print(f"No failed request: {succeeded}. Flat memory: {flat}.")
    return succeeded and flat and len(done) >= LEAST_PER_SECOND * args.seconds
