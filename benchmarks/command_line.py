"""What the `precedent` command costs beyond the server's time, against a bare interpreter.

The client is installed alone in a new virtual environment, as on a laptop.
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import venv
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path

from benchmarks.speed.figures import TABLE_HEAD, Caller, Figure, median_ms
from tests.live import ROOT

QUERY = "CI fails to install because the lockfile is out of date"
LIST_TOOLS = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
FAILURE = json.dumps(
    {
        "hook_event_name": "PostToolUseFailure",
        "session_id": "s",
        "tool_input": {"command": "make"},
        "error": QUERY,
    }
)
PASS = json.dumps(
    {"hook_event_name": "PostToolUse", "session_id": "s", "tool_input": {"command": "make"}}
)


def install_client(folder: Path) -> Path:
    venv.create(folder / "venv", with_pip=True)
    source = shutil.copytree(ROOT / "client", folder / "client")
    programs = folder / "venv" / "bin"
    subprocess.run([programs / "python", "-I", "-m", "pip", "install", "-q", source], check=True)
    return programs


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.command_line", description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="of a server on this machine")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("key")
    args = parser.parse_args()
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as silent:
        programs, server = install_client(Path(home)), Caller(args.port, args.key)

        def run(name, program, *arguments, stdin="", port=args.port):
            environment = {
                "HOME": home,
                "PRECEDENT_URL": f"http://127.0.0.1:{port}",
                "PRECEDENT_API_KEY": args.key,
            }
            start = time.perf_counter()
            subprocess.run(
                [programs / program, *arguments],
                input=stdin.encode(),
                env=environment,
                cwd=home,
                capture_output=True,
                check=True,
            )
            seconds[name].append(time.perf_counter() - start)

        # In turns, so that whatever else the machine is doing weighs on all alike.
        for _ in range(args.rounds):
            run("bare", "python", "-c", "import ssl, json")
            run("search", "precedent", "memories", "search", "--query", QUERY)
            seconds["server"] += server.ask("/search", [QUERY], 10)
            run("bridge", "precedent", "mcp", stdin=LIST_TOOLS)
            run("hook", "precedent", "hook", "claude-code", stdin=PASS)
        for _ in range(3):
            run(
                "down",
                "precedent",
                "hook",
                "claude-code",
                stdin=FAILURE,
                port=silent.getsockname()[1],
            )

    ms = {name: median_ms(times) for name, times in seconds.items()}
    figures = [
        Figure(
            "Search less the server's time, against bare Python (ms)",
            ms["search"] - ms["server"],
            ms["bare"],
            most=4,
        ),
        Figure(
            "`precedent mcp` to its tool list, against bare Python (ms)", ms["bridge"], ms["bare"]
        ),
        Figure(
            "Hook after a command that passed, against bare Python (ms)", ms["hook"], ms["bare"]
        ),
        Figure(
            "Slowest hook with a server that hangs, against its limit (ms)",
            max(seconds["down"]) * 1000,
            2000,
            most=1,
        ),
    ]
    print(TABLE_HEAD, *figures, sep="\n")
    return not all(figure.is_met for figure in figures)


if __name__ == "__main__":
    sys.exit(main())
