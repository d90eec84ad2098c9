"""Heavy work in one project. Each prepares, and returns the work, which gives figures."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.speed.figures import Figure
from tests.live import wait_for

LOG_ENTRIES = 150_000
ROW_LIMIT = 200_000


def _api(bench, project, scope="write"):
    return bench.server.client(bench.inside("bulk_load.new_key", project, scope))


def _add(api, text, **fields):
    return api.post("/add", json={"text": text, **fields}).raise_for_status().json()


def _timed(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


def _log(stories, size):
    """Half of it repeats a few messages, as logs do, and half is all different."""
    chance, lines, sentences = random.Random(0), [], [f for each in stories for f in each.facts]
    while size > 0:
        said = chance.choice(sentences if len(lines) % 400 > 200 else sentences[:5])
        lines.append(f"2026-03-14T09:{len(lines) % 60:02}:07Z WARN worker-{len(lines)} {said}")
        size -= len(lines[-1].encode()) + 1
    return "\n".join(lines)


def large_add(bench, project, stories):
    api, text = _api(bench, project), _log(stories, 10**6)

    def work():
        _add(api, text)
        return []

    return work


def large_add_and_writers(bench, project, stories):
    api, text = _api(bench, project), _log(stories, 2 * 10**6)
    writers = [_api(bench, project) for _ in range(10)]

    def write_until(large, writer, story):
        while not large.done():
            _add(writer, f"{story.facts[0]} Seen at {time.time()}.", kind="note")

    def work():
        with ThreadPoolExecutor(1 + len(writers)) as pool:
            large = pool.submit(_add, api, text)
            small = [
                pool.submit(write_until, large, *each)
                for each in zip(writers, stories, strict=False)
            ]
        for each in (large, *small):
            each.result()
        return []

    return work


def adds_and_import(bench, project, stories):
    api = _api(bench, project)
    rows = [{"title": s.title, "description": " ".join(s.facts[:6])} for s in stories if s.title]

    def import_seconds(some):
        began = time.perf_counter()
        upload = {"file": ("incidents.jsonl", "\n".join(map(json.dumps, some)))}
        made = api.post("/api/v1/imports/", files=upload).raise_for_status().json()
        path = f"/api/v1/imports/{made['id']}/"
        wait_for(lambda: api.get(path).json()["status"] != "running", "the import", 900)
        return time.perf_counter() - began

    alone = import_seconds(rows[:200])
    bench.abandon_jobs()

    def work():
        for story in stories[-150:]:
            _add(api, story.facts[0], service=story.service)
        name = "An import after 150 adds, s, against one alone"
        return [Figure(name, import_seconds(rows[200:400]), alone, most=3)]

    return work


def purge(bench, project, stories):
    api, admin = _api(bench, project), _api(bench, project, "admin")
    fact = _add(api, stories[0].facts[0], kind="note")["results"][0]
    bench.inside("bulk_load.fill_log", project, LOG_ENTRIES)

    def work():
        waits = []
        with ThreadPoolExecutor(1) as pool:
            purging = pool.submit(admin.post, f"/api/v1/memories/{fact['id']}/purge/", json={})
            while not purging.done():
                waits.append(_timed(_add, api, f"Written at {time.time()}", kind="note"))
                time.sleep(0.2)
        purging.result().raise_for_status()
        return [Figure("Longest write during the purge, ms", 1000 * max(waits), 1000, most=1)]

    return work


def table_over_limit(bench, project, stories):
    api = _api(bench, project)
    rows = (f"Timeout {n},The pool on host {n} was full.,Raised it" for n in range(ROW_LIMIT + 1))
    upload = {"file": ("incidents.csv", "\n".join(["title,cause,fix", *rows]))}

    def refuse():
        reply = api.post("/api/v1/imports/", files=upload)
        assert f"more than {ROW_LIMIT:,} rows" in reply.text, reply.text[:400]

    return lambda: [Figure("Until the table is refused, s", _timed(refuse), 20, most=1)]


BURDENS = {
    "large-add": large_add,
    "writers": large_add_and_writers,
    "adds-and-import": adds_and_import,
    "purge": purge,
    "long-table": table_over_limit,
}
