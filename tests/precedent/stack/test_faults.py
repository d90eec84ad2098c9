"""The quick part of benchmarks/faults."""

import pytest

from benchmarks.faults.faults import FAULTS
from benchmarks.faults.trial import run_trial
from tests.precedent.stack.leases import let_leases_run_out


@pytest.mark.parametrize("name", ["kill-web", "kill-database", "stop-broker"])
def test_nothing_is_lost(live, name, monkeypatch):
    settle = live.settle
    # A job that was running when the database died is hidden until its lease ends.
    monkeypatch.setattr(live, "settle", lambda: (live.call(let_leases_run_out), settle()))
    assert run_trial(live, FAULTS[name]).acknowledged >= 10
