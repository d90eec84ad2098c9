"""From the settings page to a saved thread, over Socket Mode, against a real `precedent up`."""

import json
import os
import signal

from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.incidents.conftest import POOL
from tests.incidents.slack.workspace import Workspace, button_in, values_in, words_in
from tests.live import wait_for


def test_setting_up_linking_asking_and_saving(live, live_project, open_page):
    slack, email = Workspace(), live.new_member(live_project, "admin")
    channel, ana = slack.add_channel("incidents"), slack.add_user("Ana Silva")
    live_project.api.post("/api/v1/incidents/", json={"text": POOL}).raise_for_status()
    page = open_page(email)
    page.goto(f"/p/{live_project.slug}/settings/")
    page.get_by_role("link", name="Slack").click()
    manifest = json.loads(page.get_by_role("region", name="Manifest").inner_text())
    assert manifest["settings"]["socket_mode_enabled"]
    assert_accessible(page)

    for bot_token in ("xoxb-" + "0" * 20, slack.bot_token):
        page.get_by_label("Bot token").fill(bot_token)
        page.get_by_label("App-level token").fill(slack.app_token)
        with page.expect_navigation():
            page.get_by_role("button", name="Connect").click()
        is_wrong = bot_token != slack.bot_token
        assert ("The token is wrong or was revoked" in page.content()) == is_wrong
        assert slack.app_token not in page.content()
    page.get_by_label("Channel", exact=True).fill("#incidents")
    page.get_by_role("button", name="Add channel").click()
    expect(page.get_by_role("region", name="#incidents")).to_be_visible()
    expect(page.get_by_text("Connected", exact=True)).to_be_visible(timeout=30_000)
    assert_accessible(page)

    slack.command(ana, channel, "checkout answers 503")
    [offer] = wait_for(lambda: slack.private[ana], "the link")
    page.goto(button_in(offer, "Link my account")["url"])
    assert_accessible(page)
    page.get_by_role("button", name="Link Ana Silva (@ana)").click()
    expect(page.get_by_role("button", name="Unlink")).to_be_visible()

    # Slack is acknowledged, and the form opens, with the worker at a standstill.
    os.kill(worker := live.pid_of("worker"), signal.SIGSTOP)
    try:
        asked = slack.mention(ana, channel, "Checkout answers 503 with QueuePool limit reached")
        slack.repeat()
        slack.shortcut(ana, channel, asked, "save")
        assert words_in(slack.views[ana]) == "Reading the thread…"
    finally:
        os.kill(worker, signal.SIGCONT)
    wait_for(lambda: values_in(slack.views[ana]), "the form")
    [answer] = slack.posted(channel)
    assert "Move the report job to the replica" in words_in(answer)
    slack.submit(ana, fix="Raise the pool size")
    wait_for(lambda: "Saved." in words_in(slack.views[ana]), "the closeout")
    assert live_project.api.get("/api/v1/incidents/INC-2/").json()["fix"] == "Raise the pool size"

    page.goto(f"/p/{live_project.slug}/settings/slack/")
    page.get_by_role("button", name="Disconnect Slack").click()
    page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
    wait_for(lambda: not slack.sockets, "the connection to close")
    assert not slack.faults and slack.bot_token not in live.log()
