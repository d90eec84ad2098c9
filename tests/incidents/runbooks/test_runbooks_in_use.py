"""On a real server: in a browser, from the command line, through MCP and in CI."""

import re
import subprocess

from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.client.laptop import Laptop
from tests.incidents.imports import samples as documents
from tests.incidents.runbooks.samples import CONTENTS, CRASHING, FILE, LEDGER
from tests.live import ROOT
from tests.precedent.gateways.mcp_clients import mcp_agent

SLOTS = "FATAL: remaining connection slots are reserved"


def test_a_runbook_is_written_found_and_read_in_a_browser(open_page, live, live_project):
    page, home = open_page(live.new_member(live_project)), f"/p/{live_project.slug}/"
    page.goto(f"{home}runbooks/")
    page.get_by_role("link", name="Write a runbook").click()
    page.get_by_label("Steps").fill(LEDGER)
    page.get_by_label("Alerts", exact=True).fill("LedgerDown, LedgerSlow")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Steps")).to_have_value(LEDGER)
    page.get_by_label("Title").fill("Ledger database")
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved as RB-1")).to_be_visible()
    assert_accessible(page)

    page.goto(home)
    page.locator("#q").fill(SLOTS)
    expect(page.get_by_text("No precedent, but there is a runbook")).to_be_visible(timeout=30_000)
    expect(page.locator(".runbook-match pre")).to_contain_text("rm -f /tmp/*.lock /run/*.pid")
    assert_accessible(page)
    page.get_by_role("link", name="Read the whole runbook").click()
    expect(page.locator(":target")).to_have_text("Mitigation")
    page.get_by_role("button", name="Still right").click()
    expect(page.get_by_role("heading", name="Ledger database")).to_be_visible()
    assert live_project.api.get("/api/v1/runbooks/RB-1/").json()["verified_by"]


def test_a_follow_up_is_added_assigned_and_done_in_a_browser(open_page, live, live_project):
    closeout = {"title": "Mail stuck", "text": "Fix: Rotated the spool.\nAction items: Cap it"}
    live_project.api.post("/api/v1/closeouts/", json=closeout)
    page, home = open_page(live.new_member(live_project)), f"/p/{live_project.slug}/"
    page.goto(f"{home}incidents/1/")
    page.get_by_role("button", name="Add a follow-up").click()
    page.get_by_label("What is to be done").fill("Alert on the spool's size")
    page.get_by_label("Due").fill("2020-01-31")
    page.get_by_label("Ticket").fill("https://jira.example.com/browse/OPS-12")
    assert_accessible(page)
    page.get_by_role("button", name="Add it").click()
    page.get_by_role("link", name="Alert on the spool's size").click()
    page.get_by_label("Owner").fill("mail team")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Follow-ups").click()
    row = page.locator(".follow-up", has_text="Alert on")
    expect(row).to_contain_text(re.compile("mail team.*Overdue since 31 Jan 2020.*OPS-12", re.S))
    assert_accessible(page)
    row.get_by_role("button", name="Done").click()
    expect(page.locator(".follow-up")).to_have_count(1)
    page.get_by_label("Select all shown").check()
    page.get_by_role("button", name="Drop").click()
    expect(page.get_by_text("Nothing is open")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".follow-up")).to_contain_text("Cap it")


def test_agents_and_the_command_line_get_the_steps_whole(connected):
    connected.write({"ledger.md": f"# Ledger database\n\n{LEDGER}"})
    connected.run("runbooks", "create", "--content-file", "ledger.md", "--alerts", "LedgerDown")
    connected.run("runbooks", "update", "RB-1", "--services", "ledger-db")
    command = "rm -f /tmp/*.lock /run/*.pid"
    assert "ledger-db · LedgerDown" in connected.run("runbooks", "list").stdout
    assert command in connected.run("runbooks", "get", "RB-1").stdout
    recalled = connected.run("recall", SLOTS).stdout
    assert command in recalled and "a runbook may fit" in recalled

    with mcp_agent(connected, "http") as agent:
        section = agent.text("recall", query=SLOTS)
        assert command in section and "pg_drop_replication_slot" not in section
        assert "pg_drop_replication_slot" in agent.text("recall", query="RB-1")
        connected.run("archive", "RB-1")
        assert command not in agent.text("recall", query="RB-1")


def test_the_documented_ci_step_keeps_a_project_current(tmp_path, live, live_project):
    manual = (ROOT / "docs/import-export.md").read_text()
    [step] = re.findall(r"(?m)^ +- run: precedent (import --sync .*)$", manual)
    runner = Laptop(tmp_path)
    runner.use(live.url, live_project.key)
    for command in ("init -q", "remote add origin git@github.example.com:shop/docs.git"):
        subprocess.run(["git", *command.split()], cwd=runner.repository, check=True)
    files = {"runbooks/index.md": CONTENTS, "runbooks/ledger db/index.md": FILE}
    files |= {"runbooks/crash.md": CRASHING, "postmortems/checkout.md": documents.MARKDOWN}
    runner.write(files)
    elsewhere = "https://github.example.com/shop/other/blob/HEAD/runbooks/"
    other = {"file": ("disk.md", "# Runbook: disk\n\n1. Clear it")}
    live_project.api.post("/api/v1/imports/", files=other, data={"source_url": elsewhere})

    def merge():
        return runner.run(*step.split()).stdout

    def stored():
        return [live_project.api.get(f"/api/v1/{path}/").text for path in ("runbooks", "imports")]

    def titles():
        return [
            each["title"] for each in live_project.api.get("/api/v1/runbooks/").json()["results"]
        ]

    assert "3 created" in merge()
    before = stored()
    assert "3 unchanged" in merge()
    assert stored() == before

    (runner.repository / "runbooks/crash.md").unlink()
    runner.write({"runbooks/ledger db/index.md": FILE + "\nThen restart the connector."})
    assert "1 updated, 1 unchanged, 1 skipped, 1 archived" in merge()
    assert titles() == ["Runbook: disk", "Ledger database"]
    runner.write({"runbooks/moved/crash.md": CRASHING})
    merge()
    assert titles() == ["Runbook: disk", "KubePodCrashLooping", "Ledger database"]
