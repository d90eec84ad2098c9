from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from foundation.models import Job
from foundation.work.runner import MAIN, run_next_batch
from tests.callers import Caller
from tests.incidents.slack.stand_in import stand_in
from tests.incidents.slack.workspace import Workspace, button_in, words_in

_KINDS = ("embed", "alert", "alert_firing", "alert_resolved", "deliver_to_slack", "slack")


class Team:
    """A project whose app is set up over HTTP, with #incidents and a linked engineer, `ana`."""

    def __init__(self, admin, slack):
        self.admin, self.slack = admin, slack
        tokens = {"bot_token": slack.bot_token, "signing_secret": slack.signing_secret}
        self.path = urlsplit(admin.put("/api/v1/slack/", tokens)["app"]["request_url"]).path
        slack.over_http(self.post)
        self.channel = slack.add_channel("incidents")
        mapped = admin.post("/api/v1/slack/channels/", {"channel": "#incidents"}, status=201)
        self.channel_path = f"/api/v1/slack/channels/{mapped['id']}/"
        self.members = {}
        self.ana = self.linked("Ana Silva", "engineer")

    def post(self, body, media_type, headers):
        return Client(enforce_csrf_checks=True).post(self.path, body, media_type, headers=headers)

    def work(self, *, hurried=False):
        """The worker's loop. If `hurried`, what is to be tried later is tried now, once."""
        if hurried:
            Job.objects.update(due_at=timezone.now())
        while True:
            Job.objects.exclude(kind__in=_KINDS).delete()
            if not any(run_next_batch(lane) for lane in (MAIN, "alerts", "slack")):
                break

    def linked(self, name, role, project=None):
        user = self.slack.add_user(name)
        self.members[user] = member = Caller.person(project or self.admin.project, role)
        assert member.browser.post(self.link_for(user)).status_code == 302
        return user

    def link_for(self, user):
        self.ask("link", user)
        return urlsplit(button_in(self.slack.private[user][-1], "Link my account")["url"]).path

    def ask(self, text, user=None, channel=None):
        """The private answer to a slash command."""
        self.slack.command(user or self.ana, channel or self.channel, text)
        return self.told(user)

    def told(self, user=None):
        self.work()
        return words_in(self.slack.private[user or self.ana][-1])

    def thread(self, *said):
        """Each is a text of Ana's, or a user and a text."""
        first = None
        for each in said:
            user, text = (self.ana, each) if isinstance(each, str) else each
            message = self.slack.say(self.channel, user, text, first)
            first = first or message
        return first

    def open_form(self, message, user=None):
        self.slack.shortcut(user or self.ana, self.channel, message, "save")
        self.work()
        return self.slack.views[user or self.ana]

    def submit(self, user=None, **typed):
        self.slack.submit(user or self.ana, **typed)
        self.work()
        return words_in(self.slack.views[user or self.ana])

    @property
    def posted(self):
        return self.slack.posted(self.channel)

    def incident(self, number):
        return self.admin.get(f"/api/v1/incidents/INC-{number}/")

    def entries(self, number, kind):
        return [each for each in self.incident(number)["entries"] if each["kind"] == kind]


@pytest.fixture
def slack(settings):
    settings.SLACK_API_URL = stand_in().api_url
    workspace = Workspace()
    yield workspace
    assert not workspace.faults


@pytest.fixture
def team(admin, slack):
    return Team(admin, slack)
