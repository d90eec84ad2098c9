"""`precedent up` and the admin commands beside it, as an operator meets them."""

import json
import re
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from precedent.stack.cli import main
from precedent.stack.folder import ProcessMark
from tests.live import LiveServer, wait_for

FACT = "The invented ledger export needs the read replica."


def everything_under(server):
    family = psutil.Process(server.process.pid).children(recursive=True)
    return [ProcessMark(process.pid, process.create_time()) for process in family]


def test_first_run_kill_and_restart(tmp_path, run_precedent, monkeypatch):
    # Started from another Django project, whose packages are named like ours.
    (tmp_path / "accounts").mkdir()
    (tmp_path / "accounts" / "__init__.py").write_text("raise SystemExit('not ours')")
    monkeypatch.chdir(tmp_path)
    # Too long for a socket address, awkward in a URL, and under folders that only we can open.
    data = tmp_path / ("a long name, with ü & more " * 4) / "data"
    with LiveServer(data, "--web-processes=2") as server:
        wait_for(lambda: "one-time link" in server.log(), "the set-up link")
        link = re.search(r"one-time link:\s+(\S+)", server.log())[1]
        assert server.client().get(link).status_code == 200
        assert stat.S_IMODE(server.folder.secret_file.stat().st_mode) == 0o600
        secret = server.folder.secret_key()

        made = run_precedent(
            "admin", "create-key", "--org=Acme", "--project=shop", f"--data-dir={data}"
        )
        assert re.fullmatch(r"ak_\w+\n", made.stdout)
        api = server.client(made.stdout.strip())
        api.post("/add", json={"text": FACT, "kind": "note"}).raise_for_status()

        web = psutil.Process(server.pid_of("web server")).children()
        assert sum("--multiprocessing-fork" in each.cmdline() for each in web) == 2

        second = run_precedent("up", "--data-dir", data, "--port", server.port, code=1)
        assert f"already running on {data} (process {server.process.pid}" in second.stderr

        first_family = everything_under(server)
        server.process.kill()
        server.process.wait()
        server.flags = ()
        # Any attempt to use the network now fails.
        closed = {"HF_HUB_OFFLINE": "1", "PRECEDENT_CONDA_CHANNEL": (tmp_path / "none").as_uri()}
        server.environment |= closed
        server.start()
        assert "did not stop cleanly" in server.log()
        assert not [mark for mark in first_family if mark.find()]
        assert server.folder.secret_key() == secret
        assert [fact["memory"] for fact in api.get("/list").json()["results"]] == [FACT]

        family = everything_under(server)
        server.stop()
        assert server.process.returncode == 0
        assert not [mark for mark in family if mark.find()]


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
