"""A project that searches and gets alerts while another is busy."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import cycle, islice
from urllib.parse import urlsplit
from uuid import uuid4

from benchmarks.load.burdens import BURDENS
from benchmarks.speed.figures import Figure, median_ms, p95_ms
from benchmarks.speed.latency import LIMIT, RECALL
from tests.chat import Chat

FACTS = 2000
READS_PER_ALERT = 8
# The work that a burden leaves to the worker counts too.
SECONDS_AFTER = 8
PAUSE_SECONDS = 0.1
LONGEST_WAIT = 30


class Bystander:
    def __init__(self, bench, stories):
        project = bench.load(FACTS, f"bystander_{uuid4().hex[:8]}")
        self._caller, self._chat = bench.caller(project), Chat()
        threading.Thread(target=self._chat.serve_forever, daemon=True).start()
        admin = bench.server.client(bench.inside("bulk_load.new_key", project, "admin"))
        destination = {"name": "chat", "channel": "slack", "address": self._chat.url}
        admin.post("/api/v1/destinations/", json=destination).raise_for_status()
        source = {"name": "alerts", "kind": "alertmanager", "opens_investigation": "never"}
        made = admin.post("/api/v1/alert-sources/", json=source).raise_for_status().json()
        self._sender, self._path = bench.server.client(made["secret"]), urlsplit(made["url"]).path
        self._symptoms = cycle([story.title for story in stories if story.title][:24])

    def watch(self, is_over):
        """The seconds that each read took, and that each alert took to be briefed."""
        reads, briefings = [], []
        while not is_over():
            for query in islice(self._symptoms, READS_PER_ALERT):
                reads += self._caller.ask(RECALL, [query], LIMIT)
                time.sleep(PAUSE_SECONDS)
            briefings.append(self._seconds_until_briefed(next(self._symptoms)))
        return reads, briefings

    def _seconds_until_briefed(self, summary):
        """Each is for another service, so that none folds into an earlier one."""
        name, told, began = uuid4().hex[:8], len(self._chat.texts), time.perf_counter()
        alert = {
            "status": "firing",
            "labels": {"alertname": f"Alert{name}", "service": name, "severity": "critical"},
            "annotations": {"summary": summary},
            "startsAt": datetime.now(UTC).isoformat(),
            "fingerprint": name,
        }
        delivery = {"version": "4", "alerts": [alert]}
        self._sender.post(self._path, json=delivery).raise_for_status()
        while len(self._chat.texts) == told and time.perf_counter() - began < LONGEST_WAIT:
            time.sleep(0.01)
        return time.perf_counter() - began


def _after(seconds):
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def _work_and_linger(work):
    figures = work()
    time.sleep(SECONDS_AFTER)
    return figures


def beside_burdens(bench, stories, names):
    bystander = Bystander(bench, stories)
    bench.server.settle()
    bystander.watch(_after(2))
    idle, _ = bystander.watch(_after(SECONDS_AFTER))
    for name in names:
        work = BURDENS[name](bench, f"busy_{uuid4().hex[:8]}", stories)
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(_work_and_linger, work)
            reads, briefings = bystander.watch(working.done)
        yield from working.result()
        slowest = f"{name}: slowest of {len(briefings)} alerts until briefed, ms"
        yield Figure(slowest, 1000 * max(briefings), 2000, most=1)
        for label, measure in (("median", median_ms), ("p95", p95_ms)):
            title = f"{name}: another project's recall, {label} ms, against idle"
            yield Figure(title, measure(reads), measure(idle), most=3)
        bench.abandon_jobs()
