import pytest

from tests.client.laptop import LOCKFILE_ERROR, QuickLaptop


@pytest.fixture
def laptop(tmp_path):
    return QuickLaptop(tmp_path)


@pytest.fixture
def connected(laptop, live, live_project):
    """A laptop with an agent's key to an empty project."""
    laptop.use(live.url, live_project.key)
    laptop.env["PRECEDENT_HOOK_SECONDS"] = "30"
    return laptop


@pytest.fixture
def lockfile_incident(live, live_project):
    """An invented, resolved incident."""
    filing = {
        "title": "CI install fails on the frozen lockfile",
        "service": "web-ci",
        "symptoms": [LOCKFILE_ERROR],
        "ruled_out": [{"text": "Registry outage", "evidence": "other jobs installed normally"}],
        "root_causes": ["package.json was edited without regenerating the lockfile"],
        "fixes": ["Run pnpm install and commit pnpm-lock.yaml"],
    }
    incident = live_project.api.post("/api/v1/incidents/", json=filing).json()
    live.settle()
    return incident | {entry["kind"]: entry for entry in incident["entries"]}
