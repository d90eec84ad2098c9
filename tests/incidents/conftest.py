import pytest

from tests.callers import Caller

POOL = """Symptoms: Checkout answers 503 with QueuePool limit reached.
Ruled out: Redis (load normal).
Root cause: A report job held every database connection.
Fix: Move the report job to the replica (PR #12).
Warning sign: Pool wait time climbs."""


@pytest.fixture
def engineer(project):
    return Caller.person(project, "engineer")


@pytest.fixture
def web(engineer):
    """The engineer's signed-in test client."""
    return engineer.browser


@pytest.fixture
def pool(api):
    """A resolved incident, INC-1, with its entries by kind under `of`."""
    incident = api.file("Checkout runs out of connections", text=POOL, service="checkout")
    return incident | {"of": {entry["kind"]: entry for entry in incident["entries"]}}
