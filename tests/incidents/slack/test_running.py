"""Socket Mode, and the set-up in Chromium against a real `precedent up`."""

import json
import os
import signal

import pytest
from playwright.sync_api import expect

from incidents.slack.sockets import Sockets
from tests.browsing import assert_accessible
from tests.incidents.conftest import POOL
from tests.incidents.slack.workspace import Workspace, button_in, values_in, words_in
from tests.live import wait_for


@pytest.fixture
def sockets():
    held = Sockets()
    yield held
    held.close()


def test_the_connection_follows_the_tokens_and_says_how_it_stands(admin, slack, sockets):
    def reports(words):
        def problem():
            sockets.follow_apps()
            return admin.get("/api/v1/slack/")["app"]["problem"]

        wait_for(lambda: words in problem() if words else not problem(), words, 30)

    admin.put("/api/v1/slack/", {"bot_token": slack.bot_token, "app_token": slack.app_token})
    assert "No connection yet" in admin.get("/api/v1/slack/")["app"]["problem"]
    slack.revoke(slack.app_token)
    reports("invalid_auth")

    admin.put("/api/v1/slack/", {"app_token": slack.new_token("a")})
    reports("")
    [first] = slack.sockets
    first.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
    wait_for(lambda: slack.sockets and first not in slack.sockets, "another connection", 30)


class TestInChromium:
    """A class, so that it runs last: Django's ORM refuses to run beside Playwright."""

    def test_setting_up_linking_asking_and_saving(self, live, live_project, open_page):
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
        assert (
            live_project.api.get("/api/v1/incidents/INC-2/").json()["fix"] == "Raise the pool size"
        )

        page.goto(f"/p/{live_project.slug}/settings/slack/")
        page.get_by_role("button", name="Disconnect Slack").click()
        page.get_by_role("dialog").get_by_role("button", name="Disconnect Slack").click()
        wait_for(lambda: not slack.sockets, "the connection to close")
        assert not slack.faults and slack.bot_token not in live.log()
