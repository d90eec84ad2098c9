"""Rules of the core that no type can hold."""

import re

import pytest

from incidents.extract import conversations, text
from memory.store import changes
from tests.live import ROOT

NOTES = "Mail bounces\nRoot cause: a typo in the record\nFix: mend it"
CHAT = [{"role": "user", "content": NOTES}, {"role": "assistant", "content": "Noted."}]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/add", {"text": NOTES, "conversation_id": "INC-1"}),
        ("/add", {"messages": CHAT}),
        ("/v3/memories/add/", {"messages": CHAT, "user_id": "ana"}),
        ("/api/v1/incidents/", {"text": NOTES}),
        ("/api/v1/incidents/", {"text": NOTES, "external_id": "first"}),
        ("/api/v1/incidents/INC-1/entries/", {"text": NOTES}),
        ("/api/v1/closeouts/", {"text": NOTES}),
        ("/api/v1/closeouts/", {"text": NOTES, "incident": "INC-1"}),
    ],
)
def test_text_is_read_once_and_before_the_lock(api, monkeypatch, path, body):
    api.file("Mail", external_id="first")
    steps = []

    def noting(step, function):
        def noted(given, **options):
            steps.append(step if step == "lock" or given == NOTES else None)
            return function(given, **options)

        return noted

    for module in (text, conversations):
        monkeypatch.setattr(module, "split_notes", noting("read", module.split_notes))
    monkeypatch.setattr(changes, "lock_project", noting("lock", changes.lock_project))
    api.post(path, body)
    assert list(filter(None, steps)) == ["read", "lock"]


def test_no_page_route_or_gateway_opens_a_transaction():
    doors = [
        path
        for app in ("accounts", "memory", "incidents", "precedent")
        for path in (ROOT / app).rglob("*.py")
        if re.search(r"pages?\b|\bapi\b|gateways/", (name := path.relative_to(ROOT).as_posix()))
        and "/gate/" not in name
    ]
    assert len(doors) > 40
    assert [p for p in doors if re.search(r"begin_change|\batomic\b", p.read_text())] == []
