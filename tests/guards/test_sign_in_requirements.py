"""A session that lacks what the organisation requires gets nothing, by any way in."""

import pytest

from accounts.actor import Right
from accounts.models import Organisation
from foundation.errors import Forbidden
from incidents.models import SlackAccount, SlackChannel
from incidents.slack.access import actor_in
from precedent.gateways.mcp.view import TOOL_SETS
from tests.guards.routes import OTHERS, PAGES
from tests.guards.world import CANARY


def test_no_page_opens(world):
    Organisation.objects.update(requires=["two_factor"])
    browser = world.browsers[world.admin]
    for route in (*PAGES, *(each for each in OTHERS if each.name == "slack-link")):
        response = browser.post(world.path(route))
        assert response.status_code == 403 and "Set up two-factor" in response.text, route
        assert CANARY not in response.text


def test_a_personal_key_and_a_slack_link_stop(world):
    viewer = world.people[Right.READ]
    channel, account = SlackChannel.objects.get(), SlackAccount.objects.get(user=viewer.user)
    assert actor_in(channel, account.slack_id).user == viewer.user

    Organisation.objects.update(requires=["two_factor"])

    assert world.call(viewer, TOOL_SETS["all"][0])[0].status_code == 403
    with pytest.raises(Forbidden, match="requires two-factor"):
        actor_in(SlackChannel.objects.get(), account.slack_id)
