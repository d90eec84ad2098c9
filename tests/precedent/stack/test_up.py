"""`precedent up` and the admin commands beside it, as an operator meets them."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from precedent.stack.cli import main
from tests.live import wait_for


def test_only_the_web_server_listens_and_only_on_loopback(live):
    listening = {
        tuple(connection.laddr)
        for process in psutil.Process(live.process.pid).children(recursive=True)
        if process.ppid() == live.process.pid
        for connection in process.net_connections("inet")
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {("127.0.0.1", live.port)}


def test_a_busy_port_is_named(tmp_path, run_precedent):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = run_precedent("up", "--data-dir", tmp_path, "--port", port, code=1)
    assert f"Port {port} is already in use" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["up", "--public-url", "precedent.example.com"], "must look like https://"),
        (["up", "--public-url", "https://example.com/precedent"], "with no path"),
        (["admin", "backup"], "There is no database in"),
        (["admin", "reset-password", "a@example.com"], "There is no database in"),
        (["admin", "run", "web"], "Set DATABASE_URL"),
    ],
)
def test_mistakes_get_a_plain_message(arguments, message, tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert main([*arguments, "--data-dir", str(tmp_path)]) == 1
    assert message in capsys.readouterr().err


def test_a_reset_link_opens_on_the_running_server(live, live_project, run_precedent):
    email = live.new_member(live_project)
    made = run_precedent("admin", "reset-password", email, "--data-dir", live.folder.path)
    link = made.stdout.strip()
    assert link.startswith(live.url)
    reply = live.client().get(link)
    assert reply.status_code == 200

    request_id = reply.headers["X-Request-Id"]
    wait_for(lambda: request_id in live.log(), "the request's log line")
    [line] = [json.loads(line) for line in live.log().splitlines() if request_id in line]
    assert (line["method"], line["status"]) == ("GET", 200)
    assert max(link.split("/"), key=len) not in live.log()


def test_writers_that_had_to_wait_are_each_served_once(live_project):
    def add(number):
        body = {"text": f"Invented rule {number}", "kind": "note"}
        return live_project.api.post("/add", json=body).json()["results"][0]["folded"]

    with ThreadPoolExecutor(16) as pool:
        assert not any(pool.map(add, range(32)))
    assert live_project.api.get("/list").json()["count"] == 32
