"""One real `precedent up` that every end-to-end test shares, each in a project of its own."""

import tempfile

import pytest

from tests.incidents.slack.stand_in import stand_in
from tests.live import LiveServer, run_command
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
    return run_command
