import pytest

from tests.agents.laptop import Laptop


@pytest.fixture
def laptop(tmp_path):
    return Laptop(tmp_path)
