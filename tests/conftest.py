import pytest

from accounts.provision import ensure_project
from tests.callers import Caller

pytest_plugins = [
    "tests.stack_fixtures",
    "tests.live_fixtures",
    "tests.browser_fixtures",
    "tests.laptop_fixtures",
    "tests.chat_fixtures",
]


@pytest.fixture
def project(db):
    return ensure_project("Acme", "shop")


@pytest.fixture
def api(project):
    """An agent with a write key."""
    return Caller.agent(project)


@pytest.fixture
def lead(project):
    return Caller.person(project, "lead")


@pytest.fixture
def admin(project):
    return Caller.person(project, "admin")


@pytest.fixture
def outsider(db):
    """The admin of another project in the same organisation."""
    return Caller.person(ensure_project("Acme", "other"), "admin")
