"""One real `precedent up` that every end-to-end test shares, each in a project of its own."""

import tempfile

import pytest

from tests.live import LiveServer
from tests.stack_fixtures import copy_empty_cluster


@pytest.fixture(scope="session")
def live():
    with tempfile.TemporaryDirectory(prefix="precedent-live-") as path:
        server = LiveServer(path)
        copy_empty_cluster(server.folder)
        with server:
            yield server


@pytest.fixture
def live_project(live):
    project = live.new_project()
    with project.api:
        yield project
