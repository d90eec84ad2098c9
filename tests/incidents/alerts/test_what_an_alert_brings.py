"""Runbooks, links and open follow-ups, in an alert's reply, page and notices."""

import pytest

from tests.callers import drain
from tests.incidents.alerts.senders import CLOSEOUT, Source, alert, alerts, work
from tests.incidents.imports.samples import as_zip, imported
from tests.incidents.runbooks.samples import CRASHING, FILE, write

TASK = "Put a timeout on the tax call"


def fire(admin, name="LedgerTooManyConnections", summary="Too many", **annotations):
    sent = alert(name, summary, service="probes")
    sent["annotations"] |= annotations
    Source(admin).send(sent)
    work()
    return alerts(admin)[0]


def listen(admin, chat):
    admin.post("/api/v1/destinations/", {"name": "x", "channel": "slack", "address": chat.url})


def test_an_alert_brings_its_runbook_for_as_long_as_that_stands(admin, chat):
    listen(admin, chat)
    runbook = write(admin, text=FILE.replace("PAUSE ledger'", "PAUSE ledger' -h root@db"))
    admin.patch("/api/v1/runbooks/RB-1/", {"alerts": ["LedgerTooManyConnections"]})
    fired = fire(admin, dashboard_url="https://grafana.example.com/d/1?a=b&c=d")
    [match] = fired["runbooks"]
    assert fired["recommendation"] == "review_suggestions" and not fired["precedents"]
    assert match["section"].endswith("LedgerTooManyConnections › Mitigation")

    [briefing] = chat.texts
    assert "No precedent, but there is a runbook." in briefing
    assert "```\n# on both hosts\npsql -p 6432 pgbouncer -c 'PAUSE ledger' -h root@db" in briefing
    assert "Dashboard: https://grafana.example.com/d/1?a=b&amp;c=d" in briefing
    assert "/run/*.pid" in admin.browser.get(f"/p/shop/alerts/{fired['id']}/").text

    admin.delete(f"/api/v1/runbooks/{runbook['label']}/")
    assert (alerts(admin)[0]["runbooks"], alerts(admin)[0]["recommendation"]) == ([], "no_match")


@pytest.mark.parametrize(
    ("url", "section"),
    [
        (
            "https://git.example.com/ops/db/ledger/index.md#the-disk-is-filling-with-write-ahead-log",
            "The disk is filling with write-ahead log",
        ),
        ("https://docs.example.com/runbooks/db/ledger/", ""),
        ("https://docs.example.com/theirs/crashing.html", None),
    ],
)
def test_a_runbook_url_leads_to_the_runbook_that_was_imported_from_there(admin, url, section):
    files = {"runbooks.zip": as_zip({"db/ledger/index.md": FILE, "crashing.md": CRASHING})}
    imported(admin, files, source_url="https://git.example.com/ops/")
    found = fire(admin, "Check17", "Threshold crossed", runbook_url=url)["runbooks"]
    assert [(m["title"], m["section"]) for m in found] == (
        [] if section is None else [("Ledger database", section)]
    )


def test_a_follow_up_still_open_is_in_the_briefing_and_the_audits_notice(admin, chat):
    listen(admin, chat)
    lessons = {"text": CLOSEOUT, "follow_ups": [{"text": TASK, "owner": "mia"}]}
    admin.post("/api/v1/closeouts/", {"title": "Checkout 503s", **lessons})
    Source(admin).send(alert())
    work()
    [follow_up] = alerts(admin)[0]["open_follow_ups"]
    assert f"1 follow-up still open from before>*\n{TASK} (INC-1, mia)" in chat.texts[0]
    assert TASK in admin.browser.get(f"/p/shop/alerts/{alerts(admin)[0]['id']}/").text

    admin.post("/api/v1/audits/")
    work()
    assert len(chat.texts) == 1
    again = {"title": "Checkout 503s again", "text": CLOSEOUT, "recurrence_of": ["INC-1"]}
    admin.post("/api/v1/closeouts/", again)
    drain("embed")
    admin.post("/api/v1/audits/")
    work()
    assert f"Came back once with 1 follow-up still open.\n{TASK}" in chat.texts[-1]

    admin.patch(f"/api/v1/follow-ups/{follow_up['id']}/", {"status": "done"})
    assert alerts(admin)[0]["open_follow_ups"] == []
