"""What the command does with no server, or with one that is not Precedent."""

import io
import json
import socket
import subprocess
import sys
import threading
import zipfile
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from precedent_client.commands import COMMANDS
from precedent_client.imports.parcels import pack
from precedent_client.imports.paths import gather
from tests.live import free_port

KEY = "ak_" + "x" * 40
FAILURE = json.dumps(
    {
        "hook_event_name": "PostToolUseFailure",
        "session_id": "s1",
        "tool_input": {"command": "make"},
        "error": "Exit code 2\nerror: no rule",
    }
)


@pytest.fixture
def stranger():
    """A web server that answers with the status in the first part of the path."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(int(self.path.split("/")[1]))
            self.send_header("Location", "/200/moved")
            self.end_headers()
            self.wfile.write(b"<html>")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_each_way_of_not_reaching_precedent_has_its_exit_code(laptop, stranger):
    assert "precedent login" in laptop.run("memories", "list", expect=3).stderr
    for url, exit_code, cause in [
        ("precedent.test", 2, "must look like"),
        (f"http://127.0.0.1:{free_port()}", 4, "No answer"),
        (f"{stranger}/200", 1, "not as Precedent does"),
        (f"{stranger}/301", 1, "redirects to /200/moved"),
        (f"{stranger}/429", 5, "429"),
        (f"{stranger}/502", 5, "502"),
    ]:
        laptop.use(url, KEY)
        assert cause in laptop.run("memories", "list", expect=exit_code).stderr


def test_a_hook_exits_quietly_whatever_is_wrong(laptop):
    def hook(*arguments, stdin=FAILURE):
        return laptop.run("hook", *arguments, stdin=stdin).stdout

    assert hook("claude-code") == ""
    assert hook("--no-such-flag") == hook() == hook("claude-code", stdin="[not json") == ""
    laptop.use(f"http://127.0.0.1:{free_port()}", KEY)
    assert hook("claude-code") == ""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        # It accepts and never answers: only the hook's own deadline can end this call in time.
        laptop.use(f"http://127.0.0.1:{silent.getsockname()[1]}", KEY)
        assert laptop.spawn("hook", "claude-code", stdin=FAILURE, timeout=10).stdout == ""


def test_the_bridge_answers_every_request_when_the_server_is_down(laptop):
    laptop.use(f"http://127.0.0.1:{free_port()}", KEY)
    lines = [
        '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}',
        '{"jsonrpc": "2.0", "method": "notifications/initialized"}',
        '{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "recall"}}',
        "torn {",
    ]
    output = laptop.spawn("mcp", stdin="\n".join(lines)).stdout
    answers = {answer["id"]: answer for answer in map(json.loads, output.splitlines())}
    assert answers.keys() == {1, 2, None}
    assert "No answer" in answers[1]["error"]["message"]
    assert answers[2]["result"]["isError"]


def test_bash_completes_commands_and_flags(laptop):
    script = laptop.run("completion", "bash").stdout
    function = script.split()[-2]
    typed = "COMP_WORDS=(precedent memories search --tim); COMP_CWORD=3"
    ask = f'{typed}; {function}; echo "${{COMPREPLY[@]}}"'
    done = subprocess.run(
        ["bash"], input=f"{script}\n{ask}", capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["--timeline"]


def test_the_commands_load_nothing_of_the_server(laptop):
    program = (
        "import sys; from precedent_client.main import build_parser;"
        f"build_parser({list(COMMANDS)}); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], env=laptop.env, text=True)
    assert not {"django", "torch", "pydantic", "mcp", "precedent", "chardet"} & set(loaded.split())


def test_a_slack_export_travels_in_one_piece_however_many_days_it_has(tmp_path):
    (tmp_path / "ops").mkdir()
    for name in ("users.json", "huddle_transcripts.json"):
        (tmp_path / name).write_text("[]")
    for day in range(250):
        (tmp_path / "ops" / f"{date(2025, 1, 1) + timedelta(day)}.json").write_text("[]")
    [parcel] = pack(gather([tmp_path], from_checkout=False), "", [])
    assert len(zipfile.ZipFile(io.BytesIO(parcel.content)).namelist()) == 252


def test_a_file_keeps_its_folder_and_a_channel_its_exports_lists(tmp_path):
    for name in ("runbooks/a.md", "sx/ops/2025-01-01.json", "sx/channels.json", "sx/users.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("[]")
    gathered = gather([tmp_path / "runbooks", tmp_path / "sx/ops"], from_checkout=False)
    sent = {
        p.name: zipfile.ZipFile(io.BytesIO(p.content)).namelist() for p in pack(gathered, "", [])
    }
    assert sent == {
        "runbooks": ["a.md"],
        "sx": ["ops/2025-01-01.json", "channels.json", "users.json"],
    }
