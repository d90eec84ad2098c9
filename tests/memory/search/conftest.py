import pytest

from accounts.actor import system_actor
from memory.models import Memory
from memory.store.changes import begin_change


@pytest.fixture
def crowd(project):
    """Writes many loose facts at once, and returns them."""

    def write(texts, into=project, **fields):
        facts = [Memory(text=text, **fields) for text in texts]
        with begin_change(system_actor(into), "import", bulk=True) as change:
            change.save(*facts)
        return facts

    return write
