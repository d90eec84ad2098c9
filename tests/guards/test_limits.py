"""The default limits, from both sides. Those of uploads are in tests/incidents/imports."""

import json
import socket
import time

import pytest

from foundation import broker
from tests.callers import Caller

KB = 1024


def words(size):
    """Exactly `size` bytes, with a character of two bytes in it."""
    return ("é" + "lorem ipsum " * (size // 12 + 1))[: size - 2] + "."


def test_a_fact(api):
    fact = api.add(words(32 * KB))
    assert len(fact["memory"].encode()) == 32 * KB
    too_long = words(32 * KB + 1)
    for refusal in (
        api.post("/add", {"text": too_long, "kind": "note"}, status=400),
        api.put("/update", {"memory_id": fact["id"], "text": too_long}, status=400),
        api.post("/api/v1/incidents/", {"title": "x", "fix": too_long}, status=400),
    ):
        assert "PRECEDENT_MAX_FACT_BYTES" in refusal["detail"]
    assert [each["revision"] for each in api.get("/list")["results"]] == [1]


def test_a_query(api):
    api.add("lorem ipsum")
    assert api.search(words(64 * KB))["results"]
    refusal = api.post("/search", {"query": words(64 * KB + 1)}, status=400)
    assert "PRECEDENT_MAX_QUERY_BYTES" in refusal["detail"]


def test_a_json_body(api):
    def send(size):
        body = json.dumps({"text": "A remark"}).ljust(size)
        return api.client.post("/add", body, "application/json")

    refusal = send(5 * KB * KB + 1)
    assert (refusal.status_code, api.get("/list")["count"]) == (413, 0)
    assert "PRECEDENT_MAX_JSON_BYTES" in refusal.json()["detail"]
    assert send(5 * KB * KB).status_code == 200


@pytest.mark.parametrize(("depth", "status"), [(32, 200), (33, 400), (100_000, 400)])
def test_nesting(api, depth, status):
    nested = "[" * (depth - 2) + '"[{"' + "]" * (depth - 2)
    body = '{"text": "A remark", "metadata": {"deep": ' + nested + "}}"
    assert api.client.post("/add", body, "application/json").status_code == status
    assert api.get("/list")["count"] == (status == 200)


def test_requests_a_minute(api, project, monkeypatch):
    now = time.time()
    monkeypatch.setattr("accounts.gate.rate_limit.time.time", lambda: now)
    counter = f"precedent:requests:{api.actor.key.pk}:{int(now) // 60}"
    assert broker.ask(lambda redis: redis.set(counter, 5999, ex=120))
    api.get("/list")
    refusal = api.client.get("/list")
    assert (refusal.status_code, refusal.json()["code"]) == (429, "rate_limited")
    assert 1 <= int(refusal["Retry-After"]) <= 60
    Caller.agent(project).get("/list")


def test_requests_are_still_counted_without_redis(api, settings, monkeypatch):
    now = time.time()
    monkeypatch.setattr("accounts.gate.rate_limit.time.time", lambda: now)
    monkeypatch.setattr(broker, "ask", lambda command: None)
    settings.REQUESTS_PER_MINUTE = 2
    assert [api.client.get("/list").status_code for _ in range(3)] == [200, 200, 429]


def test_the_server_refuses_a_huge_body_before_reading_it(live, live_project):
    head = f"POST /add HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {live_project.key}\r\n"
    with socket.create_connection(("127.0.0.1", live.port), timeout=30) as connection:
        connection.sendall(f"{head}Content-Length: {10**10}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
