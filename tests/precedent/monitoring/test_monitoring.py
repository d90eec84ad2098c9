import asyncio
import json
import logging
import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import redis
from django.utils import timezone

from foundation.models import Job
from foundation.work.health import beat_heart
from foundation.work.queue import enqueue
from precedent.monitoring.logs import CurrentRequest, JsonFormatter, current_request
from precedent.proxies import behind_proxies
from tests.browsing import assert_accessible
from tests.callers import Caller


@pytest.fixture
def failed_job(db):
    return Job.objects.create(
        kind="embed",
        subject="7",
        priority=10,
        attempts=5,
        failed_at=timezone.now(),
        error="ValueError: words from another project",
    )


def test_health_is_ok_only_when_every_part_is(client, failed_job, settings, monkeypatch):
    redis.from_url(settings.REDIS_URL).flushall()
    monkeypatch.setattr("foundation.broker._failed_at", -60)
    monkeypatch.setattr("precedent.monitoring.health._model_problem", str)
    enqueue("embed", [1, 2], 10)

    def failing():
        health = client.get("/healthz").json()
        assert health["pending"] == 2
        return health["status"], {part for part, works in health["parts"].items() if not works}

    assert failing() == ("degraded", {"worker", "scheduler"})
    beat_heart("worker")
    beat_heart("scheduler")
    assert failing() == ("ok", set())
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1024))
    assert failing() == ("degraded", {"disk"})


@pytest.mark.parametrize("model", ["EMBEDDING_MODEL", "INFERENCE_MODEL"])
def test_health_names_a_missing_model(client, db, settings, tmp_path, model):
    setattr(settings, model, str(tmp_path / "missing"))
    health = client.get("/healthz").json()
    assert (health["status"], health["parts"]["model"]) == ("degraded", False)
    assert str(tmp_path / "missing") in " ".join(health["degraded"])


def test_only_the_operator_reads_what_an_error_says(api, admin, failed_job):
    api.get("/api/v1/status/failed/", status=403)
    [shown] = admin.get("/api/v1/status/failed/")["results"]
    assert (shown["error"], shown["subject"]) == ("ValueError", None)
    admin.user.is_superuser = True
    admin.user.save()
    assert admin.get("/api/v1/status/failed/")["results"][0]["error"] == failed_job.error


def test_an_admin_retries_failed_work(api, admin, failed_job):
    def counts():
        [row] = api.get("/api/v1/status/")["backlog"]
        return row["pending"], row["failed"]

    assert counts() == (0, 1)
    api.post("/api/v1/status/retry/", {}, status=403)
    admin.post("/api/v1/status/retry/", {"job_id": failed_job.pk + 1}, status=404)
    assert admin.post("/api/v1/status/retry/", {"job_id": failed_job.pk}) == {"retried": 1}
    assert counts() == (1, 0)


def plant_failed_job():
    Job.objects.create(
        kind="embed", subject="0", priority=10, failed_at=timezone.now(), error="OSError: planted"
    )


def test_the_status_page_retries_in_a_browser(live, live_project, open_page):
    live.call(plant_failed_job)
    page = open_page(live.new_member(live_project, "admin"))
    page.goto(f"/p/{live_project.slug}/status/")
    assert_accessible(page)
    page.get_by_role("button", name="Retry all").click()
    page.get_by_text("queued again").wait_for()
    assert not page.get_by_role("heading", name="Failed work").count()


def test_metrics_need_the_token_or_an_admin_key(client, project, api, failed_job, settings):
    settings.METRICS_TOKEN = ""
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    assert api.client.get("/metrics").status_code == 403
    assert Caller.agent(project, "admin").client.get("/metrics").status_code == 200
    settings.METRICS_TOKEN = secrets.token_hex(16)
    reply = client.get("/metrics", headers={"Authorization": f"Bearer {settings.METRICS_TOKEN}"})
    assert 'precedent_jobs_failed{kind="embed"} 1.0' in reply.text


def test_a_log_line_has_the_request_id_and_no_text_token_or_secret():
    token, password, stored = secrets.token_hex(8), secrets.token_urlsafe(18), "the stored words"
    try:
        raise ValueError(stored)
    except ValueError as error:
        message = f"Failed: /join/{token}/ at postgresql://app:{password}@db/app"
        record = logging.makeLogRecord({"msg": message, "exc_info": (ValueError, error, None)})
    before = current_request.set(CurrentRequest("abc", f"/join/{token}/", "/join/<token>/"))
    line = JsonFormatter().format(record)
    current_request.reset(before)

    assert not [private for private in (token, password, stored) if private in line]
    entry = json.loads(line)
    assert entry["request_id"] == "abc"
    assert entry["errors"][0]["type"] == "builtins.ValueError"
    assert __name__ in entry["errors"][0]["stack"][0]


@pytest.mark.parametrize(
    ("peer", "headers", "expected"),
    [
        ("192.0.2.1", {"proto": "https", "for": "203.0.113.9"}, ("https", "203.0.113.9")),
        # The first entry is the client's own claim.
        ("192.0.2.1", {"proto": "http", "for": "192.0.2.7, 203.0.113.9"}, ("http", "203.0.113.9")),
        ("192.0.2.1", {}, ("https", "192.0.2.1")),
        ("198.51.100.4", {"proto": "https", "for": "203.0.113.9"}, ("http", "198.51.100.4")),
    ],
)
def test_only_a_trusted_proxy_is_believed(peer, headers, expected, settings):
    settings.PUBLIC_URL, settings.TRUSTED_PROXIES = "https://example.com", ["192.0.2.0/24"]
    seen = []

    async def application(scope, receive, send):
        seen.append((scope["scheme"], scope["client"][0]))

    sent = [(f"x-forwarded-{name}".encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "scheme": "http", "client": (peer, 1), "headers": sent}
    # In a thread, because Playwright keeps an event loop running in this one.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, behind_proxies(application)(scope, None, None)).result()
    assert seen == [expected]
