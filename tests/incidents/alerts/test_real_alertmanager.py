import json
import shutil
import subprocess
from contextlib import suppress
from datetime import UTC, datetime

import httpx
import pytest

from tests.browsing import assert_accessible
from tests.incidents.alerts.senders import CLOSEOUT, SUMMARY
from tests.live import free_port, wait_for

PROGRAM = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")


@pytest.fixture
def start_alertmanager(tmp_path):
    started = []

    def start(url, secret):
        hook = {"url": url, "http_config": {"authorization": {"credentials": secret}}}
        route = {"receiver": "precedent", "group_wait": "0s", "group_interval": "1s"}
        config = {"route": route, "receivers": [{"name": "precedent", "webhook_configs": [hook]}]}
        (tmp_path / "config.yml").write_text(json.dumps(config))
        address = f"127.0.0.1:{free_port()}"
        flags = [f"--config.file={tmp_path}/config.yml", f"--storage.path={tmp_path}"]
        flags += [f"--web.listen-address={address}", "--cluster.listen-address="]
        started.append(subprocess.Popen([PROGRAM, *flags]))
        client = httpx.Client(base_url=f"http://{address}", trust_env=False)

        def is_ready():
            assert started[-1].poll() is None, "Alertmanager stopped"
            with suppress(httpx.TransportError):
                return client.get("/-/ready").is_success

        wait_for(is_ready, "Alertmanager")
        return client

    yield start
    for process in started:
        process.terminate()
        process.wait(30)


@pytest.mark.skipif(not PROGRAM, reason="needs Alertmanager (Debian: prometheus-alertmanager)")
def test_from_a_real_alertmanager_to_the_closeout(
    live, live_project, open_page, start_alertmanager
):
    api = live_project.api
    api.post("/api/v1/incidents/", json={"title": "Checkout 503s", "text": CLOSEOUT})
    live.settle()
    page = open_page(live.new_member(live_project, "admin"))
    page.goto(f"{live.url}/p/{live_project.slug}/settings/alerts/")
    page.get_by_label("Name", exact=True).fill("production")
    page.get_by_label("Opens an investigation").select_option("critical")
    page.get_by_role("button", name="Add source").click()
    alertmanager = start_alertmanager(
        page.get_by_label("URL of production").input_value(),
        page.get_by_label("Secret", exact=True).input_value(),
    )
    assert_accessible(page)

    def alerts():
        return api.get("/api/v1/alerts/").json()["results"]

    def report(**times):
        labels = {"alertname": "HighErrorRate", "service": "checkout", "severity": "critical"}
        told = {"annotations": {"summary": SUMMARY}, "startsAt": "2026-01-01T00:00:00Z", **times}
        body = [told | {"labels": labels | {"pod": pod}} for pod in "abc"]
        alertmanager.post("/api/v2/alerts", json=body).raise_for_status()

    report()
    wait_for(lambda: [a for a in alerts() if a["precedents"] and a["folded"] == 3], "the alert")
    report(endsAt=datetime.now(UTC).isoformat())
    wait_for(lambda: alerts()[0]["needs_closeout"], "its resolution")
    assert len(alerts()) == 1

    page.get_by_role("link", name="Alerts", exact=True).click()
    page.get_by_role("link", name=SUMMARY).click()
    page.get_by_text("call the tax provider outside the transaction").wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Write the closeout").click()
    page.wait_for_url("**/2/closeout/")
