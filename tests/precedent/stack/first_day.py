"""A server's first day, as a program, so that it can run in a sealed network namespace."""

import os
import re
import stat
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import psutil

from precedent.stack.folder import ProcessMark
from tests.live import PASSWORD, LiveServer, run_command, wait_for

FACT = "The retry backoff is 30 s."
SYMPTOM = "Checkout returns 503s with the database connection pool exhausted"
CAUSE = "A slow tax call held connections"
STORY = (
    "Invoice downloads timed out for two hours on Monday. The outage was caused by a scratch "
    "volume that had filled up. We fixed it by deleting the old temporary files from the volume."
)
# With addresses that a reader of documents must not fetch.
DOCUMENT = """<!doctype html><link rel="stylesheet" href="https://styles.invalid/a.css">
<h1>Mail is stuck</h1><h2>Summary</h2><p>No mail left. <img src="http://192.0.2.1/graph.png"></p>
<h2>Root cause</h2><p>The relay's certificate expired.</p><h2>Fix</h2><p>Renewed it.</p>"""


def everything_under(server):
    family = psutil.Process(server.process.pid).children(recursive=True)
    return [ProcessMark(process.pid, process.create_time()) for process in family]


def start_kill_and_restart(folder):
    # Started from another Django project, whose packages are named like ours.
    (folder / "accounts").mkdir()
    (folder / "accounts" / "__init__.py").write_text("raise SystemExit('not ours')")
    os.chdir(folder)
    # Too long for a socket address, and awkward in a URL.
    data = folder / ("a long name, with ü & more " * 4) / "data"
    with LiveServer(data, "--web-processes=2") as server:
        wait_for(lambda: "one-time link" in server.log(), "the set-up link")
        link = re.search(r"one-time link:\s+(\S+)", server.log())[1]
        assert server.client().get(link).status_code == 200
        assert stat.S_IMODE(server.folder.secret_file.stat().st_mode) == 0o600
        secret = server.folder.secret_key()

        names = ("--org=Acme", "--project=shop", "--scope=admin")
        made = run_command("admin", "create-key", *names, f"--data-dir={data}")
        assert re.fullmatch(r"ak_\w+\n", made.stdout)
        api = server.client(made.stdout.strip())
        api.post("/add", json={"text": FACT, "kind": "note"}).raise_for_status()

        web = psutil.Process(server.pid_of("web server")).children()
        assert sum("--multiprocessing-fork" in each.cmdline() for each in web) == 2

        second = run_command("up", "--data-dir", data, "--port", server.port, code=1)
        assert f"already running on {data} (process {server.process.pid}" in second.stderr

        server.settle()  # A job that the worker held would wait for its lease to end.
        first_family = everything_under(server)
        server.process.kill()
        server.process.wait()
        server.flags = ()
        server.start()
        assert "did not stop cleanly" in server.log()
        assert not [mark for mark in first_family if mark.find()]
        assert server.folder.secret_key() == secret
        assert [fact["memory"] for fact in api.get("/list").json()["results"]] == [FACT]

        do_the_main_jobs(server, api)
        open_a_page(server, link)
        assert zipfile.is_zipfile(run_command("admin", "backup", "--data-dir", data).stdout.strip())

        family = everything_under(server)
        server.stop()
        assert server.process.returncode == 0
        assert not [mark for mark in family if mark.find()]


def do_the_main_jobs(server, api):
    def get(path):
        return api.get(f"/api/v1/{path}").raise_for_status().json()

    def post(path, **options):
        return api.post(path, **options).raise_for_status().json()

    for title in ("Checkout is down", "Checkout is down again"):
        filing = {"title": title, "symptoms": SYMPTOM, "root_cause": CAUSE, "fix": "Time it out"}
        post("/api/v1/incidents/", json=filing | {"service": "checkout"})
    post("/api/v1/incidents/", json={"title": "Invoices", "prose": [STORY], "status": "closed"})
    post("/add", json={"text": FACT.replace("30 s", "2 min"), "kind": "note"})
    post("/api/v1/imports/", files={"file": ("mail.html", DOCUMENT)})
    server.settle()
    assert "scratch volume" in get("incidents/INC-3/")["summary"]["cause"]["text"]
    assert "contradiction" in [each["type"] for each in get("findings/")["results"]]
    assert "INC-2" in api.get("/api/v1/incidents/INC-1/related/").text
    assert [len(each["incidents"]) for each in get("patterns/")["results"]] == [2]
    assert get("incidents/INC-4/")["title"] == "Mail is stuck"

    source = post("/api/v1/alert-sources/", json={"name": "pager", "kind": "alertmanager"})
    alert = {
        "status": "firing",
        "labels": {"alertname": "HighErrorRate", "service": "checkout"},
        "annotations": {"summary": SYMPTOM, "runbook_url": "https://wiki.invalid/checkout"},
        "startsAt": "2026-03-14T09:00:00Z",
        "fingerprint": "1",
    }
    secret = {"Authorization": f"Bearer {source['secret']}"}
    post(source["url"], json={"version": "4", "alerts": [alert]}, headers=secret)
    server.settle()
    assert CAUSE in api.get(f"/api/v1/alerts/{get('alerts/')['results'][0]['id']}/").text

    # It shares no word with the incident, so only its vectors find it.
    recalled = post("/api/v1/recall/", json={"query": "outgoing email halted, TLS cert lapsed"})
    assert recalled["incidents"][0]["label"] == "INC-4"
    call = {"name": "recall", "arguments": {"query": SYMPTOM}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    accepted = {"Accept": "application/json, text/event-stream"}
    assert CAUSE in str(post("/mcp", json=request, headers=accepted)["result"])
    assert CAUSE in api.get("/api/v1/export/").text
    exported = zipfile.ZipFile(BytesIO(api.get("/api/v1/export/incidents.zip").content))
    assert len(exported.namelist()) >= 4
    assert server.health()["status"] == "ok"


def open_a_page(server, setup_link):
    browser = server.client()
    browser.get(setup_link)
    account = {"name": "Ana", "email": "ana@example.com", "password": PASSWORD}
    browser.post(setup_link, data=account | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    assert CAUSE in browser.get("/p/shop/", params={"q": SYMPTOM}).text


if __name__ == "__main__":
    start_kill_and_restart(Path(sys.argv[1]))
