"""The quick part of benchmarks/faults."""

import pytest

from benchmarks.faults.faults import FAULTS
from benchmarks.faults.trial import run_trial


@pytest.mark.parametrize("name", ["kill-web", "kill-database", "stop-broker"])
def test_nothing_is_lost(live, name):
    assert run_trial(live, FAULTS[name]).acknowledged >= 10
