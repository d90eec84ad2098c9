"""Runs a real `precedent up`, for tests and benchmarks."""

import json
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from signal import SIGTERM

import httpx

from precedent.stack import postgres, valkey
from precedent.stack.folder import DataFolder
from precedent.stack.supervisor import dying_with_parent

ROOT = Path(__file__).resolve().parents[1]
PRECEDENT = [sys.executable, "-P", "-m", "precedent_client"]
PASSWORD = "an invented pass phrase"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def clean_environment(**extra):
    """This checkout's code, and none of the caller's own server settings."""
    own = re.compile(r"DATABASE_URL|REDIS_URL|DJANGO_|CELERY_|PRECEDENT_(?!(CACHE|PROGRAMS)_DIR)")
    kept = {name: value for name, value in os.environ.items() if not own.match(name)}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # Each process would compile the project again.
    return {**kept, "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "client")]), **extra}


def run_command(*arguments, code=0, **environment):
    """Runs `precedent` in a process of its own, and checks its exit code."""
    done = subprocess.run(
        [*PRECEDENT, *map(str, arguments)],
        env=clean_environment(**environment),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def wait_for(condition, what, timeout=180):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.2)
    return result


@dataclass
class LiveProject:
    organisation: str
    name: str
    slug: str
    key: str
    api: httpx.Client  # Has the server's URL and the key.


class LiveServer:
    def __init__(self, data_dir, *flags, port=None, log=None, **environment):
        self.folder = DataFolder(Path(data_dir))
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.flags = flags
        self.environment = clean_environment(**environment)
        self.log_path = log or self.folder.logs / "up.log"
        self.process = None
        self._http = self.client()
        self._django = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_):
        self.stop()

    def start(self, ready=True):
        command = ["up", "--data-dir", self.folder.path, "--port", str(self.port), *self.flags]
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [*PRECEDENT, *command],
                env=self.environment,
                stdout=log,
                stderr=log,
                preexec_fn=dying_with_parent(SIGTERM),
            )
        if ready:
            wait_for(lambda: self.health().get("status") == "ok", "the server", timeout=900)
        return self

    def stop(self):
        if self._django:
            self._django.shutdown()
            self._django = None
        if self.process:
            self.process.terminate()
            self.process.wait(120)

    def log(self):
        return self.log_path.read_text(errors="replace")

    def health(self):
        """The reply of /healthz; empty while nothing answers."""
        assert self.process.poll() is None, f"The server stopped:\n{self.log()[-4000:]}"
        try:
            return self._http.get("/healthz").json()
        except (httpx.TransportError, ValueError):
            return {}

    def settle(self, timeout=180):
        """Wait until the worker has done all that is owed."""
        wait_for(lambda: self.health().get("pending") == 0, "the backlog to drain", timeout)

    def pid_of(self, child):
        """`child` is database, broker, scheduler, worker or "web server"."""
        return json.loads((self.folder.run / "children.json").read_text())[child][0]

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def shared_settings(self):
        """The environment of a further process of this same installation."""
        return {
            "DATABASE_URL": postgres.database_url(self.folder),
            "REDIS_URL": valkey.broker_url(self.folder),
            "PRECEDENT_SECRET_KEY": self.folder.secret_key(),
            "PRECEDENT_DATA_DIR": str(self.folder.path),
            "PRECEDENT_PUBLIC_URL": self.url,
            **self.environment,
        }

    def call(self, function, *args, **kwargs):
        """Run a module-level function with Django on the server's database; return its result."""
        if self._django is None:
            self._django = ProcessPoolExecutor(
                1, multiprocessing.get_context("spawn"), _set_up_django, (self.shared_settings(),)
            )
        return self._django.submit(_call_and_disconnect, function, args, kwargs).result()

    def new_project(self, scope="write", organisation=None):
        """An empty project, in an organisation of its own unless one is named, with a key."""
        name = f"project-{uuid.uuid4().hex[:8]}"
        organisation = organisation or f"team-{name}"
        slug, key = self.call(_provision, organisation, name, scope)
        return LiveProject(organisation, name, slug, key, self.client(key))

    def new_key(self, project, scope="write", owner=None):
        """An agent's key, or the personal key of the member with the e-mail address `owner`."""
        return self.call(_mint_key, project.slug, scope, owner)

    def new_member(self, project, role="engineer"):
        """The e-mail address of a new member, who signs in with PASSWORD."""
        email = f"{role}-{uuid.uuid4().hex[:8]}@example.com"
        self.call(_add_member, project.slug, email, role)
        return email


def _set_up_django(environment):
    import django

    os.environ.clear()
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="precedent.settings")
    django.setup()


def _call_and_disconnect(function, args, kwargs):
    from django.db import connection

    try:
        return function(*args, **kwargs)
    finally:
        connection.close()  # The database may be restarted before the next call.


def _provision(organisation, project, scope):
    from accounts.provision import create_key, ensure_project

    return ensure_project(organisation, project).slug, create_key(organisation, project, scope)


def _mint_key(slug, scope, owner):
    from accounts.models import Project
    from accounts.tokens import mint_key

    project = Project.objects.get(slug=slug)
    user = project.memberships.get(user__email=owner).user if owner else None
    return mint_key(project, owner or f"agent-{project.keys.count() + 1}", scope, owner=user)[1]


@cache
def _hashed_password():
    from django.contrib.auth.hashers import make_password

    return make_password(PASSWORD)  # Slow by design.


def _add_member(slug, email, role):
    from django.contrib.auth import get_user_model

    from accounts.models import Project

    user = get_user_model().objects.create(username=email, email=email, password=_hashed_password())
    Project.objects.get(slug=slug).memberships.create(user=user, role=role)
