"""Who a Slack user is, and what a channel may show."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts.provision import ensure_project
from incidents.models import SlackAccount, SlackTask
from tests.callers import Caller
from tests.databases import everything_stored
from tests.incidents.alerts.senders import Source, alert
from tests.incidents.slack.workspace import button_in, words_in

QUESTION = "checkout answers 503, QueuePool limit reached"


def test_a_link_is_private_names_the_account_and_works_once(team, slack, pool, engineer):
    bo = slack.add_user("Bo Lindqvist")
    slack.mention(bo, team.channel, QUESTION)
    assert "does not know yet who you are" in team.told(bo) and not team.posted
    offer = slack.private[bo][-1]
    slack.press(bo, team.channel, offer, "Link my account")
    link = button_in(offer, "Link my account")["url"]
    assert not everything_stored(link.split("/")[-2])

    assert Client().get(link)["Location"].startswith("/accounts/login/?next=")
    stranger = Caller.person(ensure_project("Elsewhere", "far"), "admin")
    assert stranger.browser.post(link).status_code == 403
    assert "Bo Lindqvist (@bo)" in engineer.browser.get(link).text
    assert "replica" not in team.ask(QUESTION, bo)
    assert engineer.browser.post(link).status_code == 404  # That question brought a newer link.

    link = team.link_for(bo)
    assert engineer.browser.post(link).status_code == 302
    assert team.admin.browser.post(link).status_code == 404
    assert "replica" in team.ask(QUESTION, bo) and engineer.user.email in team.ask("link", bo)

    [account] = engineer.get("/api/v1/slack/accounts/")["results"]
    team.admin.delete(f"/api/v1/slack/accounts/{account['id']}/", status=404)
    engineer.delete(f"/api/v1/slack/accounts/{account['id']}/")
    team.ask("unlink")
    assert all("who you are" in team.ask(QUESTION, user) for user in (bo, team.ana))


def test_a_link_expires(team, slack, engineer):
    link = team.link_for(slack.add_user("Bo"))
    SlackAccount.objects.update(offered_at=timezone.now() - timedelta(minutes=16))
    response = engineer.browser.post(link)
    assert response.status_code == 404 and "has expired" in response.text


def test_a_channel_shows_its_own_project_to_its_present_members(team, slack, pool, outsider):
    theirs = slack.add_channel("other-team")
    outsider.post("/api/v1/slack/channels/", {"channel": theirs})
    assert "not a member" in team.ask(QUESTION, channel=theirs)

    ana = team.members[team.ana].user
    ana.memberships.create(project=outsider.project, role="admin")
    for admin in (team.admin, outsider):
        admin.patch("/api/v1/project/", {"shares_patterns": True})
    assert team.ask(QUESTION, channel=theirs).startswith("No precedent")
    assert "replica" in team.ask(QUESTION)
    slack.press(team.ana, theirs, slack.private[team.ana][-1], "Worked again")
    assert "No such" in team.told()

    ana.memberships.filter(project=team.admin.project).delete()
    assert "not a member" in team.ask(QUESTION)


def test_an_unmapped_channel_and_a_direct_message_are_told_what_to_do(team, slack, pool):
    lobby = slack.add_channel("lobby", is_member=False)
    assert f"can add {lobby}" in team.ask(QUESTION, channel=lobby)
    assert "Ask in your team's" in team.ask(QUESTION, channel="D0123456")


@pytest.mark.parametrize("flag", ["is_ext_shared", "is_pending_ext_shared", "nothing said"])
def test_a_channel_that_becomes_shared_gets_nothing_until_allowed(team, slack, pool, flag):
    channel = slack.channels[team.channel]
    del channel["is_ext_shared"]
    channel[flag] = True
    Source(team.admin).send(alert())
    slack.mention(team.ana, team.channel, QUESTION)
    assert "shared with people outside" in team.told() and not team.posted
    assert "shared with people outside" in words_in(team.open_form(team.thread("Hm")))
    [withheld] = team.admin.get("/api/v1/deliveries/")["results"]
    assert withheld["status"] == "failed" and "outside" in withheld["error"]

    assert team.admin.patch(team.channel_path, {"allows_outsiders": True})["is_shared"]
    team.admin.post(f"/api/v1/deliveries/{withheld['id']}/retry/")
    assert "replica" in team.ask(QUESTION) and len(team.posted) == 1


def test_nothing_is_shown_while_slack_cannot_say_who_is_there(team, slack, pool):
    slack.refuse("conversations.info", "missing_scope")
    assert "lacks a scope" in team.ask(QUESTION)

    slack.refuse("conversations.info", "internal_error")
    slack.refuse("chat.postMessage", "ratelimited", 429)
    slack.mention(team.ana, team.channel, QUESTION)
    team.work()
    team.work(hurried=True)
    assert slack.calls[-1] == "chat.postMessage"
    slack.channels[team.channel]["is_ext_shared"] = True
    team.work(hurried=True)
    assert not team.posted and not SlackTask.objects.exclude(sealed_work="").exists()


def test_only_what_slack_has_just_signed_is_taken(team, slack):
    team.ask("help")
    kind, payload = slack.last
    tasks, payload = SlackTask.objects.count(), payload | {"trigger_id": "another"}
    for fault in ({"secret": "0" * 32}, {"age": 400}):
        assert team.post(*slack.signed(kind, payload, **fault)).status_code == 401
    for body in ("", "{", "[]", "payload={", '{"event": 1, "type": "event_callback"}', b"\xff"):
        for media_type in ("application/json", "application/x-www-form-urlencoded"):
            assert team.post(body, media_type, {}).status_code in (400, 401)
    body, media_type, headers = slack.signed(kind, payload)
    for name in headers:
        assert team.post(body, media_type, headers | {name: "é"}).status_code == 401
    assert SlackTask.objects.count() == tasks

    challenge = {"type": "url_verification", "challenge": "echo"}
    assert slack.send("events_api", challenge) == {"challenge": "echo"}


def test_nothing_is_taken_after_the_servers_key_changed(team, slack, settings):
    settings.SECRET_KEY = "another"
    signed = slack.signed("events_api", {"type": "url_verification", "challenge": "echo"})
    assert team.post(*signed).status_code == 404
    assert "enter the Slack tokens again" in team.admin.get("/api/v1/slack/")["app"]["problem"]
