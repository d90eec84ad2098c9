"""What the last release promised and stored. `python -m tests.compatibility` renews stored/."""

import json
from pathlib import Path

import pytest

from precedent.stack import postgres
from precedent.stack.supervisor import Supervisor
from tests.callers import Caller
from tests.compatibility.interface import broken_promises, current_interface
from tests.incidents.imports.samples import imported
from tests.live import LiveServer
from tests.stack_fixtures import NOT_DURABLE, copy_empty_cluster

STORED = Path(__file__).parent / "stored"


def stored(name):
    return (STORED / name).read_text(encoding="utf-8")


def what_is_known(caller):
    """Each fact in force with its history, and whether a search for its words finds it."""
    return sorted(
        [
            fact["memory"],
            fact["kind"],
            (fact["incident"] or {}).get("title", ""),
            caller.get(f"/api/v1/memories/{fact['id']}/history/")["count"],
            fact["id"] in {hit["id"] for hit in caller.search(fact["memory"])["results"]},
        ]
        for fact in caller.get("/list")["results"]
    )


def test_the_interface_keeps_its_promises(api):
    before = dict(json.loads(line) for line in stored("interface.jsonl").splitlines())
    assert broken_promises(before, current_interface(api)) == []


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        ({"properties": {"a": {"type": "string"}, "b": {"type": "string"}}}, False),
        ({"properties": {"a": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}, False),
        ({"properties": {"a": {"type": "integer"}}}, True),
        ({"properties": {"b": {"type": "string"}}}, True),
        ({"properties": {"a": {"type": "string"}}, "required": ["a"]}, True),
    ],
)
def test_only_a_break_counts_as_one(now, breaks):
    before = {"properties": {"a": {"type": "string"}}}
    assert bool(broken_promises({"tool t": before}, {"tool t": now})) is breaks


def test_an_input_may_lose_a_pattern_but_not_gain_or_change_one():
    def text(**limits):
        return {"tool t": {"properties": {"a": {"type": "string", **limits}}}}

    assert not broken_promises(text(pattern="^a$"), text())
    assert broken_promises(text(), text(pattern="^a$"))
    assert broken_promises(text(pattern="^a$"), text(pattern="^b$"))


def test_the_stored_export_imports(api):
    imported(api, {"shop.jsonl": stored("export.jsonl")})
    assert what_is_known(api) == json.loads(stored("known.json"))


def upgrade_and_read():
    from accounts.models import Project
    from precedent.maintenance.upgrade import upgrade_database

    upgrade_database()
    return what_is_known(Caller.agent(Project.objects.get()))


def test_the_stored_database_restores_and_upgrades(tmp_path, run_precedent):
    server = LiveServer(tmp_path, PRECEDENT_ALLOWED_HOSTS="testserver")
    copy_empty_cluster(server.folder)
    run_precedent("admin", "restore", STORED / "backup.zip", "--data-dir", tmp_path)
    with Supervisor(server.folder) as supervisor:
        supervisor.start(postgres.service(server.folder, NOT_DURABLE))
        try:
            assert server.call(upgrade_and_read) == json.loads(stored("known.json"))
        finally:
            server.stop()
