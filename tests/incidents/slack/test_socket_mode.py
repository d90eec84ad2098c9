import json

import pytest

from incidents.slack.sockets import Sockets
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
