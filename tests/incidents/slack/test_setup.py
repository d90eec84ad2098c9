import pytest

from accounts.provision import ensure_project
from incidents.models import Destination, SlackApp
from incidents.slack.jobs import forget_old
from tests.callers import Caller
from tests.databases import everything_stored
from tests.incidents.slack.workspace import Workspace

SLACK, CHANNELS = "/api/v1/slack/", "/api/v1/slack/channels/"


@pytest.mark.parametrize("mode", ["socket", "http"])
def test_the_manifest_asks_for_what_the_app_uses(admin, slack, mode):
    manifest = admin.get(f"{SLACK}manifest/", mode=mode)["manifest"]
    assert sorted(manifest["oauth_config"]["scopes"]["bot"]) == sorted(slack.scopes)
    assert all(len(each["name"]) <= 24 for each in manifest["features"]["shortcuts"])
    assert manifest["settings"]["socket_mode_enabled"] == (mode == "socket")
    assert str(manifest).count("/hooks/slack/") == (3 if mode == "http" else 0)


def test_tokens_are_checked_and_then_never_seen_again(admin, slack):
    def refusal(status=400, **tokens):
        return admin.put(SLACK, tokens, status=status)["detail"]

    good = {"bot_token": slack.bot_token, "app_token": slack.app_token}
    slack.revoke(revoked := slack.new_token("a"))
    assert "begins with xoxb-" in refusal(bot_token=slack.app_token)
    assert "Give the app-level token" in refusal(bot_token=slack.bot_token)
    assert "not both" in refusal(**good, signing_secret=slack.signing_secret)
    assert "app_token: Slack answered invalid_auth" in refusal(**good | {"app_token": revoked})
    slack.refuse("auth.test", "", 502)
    assert "try again" in refusal(503, **good)
    slack.scopes.remove("groups:history")
    assert "lacks groups:history" in refusal(**good)
    page = admin.browser.post("/p/shop/settings/slack/tokens/", good).text
    assert "Bot token: the app lacks" in page and not SlackApp.objects.exists()

    slack.scopes.append("groups:history")
    replies = [admin.put(SLACK, good), admin.put(SLACK, {"signing_secret": slack.signing_secret})]
    assert [reply["app"]["mode"] for reply in replies] == ["socket", "http"]
    assert "another workspace" in refusal(409, bot_token=Workspace("Rival").bot_token)
    export = b"".join(admin.client.get("/api/v1/export/").streaming_content).decode()
    seen = f"{replies} {page} {export} {admin.browser.get('/p/shop/settings/slack/').text}"
    for secret in (*good.values(), slack.signing_secret):
        assert secret not in seen and not everything_stored(secret)

    elsewhere = Caller.person(ensure_project("Elsewhere", "far"), "admin")
    assert "another organisation" in elsewhere.put(SLACK, good, status=409)["detail"]


def test_a_channel_is_found_on_any_page_and_a_private_one_only_by_its_id(team, slack):
    for n in range(7):
        slack.add_channel(f"team-{n}")
    hidden = slack.add_channel("hidden", is_private=True)
    assert team.admin.post(CHANNELS, {"channel": "#Team-6"})["name"] == "#team-6"
    for named in ("#hidden", slack.add_channel("lobby", is_member=False), "C0000000"):
        assert "/invite" in team.admin.post(CHANNELS, {"channel": named}, status=400)["detail"]
    link = f"https://chat.example.com/archives/{hidden}"
    assert team.admin.post(CHANNELS, {"channel": link, "notices": []})["notices"] == []
    new = {"name": "x", "channel": "slack_app", "address": "x@example.com"}
    assert "map a channel" in team.admin.post("/api/v1/destinations/", new, status=400)["detail"]


def test_one_projects_admin_cannot_touch_anothers_channels_or_tokens(team, slack, outsider):
    new = {"signing_secret": "0" * 32}
    assert outsider.get(CHANNELS)["count"] == 0
    assert (
        "another project"
        in outsider.post(CHANNELS, {"channel": team.channel}, status=409)["detail"]
    )
    outsider.delete(team.channel_path, status=404)
    outsider.delete(SLACK, status=404)
    outsider.put(SLACK, new, status=403)

    theirs = slack.add_channel("other-team")
    outsider.post(CHANNELS, {"channel": theirs})
    bo = team.linked("Bo", "viewer", outsider.project)
    team.admin.put(SLACK, new, status=403)
    team.admin.user.memberships.create(project=outsider.project, role="admin")
    team.admin.put(SLACK, new, status=403)  # A key stays within its project.
    same = {"signing_secret": slack.signing_secret}
    assert team.admin.browser.post("/p/shop/settings/slack/tokens/", same).status_code == 302

    assert team.admin.delete(SLACK)["app"]["is_used_here"] is False
    assert "shows no project" in team.ask("anything")
    team.admin.post("/api/v1/project/delete/", {"confirm": "shop"})
    assert team.ask("anything", bo, theirs).startswith("No precedent")

    assert outsider.delete(SLACK) == {"app": None}
    assert not everything_stored("incidents_slack") and not Destination.objects.exists()


@pytest.mark.parametrize("is_last_of_organisation", [True, False])
def test_the_app_goes_with_the_last_project_that_used_it(team, slack, is_last_of_organisation):
    if not is_last_of_organisation:
        ensure_project("Acme", "other")
    team.admin.post("/api/v1/project/delete/", {"confirm": "shop"})
    assert team.post(*slack.signed(*slack.last)).status_code == 404
    if not is_last_of_organisation:
        forget_old()
    assert not everything_stored("incidents_slack")
