"""One real `precedent up` that every end-to-end test shares, each in a project of its own."""

import subprocess
import tempfile

import pytest

from tests.incidents.slack.stand_in import stand_in
from tests.live import PRECEDENT, LiveServer, clean_environment
from tests.stack_fixtures import copy_empty_cluster


@pytest.fixture(scope="session")
def live():
    with tempfile.TemporaryDirectory(prefix="precedent-live-") as path:
        server = LiveServer(path, PRECEDENT_SLACK_API_URL=stand_in().api_url)
        copy_empty_cluster(server.folder)
        with server:
            yield server


@pytest.fixture
def live_project(live):
    project = live.new_project()
    with project.api:
        yield project


@pytest.fixture(scope="session")
def run_precedent():
    """Runs the command in a process of its own, and checks its exit code."""

    def run(*arguments, code=0, **environment):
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

    return run
