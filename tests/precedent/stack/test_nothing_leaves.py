"""A prepared server reaches for nothing outside, and a download tells no more than it must."""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from memory.search.encoders.files import export_folder
from precedent.stack.programs import program, programs_dir
from tests import sealed
from tests.live import ROOT, clean_environment


def bare_environment(home):
    """Without all that would hide a fault. ONNX Runtime keeps quiet under CI, for one."""
    needed = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
    kept = {name: value for name, value in clean_environment().items() if name in needed}
    return kept | {"HOME": str(home), "LANG": "C.UTF-8"}


@pytest.fixture(scope="module")
def first_day(tmp_path_factory):
    program("postgres")
    call_command("prepare_models")
    home, folder = map(tmp_path_factory.mktemp, ("home", "first-day"))
    command = [sys.executable, "-P", "-m", "tests.precedent.stack.first_day", folder]
    if sealed.why_unavailable():
        subprocess.run(command, env=clean_environment(), check=True)
        return None
    environment = bare_environment(home) | {
        "PRECEDENT_CACHE_DIR": str(export_folder("any", 0).parents[1]),
        "PRECEDENT_PROGRAMS_DIR": str(programs_dir()),
    }
    seen, control = sealed.run_sealed(command, environment)
    return SimpleNamespace(seen=seen, control=control, home=home)


def test_a_first_run_is_killed_restarted_and_does_its_jobs(first_day):
    """first_day.py has the assertions, which hold with or without a namespace."""


def test_nothing_tries_to_leave(first_day):
    if reason := sealed.why_unavailable():
        pytest.skip(reason)
    assert first_day.control == {"looked_up": ["control.invalid"], "connections": 1}
    assert first_day.seen == {"looked_up": [], "connections": 0}
    assert list(first_day.home.rglob("*")) == [], "such as a device id"


def test_a_download_asks_the_hub_only_for_the_model(tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["User-Agent"]))
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
        # This runs outside the namespace, so ONNX Runtime is not left to the product.
        ours = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "ORT_DISABLE_TELEMETRY": "1"}
        download = "from memory.search.encoders.files import *; model_folder('acme/model')"
        command = [sys.executable, "-c", download]
        done = subprocess.run(command, env=bare_environment(tmp_path) | ours, capture_output=True)
        hub.shutdown()
    assert b"could not be downloaded" in done.stderr
    assert asked and all("acme/model" in path and "torch" not in agent for path, agent in asked)


def test_each_package_switches_telemetry_off_before_it_imports_a_library_that_has_some(tmp_path):
    libraries = r"onnxruntime|huggingface_hub|hf_xet|(sentence_)?transformers"
    search = ["grep", "-rlE", "--include=*.py", rf"^\s*(import|from) ({libraries})\b"]
    folders = [each.parent.name for each in ROOT.glob("*/__init__.py")]
    found = subprocess.check_output([*search, *folders, "client"], cwd=ROOT, text=True)
    packages = {path.partition(os.sep)[0] for path in found.splitlines()} - {"tests"}
    assert "memory" in packages
    for package in packages:
        check = f"import os, {package}; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
        subprocess.run([sys.executable, "-c", check], env=bare_environment(tmp_path), check=True)
